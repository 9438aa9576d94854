//! Reads the person's turn: cuts it into fragments and gives each a distribution over the intents.
//!
//! ```
//! use owed_ledger::Intent;
//!
//! let turn = "yes, but keep the old name";
//! let read: Vec<_> = owed_classifier::classify(turn)
//!     .into_iter()
//!     .map(|fragment| (&turn[fragment.range], fragment.distribution.best().0))
//!     .collect();
//! assert_eq!(read, [("yes", Intent::Approve), ("but keep the old name", Intent::Qualify)]);
//! ```

mod clauses;
mod distribution;
mod features;
mod lexicon;
mod pasted;
mod sentences;
#[doc(hidden)]
pub mod training;
mod weights;
mod words;

use std::ops::Range;

pub use distribution::{Distribution, INTENTS};

/// A stretch of the person's own words that does one thing.
#[derive(Debug, Clone, PartialEq)]
pub struct Fragment {
    /// In bytes. A list item's range includes its number.
    pub range: Range<usize>,
    pub distribution: Distribution,
}

/// The fragments of `text`, in order and without overlap. Pasted and quoted text yields none.
pub fn classify(text: &str) -> Vec<Fragment> {
    classify_first(text, usize::MAX)
}

/// As [`classify`], with no work spent on the lines after the first `count` fragments.
pub fn classify_first(text: &str, count: usize) -> Vec<Fragment> {
    let mut fragments = Vec::new();
    for line in pasted::own_lines(text) {
        if fragments.len() >= count {
            break;
        }
        for sentence in sentences::split(text, line) {
            clauses::read(text, &sentence, &mut fragments);
        }
    }
    fragments.truncate(count);
    fragments
}
