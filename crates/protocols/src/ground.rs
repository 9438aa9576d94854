//! What both protocols stand on: turns with an origin, quotes checked against them, and the person's own words.

mod context;
mod utterance;

use owed_ledger::{Origin, SaidAt, TurnId, one_line};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::context::Context;
pub use self::utterance::Utterance;
pub(crate) use self::utterance::attributed;

/// How a turn reached us, which decides whether its origin can be believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    /// A host's own transcript.
    Host,
    /// Our own prompt.
    Terminal,
    /// Our own page.
    Page,
    /// Fed by a program, or imported from another store. It never counts as the person's, whatever origin it states.
    Relayed,
}

/// A point in a conversation, such as the one at which something was shown.
///
/// It has a time as well as a position because a transcript lags: a turn that was said earlier may be read later.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment {
    /// How many of the host's turns came before it.
    pub position: u32,
    pub at: SaidAt,
}

/// Words that a judgment says are in a turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Citation {
    /// The turn's id. Leave it out for the latest turn with these words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
    /// Its words, verbatim.
    pub quote: String,
}

/// A citation that was checked. The origin is the turn's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cited {
    pub turn: TurnId,
    pub position: u32,
    pub origin: Origin,
    pub quote: String,
}

/// Why a citation does not hold, worded so that its author can repair it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unfounded {
    #[error("the quote is blank; copy the words from the turn")]
    Blank,
    #[error("there is no turn `{0}`; leave the turn out and the quote will find it")]
    NoSuchTurn(String),
    #[error("\"{0}\" was not said there; copy the words exactly, and do not paraphrase")]
    NotSaid(String),
    #[error("those words are from a turn of {} origin, which grounds nothing; cite the person, a tool or a peer", .0.name())]
    GroundsNothing(Origin),
    #[error("those words are from a turn of {} origin, and only the person can settle this; ask them and wait", .0.name())]
    NotThePerson(Origin),
    #[error("the host's transcript does not have that turn yet; try again in a moment")]
    Provisional,
    #[error("that turn was fed or imported, so it cannot stand for the person; they can answer at a terminal")]
    Relayed,
    #[error("the person pasted those words, and did not say them; ask them and wait")]
    Pasted,
    #[error("the person took that turn back; ask them again")]
    Rewound,
    #[error("the person said that before this was shown to them; show it, then wait for their reply")]
    TooEarly,
}

impl Moment {
    /// The point before every turn.
    pub const START: Self = Self { position: 0, at: SaidAt(0) };
}

impl Channel {
    /// Whether the person spoke to `owed` itself, and not in a conversation.
    pub fn is_direct(self) -> bool {
        matches!(self, Self::Terminal | Self::Page)
    }
}

impl Citation {
    pub fn of(quote: impl Into<String>) -> Self {
        Self { turn: None, quote: quote.into() }
    }
}

/// Whether a turn of this origin can be the ground of anything. The assistant's own words never are.
pub fn may_ground(origin: Origin) -> bool {
    matches!(origin, Origin::Person | Origin::External | Origin::Peer)
}

/// Whether `quote` is in `text` and not blank. Only the breaking of lines and the width of gaps may differ.
///
/// ```
/// use owed_protocols::ground::quotes;
///
/// assert!(quotes("Yes, it\n  holds.", "it holds"));
/// assert!(!quotes("Yes, it holds.", "It holds"));
/// assert!(!quotes("Yes, it holds.", " "));
/// ```
pub fn quotes(text: &str, quote: &str) -> bool {
    let quote = one_line(quote);
    !quote.is_empty() && one_line(text).contains(&quote)
}
