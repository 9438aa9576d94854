//! What bore on an item, as users and programs see it.

use jiff::Timestamp;
use owed_engine::Result;
use owed_ledger::{Basis, Effect, Evidence, Intent, Reason, TurnId};
use serde::Serialize;

use super::view::timestamp;

#[derive(Debug, Serialize)]
pub struct EvidenceView {
    pub turn: Option<TurnId>,
    /// The turn's number; none for a command.
    pub number: Option<u32>,
    pub at: Option<Timestamp>,
    pub author: String,
    pub intent: Intent,
    pub text: String,
    pub link: Basis,
    pub probability: f32,
    pub reason: String,
    #[serde(serialize_with = "effect_name")]
    pub effect: Effect,
    /// A review decided this, and `text` is what it quoted.
    pub by_review: bool,
}

impl EvidenceView {
    pub(crate) fn new(Evidence { at, author, intent, text, link, effect }: Evidence) -> Self {
        Self {
            by_review: matches!(
                link.reason,
                Reason::ReviewAnswered
                    | Reason::ReviewDone
                    | Reason::ReviewMoot
                    | Reason::ReviewMistaken
                    | Reason::ReviewOpen
            ),
            number: at.turn.as_ref().map(|_| at.position + 1),
            turn: at.turn,
            at: timestamp(at.said),
            author,
            intent,
            text,
            link: link.basis,
            probability: link.probability,
            reason: link.reason.to_string(),
            effect,
        }
    }
}

/// Always a string; the item says with which outcome it closed.
fn effect_name<S: serde::Serializer>(effect: &Effect, serializer: S) -> Result<S::Ok, S::Error> {
    match effect {
        Effect::Closed(_) => serializer.serialize_str("closed"),
        Effect::Conflicted(_) => serializer.serialize_str("conflicted"),
        other => other.serialize(serializer),
    }
}
