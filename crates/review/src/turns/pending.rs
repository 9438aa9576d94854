//! Which turns are worth a call to the model.

use std::collections::BTreeSet;

use itertools::Itertools;
use owed_classifier::{Fragment, classify};
use owed_engine::{Engine, Result};
use owed_ledger::{ActId, AsOf, Basis, ConversationId, Entry, Item, ItemKind, Ledger, Origin, Side, Turn, TurnId, Via};
use owed_models::OpenItem;
use owed_store::Error as StoreError;

/// One of the person's turns that has no verdict, with what waited on them then.
pub(super) struct Pending {
    pub(super) id: TurnId,
    /// The id for its verdict, which is the same in every copy of the turn.
    pub(super) verdict: ActId,
    pub(super) text: String,
    pub(super) guesses: Vec<Fragment>,
    pub(super) items: Vec<OpenItem>,
}

/// The pending turns in order, and whether a provisional prompt may yet add to them.
pub(super) fn pending_turns(engine: &Engine, conversation: &ConversationId) -> Result<(Vec<Pending>, bool)> {
    let history = engine.history(conversation, AsOf::LATEST);
    let turns = history.turns()?;
    let judged: BTreeSet<TurnId> = history.verdicts()?.into_iter().map(|(verdict, _)| verdict.turn).collect();
    let mut ledger = Ledger::default();
    let mut pending = Vec::new();
    for entry in history.entries_with_commands()? {
        let turn = turns.get(entry.position as usize).map(|(turn, _)| turn);
        let turn = turn.filter(|turn| entry.turn.as_ref() == Some(&turn.id) && !judged.contains(&turn.id));
        pending.extend(turn.and_then(|turn| Pending::of(turn, &entry, &ledger)));
        ledger.apply(&entry).map_err(|error| StoreError::Damaged(error.to_string()))?;
    }
    Ok((pending, turns.iter().any(|(turn, _)| turn.provisional && turn.origin.is_prompt())))
}

impl Pending {
    /// `ledger` is the state before the turn.
    fn of(turn: &Turn, entry: &Entry, ledger: &Ledger) -> Option<Self> {
        if turn.origin != Origin::Person || turn.provisional || turn.reading.is_some() || is_explicit(entry) {
            return None;
        }
        let waiting = ledger.open().filter(|item| awaits_answer(item));
        let items: Vec<_> = waiting.sorted_by_key(|item| item.rank).map(OpenItem::from).collect();
        let guesses = if items.is_empty() { Vec::new() } else { classify(&turn.text) };
        let verdict = ActId::of(turn.anchor, &["model", turn.id.as_str(), &turn.text]);
        (!guesses.is_empty()).then(|| Self { id: turn.id.clone(), verdict, text: turn.text.clone(), guesses, items })
    }
}

/// A verdict replaces a turn's whole reading, and a judgment must not replace what the person declared.
fn is_explicit(entry: &Entry) -> bool {
    entry.acts.iter().any(|act| act.via == Via::Mark || act.links.iter().any(|link| link.basis == Basis::Explicit))
}

fn awaits_answer(item: &Item) -> bool {
    item.holder.side == Side::Person && !item.kind.is_gate() && item.kind != ItemKind::Verify
}
