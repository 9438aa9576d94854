//! A claim, and the words that it and its answer are held to.

use derive_more::Display;
use owed_ledger::{Origin, SaidAt, TEXT_CHARS_MAX, TurnId, clip};
use serde::{Deserialize, Serialize};

use super::judgment::Evidence;
use crate::ground::{Channel, Cited, Moment, Utterance};

/// A reply this short is always quoted whole, so that "it holds" cannot be cut out of "I doubt it holds".
const QUOTED_WHOLE_CHARS_MAX: usize = 240;

/// A letter, given in order of selection and never reused within a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
pub struct ClaimId(char);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub source: Source,
    /// What it is about and how far it reaches, where its words do not say.
    pub about: Option<String>,
    pub suspicion: String,
    pub evidence: Vec<Evidence>,
    pub raised_by: String,
    /// A detector gives the same key to the same claim, so that it is raised only once.
    pub key: Option<String>,
    pub split_from: Option<ClaimId>,
}

/// Words that were checked, and where they stand.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub quote: String,
    pub place: Place,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Place {
    Turn {
        turn: TurnId,
        position: u32,
        origin: Origin,
    },
    /// We read the file ourselves. `age` is in words, as of that reading.
    File {
        path: String,
        age: Option<String>,
    },
}

/// What the person said, and in which turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words {
    pub turn: TurnId,
    pub moment: Moment,
    pub channel: Channel,
    pub quote: String,
}

/// The person's condition for looking at a claim again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Condition {
    pub(super) when: String,
    pub(super) watch: Option<Watch>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum Watch {
    Date { at: SaidAt },
    File { path: String, modified: Option<SaidAt> },
    Command { command: String },
}

impl ClaimId {
    /// The alphabet limits how many claims a run holds.
    pub(super) const COUNT_MAX: usize = 26;

    pub(super) fn nth(index: usize) -> Option<Self> {
        ('A'..='Z').nth(index).map(Self)
    }

    pub(super) fn parse(name: &str) -> Option<Self> {
        let letter: char = name.trim().parse().ok()?;
        letter.is_ascii_alphabetic().then(|| Self(letter.to_ascii_uppercase()))
    }
}

impl From<Cited> for Source {
    fn from(Cited { turn, position, origin, quote }: Cited) -> Self {
        Self { quote, place: Place::Turn { turn, position, origin } }
    }
}

impl Words {
    pub(super) fn of(said: &Utterance, quote: &str) -> Self {
        let is_short = said.words().chars().count() <= QUOTED_WHOLE_CHARS_MAX && !said.words().contains('\n');
        let quote = clip(if is_short { said.words() } else { quote }, 4 * TEXT_CHARS_MAX);
        Self { turn: said.turn().clone(), moment: said.moment(), channel: said.channel(), quote }
    }
}
