//! The records that make up a conversation. docs/store.md describes them.

use std::borrow::Cow;

use owed_ledger::{Act, ActId, Anchor, Conversation, Entry, ItemId, Origin, Reading, RecordedAt, SaidAt, Turn, TurnId};
use owed_store::Record;
use serde::{Deserialize, Serialize};

/// The author of what owed does by itself.
pub const OWED: &str = "owed";

/// The newest one holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct About(pub Conversation);

/// The turns from position `first` on. They replace any earlier ones there, which were provisional.
#[derive(Debug, Serialize, Deserialize)]
pub struct Turns<'a> {
    pub first: u32,
    pub turns: Vec<Cow<'a, Turn>>,
}

/// What a reader found in the turns from position `first` on. It replaces any earlier reading of them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entries {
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
}

/// The brackets after marks in some turns, kept apart so that counting them reads nothing else.
#[derive(Debug, Serialize, Deserialize)]
pub struct Brackets(pub Vec<Bracket>);

#[derive(Debug, Serialize, Deserialize)]
pub struct Bracket {
    pub anchor: Anchor,
    pub said: SaidAt,
    pub text: String,
    /// It repeats the other party's words verbatim.
    pub quotes: bool,
}

/// An act made through `owed` itself rather than in the conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Command {
    pub id: ActId,
    /// What `owed undo` calls it.
    pub summary: String,
    pub entry: Entry,
}

impl Command {
    pub fn new(id: ActId, summary: String, origin: Origin, author: &str, acts: Vec<Act>) -> Self {
        let (said, recorded, author) = (SaidAt::default(), RecordedAt::default(), author.to_owned());
        Self { id, summary, entry: Entry { turn: None, position: 0, origin, author, to: None, said, recorded, acts } }
    }

    /// What owed does by itself. It is not the person's, so `owed undo` leaves it alone.
    pub fn by_owed(id: ActId, summary: &str, acts: Vec<Act>) -> Self {
        Self::new(id, summary.to_owned(), Origin::Injected, OWED, acts)
    }
}

/// An answer that the person gave outside the conversation, kept until a hook passes it on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Answered {
    /// The command that closed the item.
    pub command: ActId,
    pub item: ItemId,
    /// In full, where the command has only their start.
    pub words: String,
}

impl Answered {
    /// One command may answer items of several conversations, and each agent hears of its own.
    pub fn id(&self) -> ActId {
        self.command.derive(&self.item.to_string())
    }
}

/// A model's or the person's reading of one turn, used in place of the readers' own.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TurnVerdict {
    pub id: ActId,
    pub summary: String,
    pub turn: TurnId,
    pub reading: Reading,
}

/// Voids a command or a verdict.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Undo {
    pub undoes: ActId,
    pub said: SaidAt,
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

impl Record for TurnVerdict {
    const KIND: &'static str = "verdict";
}

impl Record for Undo {
    const KIND: &'static str = "undo";
}

impl Record for Answered {
    const KIND: &'static str = "answered";
}
