//! When the person is next told of an item, and the record that they were.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use jiff::SignedDuration;
use owed_engine::sharing::Connection;
use owed_engine::{Book, Engine, Result};
use owed_ledger::{ConversationId, Item, ItemId, SaidAt};
use owed_store::Record;
use serde::{Deserialize, Serialize};

use crate::agents;
use crate::items::ItemView;

/// How long after each notice of an item the next may come. After the last there are no more.
const BACK_OFF: [SignedDuration; 2] = [SignedDuration::from_hours(1), SignedDuration::from_hours(8)];

/// The person was told of these items.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Notice {
    items: Vec<ItemId>,
}

impl Record for Notice {
    const KIND: &'static str = "notice";
}

#[derive(Default)]
pub(super) struct Claimed {
    pub(super) items: Vec<ItemView>,
    /// When each conversation needs another look, unless it is written to before.
    pub(super) next: HashMap<ConversationId, SaidAt>,
}

/// Whether any reminder of the item has gone out, through a hook or a watcher.
pub fn was_told(engine: &Engine, conversation: &ConversationId, item: &Item) -> Result<bool> {
    Ok(item.was_reminded() || notices_in(engine, conversation)?.contains_key(&item.id))
}

/// Logs a notice for those of the `waiting` items that are due one.
pub(super) fn claim_notices(
    engine: &Engine,
    waiting: Vec<ItemView>,
    idle: SignedDuration,
    connection: &mut Connection<'_>,
) -> Result<Claimed> {
    let mut by_conversation: BTreeMap<ConversationId, Vec<ItemView>> = BTreeMap::new();
    waiting.into_iter().for_each(|item| by_conversation.entry(item.conversation.clone()).or_default().push(item));
    let (now, mut claimed, mut won) = (engine.said_now(), Claimed::default(), BTreeMap::<_, Vec<_>>::new());
    for (conversation, items) in by_conversation {
        let (notices, mut last_prompt) = (notices_in(engine, &conversation)?, None);
        for item in items {
            let earlier = notices.get(&item.id).map_or(&[][..], Vec::as_slice);
            // A stuck agent does no work while it waits, so the person hears of it at once.
            let is_urgent = agents::holds_agent_up(engine, &item)?;
            let Some(mut at) = next_notice(item.order.0, earlier, if is_urgent { SignedDuration::ZERO } else { idle })
            else {
                continue;
            };
            // The person must have been away from its conversation for as long.
            if at <= now && !is_urgent {
                let prompt = last_prompt.map_or_else(|| agents::last_prompt_at(engine, &conversation), Ok)?;
                (last_prompt, at) = (Some(prompt), at.max(after(prompt.max(item.order.0), idle)));
            }
            claimed.next.entry(conversation.clone()).and_modify(|next| *next = at.min(*next)).or_insert(at);
            if at <= now && connection.claim(&conversation, &[&item.id.to_string(), &earlier.len().to_string()])? {
                won.entry(conversation.clone()).or_default().push((item, earlier.len()));
            }
        }
    }
    claimed.items = log(engine, &won)?;
    Ok(claimed)
}

/// Each item comes with how many notices it has had. If it has had more by now, another watcher got in first.
fn log(engine: &Engine, won: &BTreeMap<ConversationId, Vec<(ItemView, usize)>>) -> Result<Vec<ItemView>> {
    if won.is_empty() {
        return Ok(Vec::new());
    }
    let logged = RefCell::new(BTreeMap::new());
    let edit = |book: &mut Book<'_>| {
        let id = book.conversation().id.clone();
        let notices = notices_in(engine, &id)?;
        let is_ours = |(item, count): &&(ItemView, usize)| notices.get(&item.id).map_or(0, Vec::len) == *count;
        let items: Vec<ItemView> = won[&id].iter().filter(is_ours).map(|(item, _)| item.clone()).collect();
        book.append(&Notice { items: items.iter().map(|item| item.id).collect() })?;
        logged.borrow_mut().insert(id, items);
        Ok(())
    };
    engine.amend(&won.keys().cloned().collect(), edit, |_| Ok(()))?;
    Ok(logged.into_inner().into_values().flatten().collect())
}

/// The times of each item's notices, oldest first.
fn notices_in(engine: &Engine, conversation: &ConversationId) -> Result<HashMap<ItemId, Vec<SaidAt>>> {
    let (notices, mut times) = (engine.store().records::<Notice>(conversation)?, HashMap::<_, Vec<_>>::new());
    for notice in notices {
        notice.record.items.into_iter().for_each(|item| times.entry(item).or_default().push(SaidAt(notice.recorded.0)));
    }
    Ok(times)
}

/// `None` once it has had them all.
fn next_notice(opened: SaidAt, notices: &[SaidAt], idle: SignedDuration) -> Option<SaidAt> {
    match notices.split_last() {
        None => Some(after(opened, idle)),
        Some((&latest, earlier)) => BACK_OFF.get(earlier.len()).map(|&gap| after(latest, gap)),
    }
}

fn after(time: SaidAt, wait: SignedDuration) -> SaidAt {
    SaidAt(time.0.saturating_add(wait.as_micros().try_into().unwrap_or(i64::MAX)))
}
