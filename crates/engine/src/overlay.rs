//! What outranks the instant reader, laid over its acts before the kernel sees them. Pure.
//!
//! It is part of a fold, and is saved with it, so that carrying on from a checkpoint equals folding from the start.

mod judged;
mod kept;
mod named;
mod review;

use std::collections::BTreeSet;

use owed_ledger::{Act, Basis, Entry, Intent, ItemId, Ledger, ReadBy, Reading, RecordedAt, Turn, TurnId};
use serde::{Deserialize, Serialize};

use self::judged::ReviewVerdicts;
pub use self::judged::{ItemVerdict, ReviewFinding, raised_by_review};
use self::kept::KeptActs;
pub(crate) use self::kept::bears_on;
pub use self::kept::{Opening, is_same_class, overlap};
pub use self::named::NamedIds;
pub(crate) use self::named::named_by;
pub use self::review::Review;
use crate::records::Entries;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    kept: KeptActs,
    judged: ReviewVerdicts,
}

impl Overlay {
    /// For a fold from the first turn. `named` are the ids that the person has acted on, and `readings` all the
    /// earlier readings of the conversation, oldest first.
    pub fn new(mut named: NamedIds, reviews: &[(Review, RecordedAt)], readings: &[(Entries, RecordedAt)]) -> Self {
        let mut overlay = Self::default();
        let persons = named.ids();
        for (review, recorded) in reviews {
            review.findings.iter().for_each(|finding| named.add(finding.item, *recorded));
            overlay.judged.add(review, &persons);
        }
        named.keep_in(&mut overlay.kept, readings);
        reviews.iter().flat_map(|(review, _)| &review.missed).for_each(|missed| overlay.kept.open(missed.clone()));
        overlay
    }

    /// `ledger` is the state before the turn.
    pub(crate) fn apply(&mut self, turn: &Turn, position: u32, ledger: &Ledger, acts: &mut Vec<Act>) {
        let is_corrected = turn.reading.as_ref().is_some_and(|reading| reading.by == ReadBy::Person);
        self.kept.apply(&turn.id, &turn.text, is_corrected, acts);
        self.judged.apply(turn, position, is_corrected, ledger, acts);
        if let Some(correction) = turn.reading.as_ref().filter(|_| is_corrected) {
            drop_denied_guesses(correction, acts);
        }
    }

    /// Keeps what `named` refers to in provisional turns, which will be read again.
    pub(crate) fn keep(&mut self, named: &BTreeSet<ItemId>, provisional: &[Entry]) {
        self.kept.take_from(provisional, named);
    }

    /// Drops what was meant for turns that have been replaced.
    pub(crate) fn retain_turns(&mut self, is_pending: impl Fn(&TurnId) -> bool) {
        self.kept.retain_turns(is_pending);
    }
}

/// A correction replaces what was read from a turn's sentences, but the reader also guesses from the turn as a whole.
/// An `Unresolved` fragment names the items that the person says the turn did not settle.
fn drop_denied_guesses(correction: &Reading, acts: &mut Vec<Act>) {
    let denials = correction.fragments.iter().filter(|fragment| fragment.intent == Intent::Unresolved);
    let denied: BTreeSet<_> = denials.flat_map(|fragment| &fragment.answers).collect();
    kept::unlink(acts, |_, link| link.basis == Basis::Inferred && denied.contains(&link.target));
}
