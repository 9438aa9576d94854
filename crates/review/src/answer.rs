//! What the model is asked, and the shape of its answer.

use derive_more::Display;
use owed_ledger::{Intent, Item, ItemKind, Side};
use schemars::{Schema, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};

pub(crate) const INSTRUCTIONS: &str = include_str!("instructions.md");

/// Each entry is parsed alone, so that a bad one costs no other.
#[derive(Deserialize)]
pub(crate) struct ReviewReply {
    pub(crate) items: Vec<Value>,
    #[serde(default)]
    pub(crate) missed: Vec<Value>,
}

#[derive(Deserialize)]
pub(crate) struct OnItem {
    /// Counted from 1.
    pub(crate) item: usize,
    #[serde(flatten)]
    pub(crate) judgment: Judgment,
}

#[derive(Deserialize)]
pub(crate) struct Missed {
    /// The number of the turn that `quote` is from.
    pub(crate) at: usize,
    pub(crate) kind: Kind,
    pub(crate) quote: String,
    #[serde(flatten)]
    pub(crate) judgment: Judgment,
}

#[derive(Deserialize)]
pub(crate) struct Judgment {
    pub(crate) state: State,
    /// The number of the turn that `words` are from.
    pub(crate) turn: Option<usize>,
    pub(crate) words: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum State {
    Open,
    Optional,
    Answered,
    Done,
    Moot,
    Mistaken,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "lowercase")]
pub(crate) enum Kind {
    Ask,
    Promise,
    Problem,
    Request,
    Agreement,
}

impl Kind {
    pub(crate) fn of(item: &Item) -> Self {
        match item.kind {
            ItemKind::Agreement => Self::Agreement,
            ItemKind::Promise => Self::Promise,
            _ if item.holder.side == Side::Agent => Self::Request,
            ItemKind::ReportProblem => Self::Problem,
            _ => Self::Ask,
        }
    }

    /// The intent that opens a missed item. It is never an offer, so a review cannot bring about an agreement.
    pub(crate) fn intent(self, sentence: &str) -> Option<Intent> {
        match self {
            Self::Ask if sentence.contains(['?', '？']) => Some(Intent::Clarify),
            Self::Ask => Some(Intent::AskAction),
            Self::Promise => Some(Intent::Promise),
            Self::Problem => Some(Intent::ReportProblem),
            Self::Request => Some(Intent::Delegate),
            Self::Agreement => None,
        }
    }
}

/// A schema's fields are sent in alphabetical order, and these names make that the order in which to decide them.
pub(crate) fn schema() -> Schema {
    let (number, text) = (json!({"type": "integer"}), json!({"type": "string"}));
    let state = json!({"type": "string", "enum": ["open", "optional", "answered", "done", "moot", "mistaken"]});
    let kind = json!({"type": "string", "enum": ["ask", "promise", "problem", "request"]});
    let list = |fields: Value| json!({"type": "array", "items": {"type": "object", "properties": fields}});
    let items = list(json!({"item": number, "state": state, "turn": number, "words": text}));
    let missed =
        list(json!({"at": number, "kind": kind, "quote": text, "state": state, "turn": number, "words": text}));
    json_schema!({"type": "object", "properties": {"items": items, "missed": missed}})
}
