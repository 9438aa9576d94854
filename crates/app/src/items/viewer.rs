//! Turns a store's items into views, with what no item knows by itself: whose it is, and whom it was handed on to.

use std::collections::HashMap;
use std::iter::successors;

use itertools::Itertools;
use owed_engine::{Engine, Owners, Ownership, Result, refusals};
use owed_ledger::{AsOf, Conversation, ConversationId, Item, ItemId, SaidAt};
use owed_store::Held;

use super::frees;
use super::view::ItemView;

refusals! {
    enum OwnerRefusal {
        NotYours { id: String, person: String } => "{id} is for {person} to answer", "ask them";
    }
}

pub(crate) struct Viewer<'a> {
    engine: &'a Engine,
    now: SaidAt,
    pub(super) as_of: AsOf,
    goals: HashMap<ConversationId, Option<String>>,
    owners: Owners<'a>,
    /// For each item with an open child, the holder at the end of the chain.
    handed_on: HashMap<ItemId, String>,
}

/// Finds an item by the start of its id.
pub(crate) fn find_view(engine: &Engine, id: &str) -> Result<ItemView> {
    let Held { value, conversation, .. } = engine.find_item(id)?.held;
    view_of(engine, value, &conversation)
}

/// Refuses another person's item, since only their answer may reach their agent.
pub(crate) fn own_item(engine: &Engine, id: &str) -> Result<ItemView> {
    let item = find_view(engine, id)?;
    match item.person.as_ref().filter(|_| !item.yours) {
        Some(person) => Err(OwnerRefusal::NotYours { id: item.id.short(), person: person.clone() }.into()),
        None => Ok(item),
    }
}

/// `around` are the items among which hand-ons are followed.
pub(crate) fn viewer<'i>(engine: &Engine, around: impl IntoIterator<Item = &'i Item>, now: SaidAt) -> Viewer<'_> {
    let open = around.into_iter().filter(|item| item.is_open());
    let children: HashMap<ItemId, &Item> = open.filter_map(|item| Some((item.parent?, item))).collect();
    let last_holder = |child: &Item| {
        let chain = successors(Some(child), |item| children.get(&item.id).copied());
        chain.take(children.len()).last().unwrap_or(child).holder.name.clone()
    };
    let handed_on = children.iter().map(|(&parent, child)| (parent, last_holder(child))).collect();
    Viewer { engine, now, as_of: AsOf::LATEST, goals: HashMap::new(), owners: engine.owners(), handed_on }
}

pub fn view_of(engine: &Engine, item: Item, conversation: &Conversation) -> Result<ItemView> {
    let around = if item.is_open() { engine.open_in(&conversation.id)? } else { Vec::new() };
    let frees = frees::among(&around, &conversation.id)(&item);
    Ok(ItemView { frees, ..viewer(engine, &around, engine.said_now()).view(item, conversation)? })
}

/// As [`view_of`] for each, in the same order. It looks at each conversation's open items only once.
pub(crate) fn views_of(engine: &Engine, items: Vec<Held<Item>>) -> Result<Vec<ItemView>> {
    let mut views = Vec::with_capacity(items.len());
    for (id, items) in (0..).zip(items).into_group_map_by(|(_, held)| held.conversation.id.clone()) {
        let around = if items.iter().any(|(_, held)| held.value.is_open()) { engine.open_in(&id)? } else { Vec::new() };
        let (frees, mut viewer) = (frees::among(&around, &id), viewer(engine, &around, engine.said_now()));
        for (place, Held { value, conversation, .. }) in items {
            views.push((place, ItemView { frees: frees(&value), ..viewer.view(value, &conversation)? }));
        }
    }
    views.sort_unstable_by_key(|&(place, _): &(usize, _)| place);
    Ok(views.into_iter().map(|(_, view)| view).collect())
}

/// The items with these ids, as they stand now.
pub(crate) fn find_views(engine: &Engine, ids: impl IntoIterator<Item = ItemId>) -> Result<Vec<ItemView>> {
    views_of(engine, ids.into_iter().map(|id| engine.find_item(&id.to_string()).map(|found| found.held)).try_collect()?)
}

impl Viewer<'_> {
    pub(crate) fn view(&mut self, item: Item, conversation: &Conversation) -> Result<ItemView> {
        let mut view = ItemView::new(item, conversation, self.now);
        view.next_move = view.next_move.map(|own| self.handed_on.get(&view.id).cloned().unwrap_or(own));
        if view.goal.is_none() {
            if !self.goals.contains_key(&conversation.id) {
                let goal = Some(self.engine.goal(&conversation.id, self.as_of)?).filter(|goal| !goal.is_empty());
                self.goals.insert(conversation.id.clone(), goal);
            }
            view.goal.clone_from(&self.goals[&conversation.id]);
        }
        let &Ownership { ref owner, is_here, is_mine } = self.owners.of(&view.conversation)?;
        (view.machine, view.person) = (Some(owner.machine.clone()), Some(owner.person.clone()));
        (view.is_here, view.yours, view.listed) = (is_here, is_mine, view.listed && is_mine);
        Ok(view)
    }
}
