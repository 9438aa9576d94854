use serde::{Deserialize, Serialize};

use crate::{ItemId, Party, Place, Side, Terms, is_default};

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
