//! A reading that comes with a turn and is used as it stands. Offsets are in code points.

use serde::{Deserialize, Serialize};

use crate::{Intent, ItemId, TurnId, is_default};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    #[serde(default)]
    pub fragments: Vec<Fragment>,
    #[serde(default)]
    pub pointers: Vec<Pointer>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: ReadBy,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReadBy {
    /// The program that wrote the transcript. Its fragments name no items, so the usual linking applies.
    #[default]
    Feed,
    /// The model reader. The items that its fragments name are the turn's only inferred links.
    Model,
    /// A correction. The items that its fragments name are the turn's only links.
    Person,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fragment {
    pub start: usize,
    pub end: usize,
    pub intent: Intent,
    #[serde(default, skip_serializing_if = "is_default")]
    pub answers: Vec<ItemId>,
}

/// A resolved pointer: the words at `offset` answer the last paragraph with `mark` in `turn`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pointer {
    pub offset: usize,
    pub mark: String,
    /// Without it, the newest such paragraph.
    #[serde(default, skip_serializing_if = "is_default")]
    pub turn: Option<TurnId>,
}
