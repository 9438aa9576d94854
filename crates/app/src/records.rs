//! The records that make up a conversation. docs/store.md describes them.

use std::borrow::Cow;

use owed_ledger::{ActId, Anchor, Conversation, Entry, Reading, SaidAt, Turn, TurnId};
use owed_store::Record;
use serde::{Deserialize, Serialize};

/// The newest one holds.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct About(pub(crate) Conversation);

/// The turns from position `first` on. They replace any earlier ones there, which were provisional.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Turns<'a> {
    pub(crate) first: u32,
    pub(crate) turns: Vec<Cow<'a, Turn>>,
}

/// What a reader found in the turns from position `first` on. It replaces any earlier reading of them.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entries {
    pub(crate) first: u32,
    pub(crate) reader: u32,
    pub(crate) entries: Vec<Entry>,
}

/// The brackets after marks in some turns, kept apart so that counting them reads nothing else.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Brackets(pub(crate) Vec<Bracket>);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Bracket {
    pub(crate) anchor: Anchor,
    pub(crate) said: SaidAt,
    pub(crate) text: String,
    /// It repeats the other party's words verbatim.
    pub(crate) quotes: bool,
}

/// An act made through `owed` itself rather than in the conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Command {
    pub(crate) id: ActId,
    /// What `owed undo` calls it.
    pub(crate) summary: String,
    pub(crate) entry: Entry,
}

/// A model's or the person's reading of one turn, used in place of the readers' own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub(crate) id: ActId,
    pub(crate) summary: String,
    pub(crate) turn: TurnId,
    pub(crate) reading: Reading,
}

/// Voids a command or a verdict.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Undo {
    pub(crate) undoes: ActId,
    pub(crate) said: SaidAt,
}

impl Record for About {
    const KIND: &'static str = "about";
}

impl Record for Turns<'_> {
    const KIND: &'static str = "turns";
}

impl Record for Entries {
    const KIND: &'static str = "entries";
}

impl Record for Brackets {
    const KIND: &'static str = "brackets";
}

impl Record for Command {
    const KIND: &'static str = "command";
}

impl Record for Verdict {
    const KIND: &'static str = "verdict";
}

impl Record for Undo {
    const KIND: &'static str = "undo";
}
