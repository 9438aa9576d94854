//! The list's order: by consequence, and then by age.

use std::cmp::Reverse;
use std::collections::HashMap;

use owed_ledger::{ConversationId, Finding, ItemId, ItemKind, SaidAt};
use owed_store::FiledItem;

use super::view::ItemView;

/// The gravest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Consequence {
    AgentStuck,
    Irreversible,
    /// A false claim, or a broken rule.
    Misled,
    HoldsWorkUp,
    WentAhead,
    Ordinary,
    /// A problem that was only mentioned holds least up.
    Mentioned,
}

/// The lower it is, the sooner the item is shown.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(Consequence, Reverse<((SaidAt, u32), ItemId)>);

pub(super) fn rank(item: &ItemView) -> Rank {
    Rank(consequence(item), Reverse((item.order, item.id)))
}

/// Its rank, as the store files it.
pub(super) fn filed(item: &ItemView) -> FiledItem {
    FiledItem { id: item.id, waits_on: item.waits_on, gravity: consequence(item) as u8, order: item.order }
}

fn consequence(item: &ItemView) -> Consequence {
    match () {
        () if !item.listed_for_owner => Consequence::Ordinary,
        () if item.stuck => Consequence::AgentStuck,
        () if item.irreversible.is_some() => Consequence::Irreversible,
        () if matches!(item.finding, Some(Finding::Contradiction | Finding::Breach)) => Consequence::Misled,
        () if item.finding == Some(Finding::Undelivered) => Consequence::HoldsWorkUp,
        // Its own agent counts for at most one.
        () if item.frees > 1.0 || (item.frees > 0.0 && item.parent.is_some()) => Consequence::HoldsWorkUp,
        () if item.went_ahead => Consequence::WentAhead,
        () if item.kind == ItemKind::ReportProblem && item.finding.is_none() => Consequence::Mentioned,
        () => Consequence::Ordinary,
    }
}

/// Each conversation's items together, in the order in which they were said. Its gravest item gives it its place.
pub(super) fn grouped<T: AsRef<ItemView>>(mut items: Vec<T>) -> Vec<Vec<T>> {
    items.sort_by_cached_key(|item| rank(item.as_ref()));
    let (mut places, mut groups) = (HashMap::<ConversationId, usize>::new(), Vec::<Vec<T>>::new());
    for item in items {
        let place = *places.entry(item.as_ref().conversation.clone()).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(item);
    }
    groups.iter_mut().for_each(|items| items.sort_by_key(|item| (item.as_ref().order, item.as_ref().id)));
    groups
}

/// The items as every front shows them: what waits on the person, and then what is owed to them.
pub fn in_order(items: Vec<ItemView>) -> Vec<ItemView> {
    let (yours, theirs): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.waits_on == owed_ledger::Side::Person);
    [yours, theirs].into_iter().flat_map(grouped).flatten().collect()
}

impl AsRef<ItemView> for ItemView {
    fn as_ref(&self) -> &Self {
        self
    }
}
