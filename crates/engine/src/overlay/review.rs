//! The record of a review.

use std::collections::BTreeSet;

use owed_ledger::{Anchor, Turn, undone_positions};
use owed_store::Record;
use serde::{Deserialize, Serialize};

use super::judged::ReviewFinding;
use super::kept::Opening;

/// A model's checked verdicts on a conversation's items. The newest on each item holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Review {
    pub model: String,
    /// How many turns there were, and the digest of their words.
    pub turns: u32,
    pub digest: Anchor,
    /// About how large the prompt was.
    pub tokens: usize,
    pub findings: Vec<ReviewFinding>,
    /// The items that the reader had missed. Each has a finding too.
    pub missed: Vec<Opening>,
}

impl Review {
    /// Whether all that it read still stands. `undone` are the positions among `turns` that do not.
    pub fn is_of_live_branch<'a>(&self, turns: impl Iterator<Item = &'a Turn> + Clone, undone: &BTreeSet<u32>) -> bool {
        undone_positions(turns.take(self.turns as usize)).iter().eq(undone.range(..self.turns))
    }
}

impl Record for Review {
    const KIND: &'static str = "review";
}
