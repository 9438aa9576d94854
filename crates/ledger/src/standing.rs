use serde::{Deserialize, Serialize};

use crate::{ItemId, Party, Place};

/// Something that holds until it is withdrawn, and that nobody has to answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub id: ItemId,
    pub kind: StandingKind,
    pub text: String,
    pub author: Party,
    pub since: Place,
    pub state: StandingState,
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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StandingState {
    /// A proposal that is accepted and not yet carried out.
    Pending,
    InForce,
    Withdrawn,
}

impl StandingKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Grant => "grant",
            Self::Agreement => "agreement",
            Self::Proposal => "proposal",
        }
    }
}
