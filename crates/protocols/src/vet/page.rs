//! Rounds and traces, as lines that each front end lays out in its own way.

mod round;
mod trace;

use itertools::Itertools;
use owed_ledger::{Origin, Turn, clip, is_unprintable};

use super::log::{Cause, Reply};
use super::{Challenge, ClaimAnswer, ClaimId, Deficit, Place, Run, Source, Words};
use crate::ground::attributed;

const ROUND_OPENING: &str = "Vetting:";
const TRACE_OPENING: &str = "Vetting ended:";
const LISTED_CHARS_MAX: usize = 56;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Line {
    Title(String),
    Text(String),
    /// One claim of the list.
    Listed {
        id: ClaimId,
        state: &'static str,
        text: String,
    },
    /// More about the claim just listed.
    Remark(String),
    /// It heads the lines about one claim, which run to the next gap.
    Claim {
        id: ClaimId,
        text: String,
    },
    /// `key` marks what the person must not skim.
    Field {
        label: &'static str,
        text: String,
        key: bool,
    },
    Option {
        name: String,
        text: String,
    },
    /// How to reply.
    Help(String),
    Gap,
}

impl Run {
    /// The trace of a run that has ended, or else its round.
    pub fn page(&self) -> Vec<Line> {
        match &self.ending {
            Some(ending) => trace::trace(self, ending),
            None => round::round(self),
        }
    }
}

/// Gives each line exactly one line of text, so that a quotation with newlines cannot pose as a line of ours.
pub fn plain_text(lines: &[Line]) -> String {
    let is_gap = |c: char| c.is_whitespace() || is_unprintable(c);
    let flat = |text: &str| text.split(is_gap).filter(|word| !word.is_empty()).join(" ");
    let plain = |line: &Line| match line {
        Line::Title(text) | Line::Text(text) | Line::Help(text) => flat(text),
        Line::Listed { id, state, text } => format!("{id}  {state:<9}  {}", flat(text)),
        Line::Remark(text) => format!("   {}", flat(text)),
        Line::Claim { id, text } => format!("{id}  {}", flat(text)),
        Line::Field { label, text, .. } => format!("   {label:<9}  {}", flat(text)),
        Line::Option { name, text } => format!("   {name}. {}", flat(text)),
        Line::Gap => String::new(),
    };
    lines.iter().map(plain).join("\n")
}

/// Whether the agent passes on a round or a trace in this turn.
pub(super) fn is_copy(turn: &Turn) -> bool {
    turn.origin == Origin::Assistant && [ROUND_OPENING, TRACE_OPENING].iter().any(|opening| turn.text.contains(opening))
}

fn field(label: &'static str, text: impl Into<String>) -> Line {
    Line::Field { label, text: text.into(), key: false }
}

fn key_field(label: &'static str, text: impl Into<String>) -> Line {
    Line::Field { label, text: text.into(), key: true }
}

impl Source {
    /// The words, and where they are from.
    pub fn attributed(&self) -> String {
        let age = match &self.place {
            Place::File { age: Some(age), .. } => format!(", edited {age} ago"),
            _ => String::new(),
        };
        self.beside_its_place(&self.quote) + &age
    }

    /// As much of the words as a list shows.
    pub(super) fn opening(&self) -> String {
        clip(&self.quote, LISTED_CHARS_MAX)
    }

    fn listed(&self) -> String {
        self.beside_its_place(&self.opening())
    }

    fn beside_its_place(&self, words: &str) -> String {
        match &self.place {
            // A detector may doubt a file as a whole.
            Place::File { path, .. } if path.ends_with(&self.quote) => format!("What {} says", self.quote),
            Place::File { path, .. } => format!("\"{words}\" — from {path}"),
            Place::Turn { position, origin, .. } => {
                let who = match origin {
                    Origin::Person => "you",
                    Origin::Assistant => "the agent",
                    Origin::External => "a tool",
                    Origin::Peer => "another agent",
                    Origin::Injected => "a summary or note",
                    Origin::Unknown => "a script's prompt",
                };
                format!("\"{words}\" — from {who}, turn {}", position + 1)
            }
        }
    }
}

fn quoted(words: &Words) -> String {
    attributed(&words.quote, words.channel, words.moment)
}

fn answer(reply: &Reply) -> String {
    let words = quoted(&reply.words);
    match (&reply.answer, &reply.chose) {
        (ClaimAnswer::Elsewhere { deficit }, _) => format!("{words}: handed on as {}", destination(deficit)),
        (ClaimAnswer::Synthesis { .. }, Some(option)) => format!("{words}: {option}"),
        (ClaimAnswer::Synthesis { .. }, None) => words,
    }
}

/// Where a claim that is handed on belongs, in words. It is only a hint, and starts nothing.
fn destination(deficit: &Deficit) -> &str {
    match deficit {
        Deficit::Suspect => "a claim to vet",
        Deficit::MissingFact => "a fact to find out",
        Deficit::Convention => "a matter of convention or ownership",
        Deficit::Named(name) => name,
    }
}

fn challenge(challenge: &Challenge) -> [Line; 2] {
    let text = challenge.text.clone().unwrap_or_else(|| format!("none was found by {}", method(challenge)));
    [key_field("challenge", text), field("basis", &challenge.basis)]
}

/// A challenge's pattern, to follow the word "by".
fn method(challenge: &Challenge) -> &str {
    match challenge.pattern.as_str() {
        Challenge::PROVENANCE => "tracing the source",
        Challenge::COUNTERFACTUAL => "asking what if",
        Challenge::CROSS_SOURCE => "comparing sources",
        Challenge::INFERENCE => "checking the reasoning",
        other => other,
    }
}

fn cause(cause: &Cause) -> String {
    match cause {
        Cause::Changed => "the claim changed".to_owned(),
        Cause::ConditionMet { when } => format!("your condition was met ({when})"),
        Cause::Evidence { source } => format!("of {}", source.attributed()),
    }
}
