//! What waits on whom.

use std::cmp::Reverse;

use jiff::Timestamp;
use owed_engine::{Engine, Result, merge};
use owed_ledger::{AsOf, ConversationId, Item, RecordedAt, SaidAt};
use owed_store::{Held, Select};

use super::filter::Filter;
use super::frees;
use super::view::ItemView;
use super::viewer::viewer;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    /// Every item in any state, not only the listed ones.
    pub all: bool,
    /// This person's items, in place of your own.
    pub person: Option<String>,
    pub as_of: Option<Timestamp>,
    pub known_at: Option<Timestamp>,
    pub filter: Filter,
}

/// The matching items, newest first.
pub fn list(engine: &Engine, query: &Query) -> Result<Vec<ItemView>> {
    let copies = match query.as_of() {
        Some(as_of) => engine.replayed(as_of, |ledger| ledger.items().into_iter().cloned().collect())?,
        None if query.all => engine.store().items(query.filter.select())?,
        None => engine.store().items_worth_raising(query.filter.select())?,
    };
    views(engine, query, copies)
}

/// Your listed items among the selected ones, newest first.
pub(crate) fn listed(engine: &Engine, select: Select<'_>) -> Result<Vec<ItemView>> {
    let copies = engine.store().items_worth_raising(select)?;
    views(engine, &Query::default(), copies)
}

/// Your listed items that these conversations hold, newest first.
pub fn listed_in(engine: &Engine, conversations: &[ConversationId]) -> Result<Vec<ItemView>> {
    listed(engine, Select::Among(conversations))
}

pub(super) fn views(engine: &Engine, query: &Query, copies: Vec<Held<Item>>) -> Result<Vec<ItemView>> {
    let (now, held) = (SaidAt(query.now(engine).as_microsecond()), merge::items(copies));
    let mut viewer = viewer(engine, held.iter().map(|held| &held.value), now);
    viewer.as_of = query.as_of().unwrap_or(AsOf::LATEST);
    let frees = frees::by_item(&held);
    let mut items = Vec::new();
    for Held { value, conversation, .. } in held {
        let is_wanted = (query.all || value.is_listed(now)) && query.filter.admits_item(&value, &conversation);
        if is_wanted && !engine.is_spare_copy(&conversation)? {
            items.push(viewer.view(value, &conversation)?);
        }
    }
    items.iter_mut().for_each(|item| item.frees = frees.get(&item.id).copied().unwrap_or_default());
    items.retain(|item| match &query.person {
        Some(name) => item.person.as_ref() == Some(name),
        None => query.all || item.yours,
    });
    items.sort_by_cached_key(|item| Reverse((item.order, item.id)));
    Ok(items)
}

impl Query {
    /// The instant at which deadlines, snoozes and ages are judged.
    pub fn now(&self, engine: &Engine) -> Timestamp {
        self.as_of.or(self.known_at).unwrap_or_else(|| engine.now())
    }

    /// `None` for the present, which the caches answer.
    pub(crate) fn as_of(&self) -> Option<AsOf> {
        let micros = |time: Option<Timestamp>| time.map_or(i64::MAX, Timestamp::as_microsecond);
        let as_of = AsOf { said: SaidAt(micros(self.as_of)), recorded: RecordedAt(micros(self.known_at)) };
        (as_of != AsOf::LATEST).then_some(as_of)
    }
}
