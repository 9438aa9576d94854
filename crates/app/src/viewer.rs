//! Turns a store's items into views, with what no item knows by itself: whose it is, and whom it was handed on to.

use std::collections::HashMap;
use std::iter::successors;

use owed_ledger::{Conversation, Item, ItemId, SaidAt};

use crate::team::Owners;
use crate::{App, ItemView, Result};

pub(crate) struct Viewer<'a> {
    now: SaidAt,
    owners: Owners<'a>,
    /// For each item with an open child, the holder at the end of the chain.
    handed_on: HashMap<ItemId, String>,
}

impl App {
    /// `around` are the items among which hand-ons are followed.
    pub(crate) fn viewer<'i>(&self, around: impl IntoIterator<Item = &'i Item>, now: SaidAt) -> Viewer<'_> {
        let open = around.into_iter().filter(|item| item.is_open());
        let children: HashMap<ItemId, &Item> = open.filter_map(|item| Some((item.parent?, item))).collect();
        let last_holder = |child: &Item| {
            let chain = successors(Some(child), |item| children.get(&item.id).copied());
            chain.take(children.len()).last().unwrap_or(child).holder.name.clone()
        };
        let handed_on = children.iter().map(|(&parent, child)| (parent, last_holder(child))).collect();
        Viewer { now, owners: self.owners(), handed_on }
    }

    pub(crate) fn view(&self, item: Item, conversation: &Conversation) -> Result<ItemView> {
        let around = if item.is_open() { self.items_in(&conversation.id)? } else { Vec::new() };
        self.viewer(&around, self.said_now()).view(item, conversation)
    }
}

impl Viewer<'_> {
    pub(crate) fn view(&mut self, item: Item, conversation: &Conversation) -> Result<ItemView> {
        let mut view = ItemView::new(item, conversation, self.now);
        view.next_move = view.next_move.map(|own| self.handed_on.get(&view.id).cloned().unwrap_or(own));
        self.owners.attribute(&mut view)?;
        Ok(view)
    }
}
