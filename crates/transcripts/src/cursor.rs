use std::collections::BTreeSet;

use owed_ledger::Format;
use serde::{Deserialize, Serialize};

use crate::lines::Position;

/// Raise this when a parser's state or output changes, so that every transcript is read again.
pub const VERSION: u32 = 8;

/// Where the reading of a file stopped. The text in it is redacted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    version: u32,
    position: Position,
    /// Set if `parser` holds that format's saved parser.
    format: Option<Format>,
    /// It is a string, so that a cursor of any version deserializes.
    parser: String,
    /// Of a database, the sessions that need no reading unless they change.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    sessions: BTreeSet<u64>,
}

impl Cursor {
    pub(crate) fn new(position: Position, saved: Option<(Format, String)>) -> Self {
        let (format, parser) = saved.unzip();
        Self { version: VERSION, position, format, parser: parser.unwrap_or_default(), sessions: BTreeSet::new() }
    }

    pub fn of_sessions(sessions: BTreeSet<u64>) -> Self {
        Self { version: VERSION, sessions, ..Self::default() }
    }

    /// A reading cannot go on without a saved parser, but the position still tells whether the file was rewritten.
    pub(crate) fn into_saved(self) -> (Position, Option<(Format, String)>) {
        (self.position, self.format.filter(|_| self.version == VERSION).map(|format| (format, self.parser)))
    }

    pub(crate) fn into_sessions(self) -> Option<BTreeSet<u64>> {
        (self.version == VERSION).then_some(self.sessions)
    }
}
