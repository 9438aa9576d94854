//! Which items a review may judge: those that rest on a reader's guess.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use owed_engine::{ItemVerdict, Review};
use owed_ledger::{Basis, Item, ItemId, ItemKind, Ledger, Side, TurnId, Via};

/// Keeps the answer within what a model may write in one call.
const CANDIDATES_MAX: usize = 80;

pub(crate) struct Candidate {
    pub(crate) item: Item,
    /// The number of the last turn of an earlier review that found it open.
    pub(crate) open_at: Option<u32>,
}

/// What the person has decided, which is not put to a model.
#[derive(Debug, Default)]
pub(crate) struct Decided {
    pub(crate) named: BTreeSet<ItemId>,
    pub(crate) corrected: BTreeSet<TurnId>,
}

impl Decided {
    pub(crate) fn leaves_to_review(&self, item: &Item) -> bool {
        let is_guess = (item.via == Via::Prose || item.kind == ItemKind::Agreement)
            && item.closing().is_none_or(|closing| closing.basis == Basis::Inferred);
        let is_persons = item.pinned
            || [item.id, item.id.agreement()].iter().any(|id| self.named.contains(id))
            || item.opened.turn.as_ref().is_none_or(|turn| self.corrected.contains(turn));
        is_guess && !is_persons && !item.kind.is_gate() && item.kind != ItemKind::Verify
    }
}

/// Oldest first. Of the items opened before position `from`, only those that may still be open.
pub(crate) fn choose(ledger: &Ledger, from: usize, reviews: &[Review], decided: &Decided) -> Vec<Candidate> {
    let mut judged = BTreeMap::new();
    for review in reviews {
        judged.extend(review.findings.iter().map(|finding| (finding.item, (&finding.verdict, review.turns))));
    }
    let candidate = |item: &Item| {
        let position = item.opened.position as usize;
        // Nearly every prompt is a request that its reply met. One that was dropped comes back as a missed item.
        let is_routine = item.author.side == Side::Person && !item.is_worth_raising();
        let (is_due, open_at) = match judged.get(&item.id) {
            Some((ItemVerdict::Open { .. }, turns)) => (true, Some(*turns)),
            Some((ItemVerdict::Optional, turns)) => (position >= from || item.is_open(), Some(*turns)),
            Some(_) => (item.is_worth_raising(), None),
            None => (item.is_worth_raising() || (position >= from && !is_routine), None),
        };
        is_due.then(|| Candidate { item: item.clone(), open_at })
    };
    let items = ledger.items().into_iter().filter(|item| decided.leaves_to_review(item));
    let importance =
        |it: &Candidate| (it.item.is_worth_raising() || it.open_at.is_some(), it.item.kind.is_ask(), it.item.rank);
    let most_important = items.filter_map(candidate).sorted_by_key(importance).tail(CANDIDATES_MAX);
    most_important.sorted_by_key(|candidate| candidate.item.rank).collect()
}
