//! What each turn leads to, and the pointer that a taken plan is handed on by.

use std::fmt;

use derive_more::Display;
use serde::{Deserialize, Serialize};

use super::Plan;

/// Why planning ends before its first sheet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relay {
    HandoffUnreadable,
    TooThin,
}

/// What follows a turn of the person's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// It was about something else, or a stop. The latest sheet stands.
    Aside,
    Sheet,
    Write,
}

/// The first pass runs only once the pointer, if there is one, has been read.
pub fn relay(pointer_unreadable: bool, first_pass: impl FnOnce() -> Plan) -> Option<Relay> {
    if pointer_unreadable {
        return Some(Relay::HandoffUnreadable);
    }
    first_pass().is_too_thin().then_some(Relay::TooThin)
}

/// `reaches` says that the turn is about the plan, and `covered` that the person has seen all that they would take.
pub fn next(reaches: bool, takes: bool, covered: bool, plan: &Plan) -> Next {
    match reaches {
        false => Next::Aside,
        true if takes && covered && plan.status().is_structural() => Next::Write,
        true => Next::Sheet,
    }
}

/// Where a stored plan is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Display)]
#[display("{SCHEME}{conversation}/{record}")]
pub struct Locator {
    pub record: String,
    #[serde(rename = "session")]
    pub conversation: String,
}

/// The navigation block: a pointer to a stored plan, and never a copy of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Navigation {
    pub purpose: String,
    pub locator: Locator,
    /// The commit that the plan starts from.
    pub anchor: Option<String>,
}

const SCHEME: &str = "owed-plan:";

impl Locator {
    /// Finds the locator in a navigation block, or in any text that holds one.
    pub fn find(text: &str) -> Option<Self> {
        let mut words = text.split(SCHEME).skip(1).filter_map(|rest| rest.split(char::is_whitespace).next());
        let word = words.find(|word| !word.is_empty())?.trim_end_matches(['`', '"', '\'', '.', ',', ')']);
        let (conversation, record) = word.rsplit_once('/').unwrap_or((word, ""));
        Some(Self { record: record.to_owned(), conversation: conversation.to_owned() })
    }
}

impl Navigation {
    /// `complete` says that the record was read back and holds the whole plan.
    pub fn is_recorded(&self, complete: bool) -> bool {
        complete && !self.purpose.is_empty() && !self.locator.record.is_empty()
    }
}

impl fmt::Display for Navigation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let record = &self.locator.record;
        writeln!(f, "For:     {}", self.purpose)?;
        writeln!(f, "Plan:    {}", self.locator)?;
        if let Some(commit) = &self.anchor {
            writeln!(f, "From:    commit {commit}")?;
        }
        writeln!(f, "Read:    `owed plan --show {record}` gives the whole plan.")?;
        writeln!(f, "Run:     `owed run {record}`, after reading it and its conversation.")?;
        write!(f, "         Whoever runs it has its authority and no more.")
    }
}
