//! The records that make up a conversation. docs/store.md describes them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use owed_ledger::{ActId, Anchor, Conversation, Entry, Reading, SaidAt, Turn, TurnId, undone_positions};
use owed_store::Record;
use serde::{Deserialize, Serialize};

use crate::overlay::{Finding, Opening};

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

impl Entries {
    /// Brings the reading so far up to this record.
    pub(crate) fn replace_in(&self, reading: &mut Vec<Entry>) {
        reading.truncate(reading.partition_point(|entry| entry.position < self.first));
        reading.extend_from_slice(&self.entries);
    }

    /// Leaves out the start that `earlier` already has. `None` if nothing differs.
    pub(crate) fn differing_from(&self, earlier: &[Entry]) -> Option<Self> {
        let same = self.entries.iter().zip(earlier).take_while(|(new, old)| new == old).count();
        let first = [self.entries.get(same), earlier.get(same)].into_iter().flatten().map(|it| it.position).min()?;
        Some(Self { first, reader: self.reader, entries: self.entries[same..].to_vec() })
    }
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

/// A model's checked verdicts on a conversation's items. The newest on each item holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Review {
    pub(crate) model: String,
    /// How many turns there were, and the digest of their words.
    pub(crate) turns: u32,
    pub(crate) digest: Anchor,
    /// About how large the prompt was.
    pub(crate) tokens: usize,
    pub(crate) findings: Vec<Finding>,
    /// The items that the reader had missed. Each has a finding too.
    pub(crate) missed: Vec<Opening>,
}

impl Review {
    /// Whether all that it read still stands. `undone` are the positions among `turns` that do not.
    pub(crate) fn is_of_live_branch<'a>(
        &self,
        turns: impl Iterator<Item = &'a Turn> + Clone,
        undone: &BTreeSet<u32>,
    ) -> bool {
        undone_positions(turns.take(self.turns as usize)).iter().eq(undone.range(..self.turns))
    }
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

impl Record for Review {
    const KIND: &'static str = "review";
}

impl Record for Undo {
    const KIND: &'static str = "undo";
}
