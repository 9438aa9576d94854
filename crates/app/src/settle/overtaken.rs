//! A `close` whose own sync finds that the conversation got there first.

use std::collections::BTreeSet;

use owed_engine::{Engine, Result};
use owed_ledger::{Closing, ItemId, Outcome};

use super::{Decision, Verb, settle};
use crate::environment::Caller;
use crate::items::{self, ItemView};

#[derive(Debug)]
pub struct Settled {
    /// As they now stand, in the order given.
    pub items: Vec<ItemView>,
    /// Those that the sync closed. The command recorded nothing on them.
    pub overtaken: BTreeSet<ItemId>,
}

/// As [`settle`], after `sync`. An item that `sync` closes is refused only if `verb` gives another answer.
pub fn settle_after(
    engine: &Engine,
    sync: impl FnOnce() -> Result<()>,
    ids: &[String],
    verb: &Verb,
    caller: Caller,
) -> Result<Settled> {
    // An id that names nothing yet may do so after the sync.
    let unclosed =
        |id: &String| items::find_view(engine, id).ok().filter(|item| item.outcome.is_none()).map(|item| item.id);
    let before: Vec<Option<ItemId>> = ids.iter().map(unclosed).collect();
    sync()?;
    let is_closed_alike = |id: &ItemId| {
        engine
            .find_item(&id.to_string())
            .is_ok_and(|found| found.held.value.closing().is_some_and(|it| agrees(verb, it)))
    };
    let overtaken: Vec<Option<ItemId>> = before.into_iter().map(|id| id.filter(is_closed_alike)).collect();
    let rest: Vec<String> =
        ids.iter().zip(&overtaken).filter(|(_, overtaken)| overtaken.is_none()).map(|(id, _)| id.clone()).collect();
    let mut settled = if rest.is_empty() { Vec::new() } else { settle(engine, &rest, verb, caller)? }.into_iter();
    let items = overtaken.iter().filter_map(|id| match id {
        Some(id) => Some(items::find_view(engine, &id.to_string())),
        None => settled.next().map(Ok),
    });
    Ok(Settled { items: items.collect::<Result<_>>()?, overtaken: overtaken.into_iter().flatten().collect() })
}

fn agrees(verb: &Verb, closing: &Closing) -> bool {
    let Verb::Close { answer, chosen, .. } = verb else { return false };
    let outcome = answer.map(|answer| match answer {
        Decision::Accepted => Outcome::Accepted,
        Decision::Declined => Outcome::Declined,
        Decision::Deferred => Outcome::Deferred,
    });
    outcome.is_none_or(|outcome| outcome == closing.outcome)
        && (chosen.is_empty() || chosen.iter().collect::<BTreeSet<_>>() == closing.chosen.iter().collect())
}
