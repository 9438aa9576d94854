use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::lines::Position;
use crate::parser::Parser;

/// Raise this when a parser's state or output changes, so that every transcript is read again.
pub const VERSION: u32 = 4;

/// Where the reading of a file stopped. The text in it is redacted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    version: u32,
    position: Position,
    /// The parser as JSON, so that a cursor of any version deserializes.
    parser: String,
    /// Of a database, the sessions that need no reading unless they change.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    sessions: BTreeSet<u64>,
}

impl Cursor {
    pub(crate) fn new(position: Position, parser: &Parser) -> Self {
        let parser = serde_json::to_string(parser).unwrap_or_default();
        Self { version: VERSION, position, parser, sessions: BTreeSet::new() }
    }

    pub(crate) fn of_sessions(sessions: BTreeSet<u64>) -> Self {
        Self { version: VERSION, sessions, ..Self::default() }
    }

    /// Without a parser there is no going on, but the position still tells whether the file was rewritten.
    pub(crate) fn restore(self) -> (Position, Option<Parser>) {
        let parser = serde_json::from_str(&self.parser).ok();
        (self.position, parser.filter(|parser| self.version == VERSION && !matches!(parser, Parser::Undecided)))
    }

    pub(crate) fn into_sessions(self) -> Option<BTreeSet<u64>> {
        (self.version == VERSION).then_some(self.sessions)
    }
}
