//! What a reading may hold, and what it found in one turn.

use owed_ledger::{Act, Intent};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Full,
    /// No inferred links, and nothing superseded.
    ExplicitOnly,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TurnReading {
    pub acts: Vec<Act>,
    /// The intent of every marked paragraph, gists included.
    pub marks: Vec<Intent>,
    /// The turn is a reply that ends waiting on the person.
    pub waits_on_person: bool,
    pub brackets: Vec<Bracket>,
}

/// The label after a mark.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Bracket {
    pub text: String,
    /// It occurs verbatim in the other party's words.
    pub quotes: bool,
}
