use serde::{Deserialize, Serialize};

use crate::{ItemId, Party, Place, Side, is_default};

/// Something that holds until it is withdrawn, and that nobody has to answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub id: ItemId,
    pub kind: StandingKind,
    pub text: String,
    pub author: Party,
    pub since: Place,
    pub state: StandingState,
    #[serde(default, skip_serializing_if = "is_default")]
    pub terms: Terms,
}

/// What there is to a rule besides its words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub reach: Reach,
    /// The patterns of commands that the person gave it, and of paths.
    #[serde(skip_serializing_if = "is_default")]
    pub commands: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub paths: Vec<String>,
    /// The words end a rule, and set none.
    #[serde(skip_serializing_if = "is_default")]
    pub lifts: bool,
}

/// Where a rule holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    Conversation,
    #[default]
    Project,
    Everywhere,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StandingKind {
    Rule,
    Grant,
    /// An accepted offer. It has the id of the item that tracks the work.
    Agreement,
    /// An accepted proposal. It has the proposal's id.
    Proposal,
    /// Words that end a rule. They stand because the rule may be another conversation's, which no link can reach.
    Lift,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StandingState {
    /// A proposal that is accepted and not yet carried out.
    Pending,
    InForce,
    /// An agreement whose work is done, or was left behind.
    Finished,
    Withdrawn,
}

impl Standing {
    /// An agent may mark a rule for itself, which binds nobody else.
    pub fn is_persons_rule(&self) -> bool {
        self.kind == StandingKind::Rule && self.author.side == Side::Person
    }
}

impl StandingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Grant => "grant",
            Self::Agreement => "agreement",
            Self::Proposal => "proposal",
            Self::Lift => "lift",
        }
    }
}
