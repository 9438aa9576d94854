//! What waits on whom.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use owed_ledger::{AsOf, ConversationId, Item, ItemKind, Ledger, RecordedAt, SaidAt, Side};
use owed_store::{Held, Select};

use crate::{App, Filter, ItemView, Result, merge};

/// A digest shows no more than this of each side, and of each conversation within it.
const DIGEST_ITEMS_MAX: usize = 7;
const DIGEST_ITEMS_PER_CONVERSATION_MAX: usize = 3;
/// Counted back from the newest item rather than from today, so that a holiday does not empty the list.
const DIGEST_SPAN: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Debug, Clone, Default)]
pub struct Query {
    /// Every item in any state, not only the listed ones.
    pub all: bool,
    /// This person's items, in place of your own.
    pub person: Option<String>,
    pub as_of: Option<Timestamp>,
    pub known_at: Option<Timestamp>,
    pub filter: Filter,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Listed(Side),
    /// Settled, snoozed, or never worth raising. Such an item waits on nobody.
    Unlisted,
}

/// The part of a section that fits on a screen.
#[derive(Debug)]
pub struct Digest<'a> {
    /// By conversation, the latest first; within one, in the order they were said.
    pub conversations: Vec<Vec<&'a ItemView>>,
    pub left_out: usize,
}

impl App {
    /// The matching items, newest first.
    pub fn list(&self, query: &Query) -> Result<Vec<ItemView>> {
        let copies = match query.as_of() {
            Some(as_of) => self.replayed(as_of, |ledger| ledger.items().into_iter().cloned().collect())?,
            None if query.all => self.store().items(query.filter.select())?,
            None => self.store().items_worth_raising(query.filter.select())?,
        };
        let (now, held) = (SaidAt(query.now(self).as_microsecond()), merge::items(copies));
        let mut viewer = self.viewer(held.iter().map(|held| &held.value), now);
        let mut items = Vec::new();
        for Held { value, conversation, .. } in held {
            if (query.all || value.is_listed(now)) && query.filter.admits_item(&value, &conversation) {
                items.push(viewer.view(value, &conversation)?);
            }
        }
        items.retain(|item| match &query.person {
            Some(name) => item.person.as_ref() == Some(name),
            None => query.all || item.yours,
        });
        items.sort_by_key(|item| Reverse((item.order, item.id)));
        Ok(items)
    }

    /// One conversation's items, in any state.
    pub(crate) fn items_in(&self, conversation: &ConversationId) -> Result<Vec<Item>> {
        let copies = self.store().items(Select::In(conversation))?;
        Ok(merge::items(copies).into_iter().map(|held| held.value).collect())
    }

    /// What `pick` takes from each conversation's ledger, replayed from the records.
    pub(crate) fn replayed<T>(&self, as_of: AsOf, pick: impl Fn(&Ledger) -> Vec<T>) -> Result<Vec<Held<T>>> {
        let heads = self.store().heads()?;
        let mut picked = Vec::new();
        for conversation in heads.into_iter().map(|head| head.conversation) {
            let (ledger, last_at) = self.history(&conversation.id, as_of).replay()?;
            let hold = |value| Held { value, conversation: conversation.clone(), last_at };
            picked.extend(pick(&ledger).into_iter().map(hold));
        }
        Ok(picked)
    }
}

impl Query {
    /// The instant at which deadlines, snoozes and ages are judged.
    pub fn now(&self, app: &App) -> Timestamp {
        self.as_of.or(self.known_at).unwrap_or_else(|| app.now())
    }

    /// `None` for the present, which the caches answer.
    pub(crate) fn as_of(&self) -> Option<AsOf> {
        let micros = |time: Option<Timestamp>| time.map_or(i64::MAX, Timestamp::as_microsecond);
        let as_of = AsOf { said: SaidAt(micros(self.as_of)), recorded: RecordedAt(micros(self.known_at)) };
        (as_of != AsOf::LATEST).then_some(as_of)
    }
}

impl Section {
    pub const ALL: [Self; 3] = [Self::Listed(Side::Person), Self::Listed(Side::Agent), Self::Unlisted];

    pub fn of(item: &ItemView) -> Self {
        if item.listed_for_owner { Self::Listed(item.waits_on) } else { Self::Unlisted }
    }
}

impl<'a> Digest<'a> {
    /// The most recent of `items`, which are newest first.
    pub fn short(items: &'a [ItemView], section: Section) -> Self {
        let oldest = items.first().map(|newest| SaidAt(newest.order.0.0 - DIGEST_SPAN.as_micros() as i64));
        Self::select(items, section, |item, shown, shown_of_its_conversation| {
            shown < DIGEST_ITEMS_MAX
                && shown_of_its_conversation < DIGEST_ITEMS_PER_CONVERSATION_MAX
                && Some(item.order.0) >= oldest
        })
    }

    /// The newest `count` of `items`.
    pub fn first(items: &'a [ItemView], section: Section, count: usize) -> Self {
        Self::select(items, section, |_, shown, _| shown < count)
    }

    pub fn full(items: &'a [ItemView], section: Section) -> Self {
        Self::select(items, section, |_, _, _| true)
    }

    fn select(items: &'a [ItemView], section: Section, fits: impl Fn(&ItemView, usize, usize) -> bool) -> Self {
        let mut candidates: Vec<&ItemView> = items.iter().filter(|item| Section::of(item) == section).collect();
        let count = candidates.len();
        // Nobody is held up by a problem as they are by a question, so problems get the room that is left.
        candidates.sort_by_key(|item| item.kind == ItemKind::ReportProblem);
        let mut by_conversation: HashMap<&ConversationId, Vec<&ItemView>> = HashMap::new();
        let mut shown = 0;
        for item in candidates {
            if fits(item, shown, by_conversation.get(&item.conversation).map_or(0, Vec::len)) {
                by_conversation.entry(&item.conversation).or_default().push(item);
                shown += 1;
            }
        }
        let mut conversations: Vec<Vec<&ItemView>> = by_conversation.into_values().collect();
        conversations.iter_mut().for_each(|items| items.sort_by_key(|item| (item.order, item.id)));
        conversations.sort_by_key(|items| Reverse(items.last().map(|item| (item.order, item.id))));
        Self { conversations, left_out: count - shown }
    }
}
