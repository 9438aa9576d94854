//! What is kept of a run. Every fact was checked before it was written, so a replay checks nothing.

use serde::{Deserialize, Serialize};

use super::claim::Condition;
use super::judgment::Certificate;
use super::{Challenge, Claim, ClaimAnswer, ClaimId, Outcome, Source, Words};
use crate::ground::Moment;

/// All that one look at the conversation added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pass {
    pub(super) moment: Moment,
    pub(super) facts: Vec<Fact>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "fact", rename_all = "kebab-case")]
pub(super) enum Fact {
    /// `by` is `None` for the action that the run began with.
    Aimed {
        action: String,
        by: Option<Words>,
    },
    LeansOn {
        source: Source,
    },
    Searched {
        what: String,
    },
    /// The person's turn was looked at. `problem` says why it could not be taken as it seemed meant.
    Heard {
        words: Words,
        problem: Option<String>,
    },
    Selected {
        id: ClaimId,
        claim: Claim,
        certificate: Certificate,
    },
    Reworded {
        id: ClaimId,
        source: Source,
    },
    Certified {
        id: ClaimId,
        certificate: Certificate,
    },
    KeptHere {
        id: ClaimId,
        words: Words,
    },
    Challenged {
        id: ClaimId,
        challenge: Box<Challenge>,
        cause: Option<Cause>,
    },
    Dissented {
        id: ClaimId,
        text: String,
    },
    Answered {
        id: ClaimId,
        reply: Reply,
    },
    /// The person named the protocol that follows once the run is vetted.
    Chained {
        target: String,
        words: Words,
    },
    /// A round listed every claim and put the challenges to `detailed`.
    Shown {
        detailed: Vec<ClaimId>,
        direct: bool,
    },
    Ended {
        ending: Ending,
    },
}

/// Why a claim was challenged afresh.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum Cause {
    Changed,
    ConditionMet { when: String },
    Evidence { source: Source },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Reply {
    pub(super) answer: ClaimAnswer,
    pub(super) words: Words,
    /// What the option that they picked said.
    pub(super) chose: Option<String>,
    pub(super) condition: Option<Condition>,
    /// The person had seen the challenge. Setting a claim aside or handing it on does not need that.
    pub(super) met_challenge: bool,
    /// The objections that the person had seen when they answered.
    pub(super) over: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    pub by: Words,
    /// They said "done" while claims were open, which is a stop.
    pub(super) done_too_soon: bool,
}

impl Pass {
    /// Whether there is nothing to store.
    pub fn is_empty(&self) -> bool {
        self.facts.is_empty()
    }
}

impl Fact {
    /// Whether the round now says something that the last one did not.
    pub(super) fn is_news(&self) -> bool {
        !matches!(self, Self::Heard { .. } | Self::Shown { .. } | Self::LeansOn { .. } | Self::Searched { .. })
    }
}
