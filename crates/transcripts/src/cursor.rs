use serde::{Deserialize, Serialize};

use crate::lines::Position;
use crate::parser::Parser;

/// Raise this when a parser's state or output changes, so that every transcript is read again.
pub const VERSION: u32 = 1;

/// Where the reading of a file stopped. The text in it is redacted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    version: u32,
    position: Position,
    /// The parser as JSON, so that a cursor of any version deserializes.
    parser: String,
}

impl Cursor {
    pub(crate) fn new(position: Position, parser: &Parser) -> Self {
        Self { version: VERSION, position, parser: serde_json::to_string(parser).unwrap_or_default() }
    }

    pub(crate) fn restore(self) -> Option<(Position, Parser)> {
        let parser = serde_json::from_str(&self.parser).ok().filter(|_| self.version == VERSION)?;
        Some((self.position, parser))
    }
}
