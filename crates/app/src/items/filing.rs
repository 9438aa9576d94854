//! Files the conversations whose listed items can change only when they are written to.

use std::collections::{HashMap, HashSet};

use owed_engine::{Engine, Result};
use owed_ledger::{ConversationId, Finding, Item, ItemKind, SaidAt, Via};
use owed_store::{Caches, FiledItem, Held, Select, Unfiled};

use super::view::{ItemView, said_or_seen};
use super::{frees, order};

/// Fewer are read sooner than they are filed, which takes a write.
const CONVERSATIONS_MIN: usize = 16;
/// Keeps memory, and the time for which the store is locked, small.
const CONVERSATIONS_AT_ONCE: usize = 2000;

/// `quiet` are the conversations that no other work has to come back to.
pub(crate) fn file(engine: &Engine, mut quiet: Vec<&Unfiled>) -> Result<()> {
    quiet.retain(|unfiled| unfiled.head.caches == Caches::ReadBy(owed_readers::VERSION));
    if quiet.len() < CONVERSATIONS_MIN {
        return Ok(());
    }
    for conversations in quiet.chunks(CONVERSATIONS_AT_ONCE) {
        let ids: Vec<_> = conversations.iter().map(|unfiled| unfiled.head.conversation.id.clone()).collect();
        let copies = engine.store().items_worth_raising(Select::Among(&ids))?;
        let (mut items, changeable) = filed_items(copies, engine.said_now());
        let filed = conversations.iter().zip(&ids).filter_map(|(&unfiled, id)| {
            let items = items.remove(id).unwrap_or_default();
            // Whose it is, and whether it is shown at all, depends on the settings and on other conversations.
            let is_plain =
                unfiled.head.elsewhere.is_none() && owed_hosts::original_of(&unfiled.head.conversation).is_none();
            (!changeable.contains(id) && (is_plain || items.is_empty())).then_some((unfiled, items))
        });
        let filed: Vec<_> = filed.collect();
        if filed.len() >= CONVERSATIONS_MIN {
            engine.store().file(&filed)?;
        }
    }
    Ok(())
}

/// Each conversation's items, and the conversations with one that cannot be filed.
fn filed_items(
    copies: Vec<Held<Item>>,
    now: SaidAt,
) -> (HashMap<ConversationId, Vec<FiledItem>>, HashSet<ConversationId>) {
    let mut changeable = HashSet::new();
    for copies in copies.chunk_by(|one, other| one.value.id == other.value.id) {
        if copies.len() > 1 || is_changeable(&copies[0].value, now) {
            let raised = copies.iter().filter(|held| held.value.is_worth_raising());
            changeable.extend(raised.map(|held| held.conversation.id.clone()));
        }
    }
    let (frees, mut items) = (frees::by_item(&copies), HashMap::<_, Vec<_>>::new());
    for Held { value, conversation, .. } in copies.into_iter().filter(|held| held.value.is_worth_raising()) {
        let view = ItemView { frees: frees[&value.id], ..ItemView::new(value, &conversation, now) };
        items.entry(conversation.id).or_default().push(order::filed(&view));
    }
    (items, changeable)
}

/// Whether the clock, its agent, a repository or a check has a say in how the item is listed or counted.
fn is_changeable(item: &Item, now: SaidAt) -> bool {
    !item.is_listed(now)
        || item.is_stuck()
        || (item.via == Via::Tool && item.kind.is_ask())
        || item.finding == Some(Finding::Unshipped)
        || item.check.is_some()
        || item.kind == ItemKind::Pause
        || item.opened.said > said_or_seen(&item.opened)
}
