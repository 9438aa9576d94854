//! A `close` whose own sync finds that the conversation got there first.

use std::collections::BTreeSet;

use owed_engine::{Engine, Result};
use owed_ledger::{Closing, ItemId, Outcome};

use super::answer::settle_and_deliver;
use super::{Decision, Verb};
use crate::deliver::Delivery;
use crate::environment::Caller;
use crate::items::{self, ItemView};
use crate::settings::AgentContext;

#[derive(Debug)]
pub struct Settled {
    /// As they now stand, in the order given.
    pub items: Vec<ItemView>,
    /// Those that the sync closed. The command recorded nothing on them.
    pub overtaken: BTreeSet<ItemId>,
    /// One for each agent that was answered.
    pub deliveries: Vec<Delivery>,
}

/// Settles after `sync`, and wakes the agents that this answers.
/// An item that `sync` closes is refused only if `verb` gives another answer.
pub fn settle_after(
    engine: &Engine,
    agents: &AgentContext,
    sync: impl FnOnce() -> Result<()>,
    ids: &[String],
    verb: &Verb,
    caller: Caller,
) -> Result<Settled> {
    // An id that names nothing yet may do so after the sync.
    let unclosed = |id: &String| {
        let item = engine.find_item(id).ok()?.held.value;
        item.closing().is_none().then_some(item.id)
    };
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
    let (settled, deliveries) =
        if rest.is_empty() { Default::default() } else { settle_and_deliver(engine, agents, &rest, verb, caller)? };
    let mut settled = settled.into_iter();
    let items = overtaken.iter().filter_map(|id| match id {
        Some(id) => Some(items::find_view(engine, &id.to_string())),
        None => settled.next().map(Ok),
    });
    Ok(Settled {
        items: items.collect::<Result<_>>()?,
        overtaken: overtaken.into_iter().flatten().collect(),
        deliveries,
    })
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
