//! What an agent, a model or a file may say. It has no field for a standing, an outcome or who spoke.
//!
//! The comments on fields are the schema's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Deficit;
use crate::ground::Citation;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Judgment {
    /// What is about to be done. It starts a run.
    pub action: Option<String>,
    /// The person's words, when they change the action of an open run.
    pub because: Option<String>,
    pub leans_on: Vec<Quote>,
    /// What you looked through.
    pub searched: Option<String>,
    pub claims: Vec<NewClaim>,
    pub revisions: Vec<Revision>,
    pub answers: Vec<Reading>,
    pub closing: Option<ClosingReading>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Quote {
    /// Verbatim.
    pub quote: String,
    /// The file that says it, unless the conversation does.
    pub file: Option<String>,
    pub turn: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewClaim {
    pub source: Quote,
    /// Its subject and reach, if the quote leaves them unclear.
    pub about: Option<String>,
    pub suspicion: String,
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    pub certificate: Certificate,
    /// Needed unless the certificate hands the claim on.
    pub challenge: Option<Challenge>,
    pub split_from: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    /// Where it was seen.
    pub channel: String,
    pub content: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    /// Each that the evidence supports: suspect, missing-fact, convention.
    pub claimed_by: Vec<Deficit>,
    pub fit: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Challenge {
    /// provenance, counterfactual, cross-source, inference, or a name of your own.
    pub pattern: String,
    /// A concrete reason why the claim may be false. Null if none could be built.
    pub text: Option<String>,
    pub basis: String,
    /// What the action takes from the claim.
    pub stake: String,
    pub if_wrong: String,
    pub tags: Tags,
    pub options: Vec<Choice>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tags {
    pub path: Path,
    pub confidence: String,
    pub age: String,
    /// How long such a source stays good.
    pub horizon: String,
    /// What else leans on it.
    #[serde(default)]
    pub branches: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Path {
    Observed,
    Inferred,
    Cited,
    Assumed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub does: String,
    pub consequence: String,
    pub look_again: Option<LookAgain>,
    pub hand_to: Option<Deficit>,
}

/// With a date, file or command, it is watched.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LookAgain {
    pub when: String,
    pub date: Option<String>,
    pub file: Option<String>,
    pub command: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Revision {
    /// Its letter.
    pub claim: String,
    /// New wording.
    pub source: Option<Quote>,
    /// The new wording changes what is claimed.
    #[serde(default)]
    pub material: bool,
    pub certificate: Option<Certificate>,
    pub challenge: Option<Challenge>,
    /// The new evidence, met condition or person's words behind a fresh challenge.
    pub because: Option<Quote>,
    /// A further objection of yours.
    pub dissent: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    /// Its letter.
    pub claim: String,
    /// The person's words, verbatim.
    pub quote: String,
    pub turn: Option<String>,
    #[serde(default)]
    pub kind: ReadingKind,
    /// The option that they picked.
    pub option: Option<usize>,
    pub hand_to: Option<Deficit>,
    pub look_again: Option<LookAgain>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ReadingKind {
    #[default]
    Answer,
    SetAside,
    VetHere,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClosingReading {
    pub kind: ClosingKind,
    /// The person's words, verbatim.
    pub quote: String,
    /// The protocol to go on to: now for route, once vetted for then.
    pub target: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ClosingKind {
    Done,
    Acknowledged,
    Stop,
    Route,
    Then,
}

impl Quote {
    pub(super) fn citation(&self) -> Citation {
        Citation { turn: self.turn.clone(), quote: self.quote.clone() }
    }
}

impl Certificate {
    /// For a claim that belongs to vetting alone.
    pub(super) fn suspect(fit: &str) -> Self {
        Self { claimed_by: vec![Deficit::Suspect], fit: fit.to_owned() }
    }
}

impl Challenge {
    // The values of `pattern` that a round has words for. A judge may give any other.
    pub(super) const PROVENANCE: &str = "provenance";
    pub(super) const COUNTERFACTUAL: &str = "counterfactual";
    pub(super) const CROSS_SOURCE: &str = "cross-source";
    pub(super) const INFERENCE: &str = "inference";

    /// The words that the person has to see before they can answer.
    pub fn gist(&self) -> &str {
        self.text.as_deref().unwrap_or(&self.basis)
    }
}

impl Choice {
    pub(super) fn new(does: impl Into<String>, consequence: impl Into<String>) -> Self {
        Self { does: does.into(), consequence: consequence.into(), look_again: None, hand_to: None }
    }

    /// The option of answering for now, and looking again when the condition is met.
    pub(super) fn look_again(condition: LookAgain) -> Self {
        let option = Self::new(format!("Look again {}", condition.when), "the claim is put to you again then");
        Self { look_again: Some(condition), ..option }
    }

    pub(super) fn keep() -> Self {
        Self::new("It holds (say why)", "the action goes ahead on it")
    }

    pub(super) fn drop_it() -> Self {
        Self::new("Stop relying on it", "it is checked first, or the action does without")
    }
}
