//! What waits on whom.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::iter::successors;

use jiff::{SignedDuration, Timestamp};
use owed_ledger::{AsOf, ConversationId, Item, ItemId, ItemKind, Ledger, RecordedAt, SaidAt, Side};
use owed_store::{Held, Select};

use crate::{App, ItemView, Result, merge};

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

/// Words match anywhere, in any letter case.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub conversation: Option<ConversationId>,
    pub project: Option<String>,
    pub agent: Option<String>,
    pub text: Option<String>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

/// The part of a list that fits on a screen, for one side.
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
        let mut items = self.views(copies, query);
        items.retain(|item| query.all || item.listed);
        let mut owners = self.owners();
        items.iter_mut().try_for_each(|item| owners.attribute(item))?;
        items.retain(|item| match &query.person {
            Some(name) => item.person.as_ref() == Some(name),
            None => query.all || item.yours,
        });
        Ok(items)
    }

    fn views(&self, copies: Vec<Held<Item>>, query: &Query) -> Vec<ItemView> {
        let now = SaidAt(query.now(self).as_microsecond());
        let Filter { agent, text, since, until, .. } = &query.filter;
        let items = merge::items(copies);
        let handed_on = handed_on(&items);
        let matching = items.into_iter().filter_map(|Held { value, conversation, .. }| {
            let mut item = ItemView::new(value, &conversation, now);
            item.next_move = item.next_move.map(|own| handed_on.get(&item.id).cloned().unwrap_or(own));
            let options = item.options.iter().map(|option| option.text.as_str());
            let matches = query.filter.matches_project(conversation.folder.as_deref())
                && mentions([&item.author, &item.holder, conversation.format.name()], agent.as_deref())
                && mentions(options.chain([item.text.as_str()]), text.as_deref())
                && since.is_none_or(|since| item.order.0.0 >= since.as_microsecond())
                && until.is_none_or(|until| item.order.0.0 <= until.as_microsecond());
            matches.then_some(item)
        });
        let mut items: Vec<ItemView> = matching.collect();
        items.sort_by_key(|item| Reverse((item.order, item.id)));
        items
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

impl Filter {
    pub(crate) fn select(&self) -> Select<'_> {
        self.conversation.as_ref().map_or(Select::All, Select::In)
    }

    pub(crate) fn matches_project(&self, folder: Option<&str>) -> bool {
        mentions(folder, self.project.as_deref())
    }
}

/// For each item with an open child, the holder at the end of the chain.
fn handed_on(items: &[Held<Item>]) -> HashMap<ItemId, String> {
    let open = items.iter().map(|held| &held.value).filter(|item| item.is_open());
    let children: HashMap<ItemId, &Item> = open.filter_map(|item| Some((item.parent?, item))).collect();
    let last_holder = |child: &Item| {
        let chain = successors(Some(child), |item| children.get(&item.id).copied());
        chain.take(children.len()).last().unwrap_or(child).holder.name.clone()
    };
    children.iter().map(|(&parent, child)| (parent, last_holder(child))).collect()
}

pub(crate) fn mentions<'a>(texts: impl IntoIterator<Item = &'a str>, words: Option<&str>) -> bool {
    words.map(str::to_lowercase).is_none_or(|words| texts.into_iter().any(|text| text.to_lowercase().contains(&words)))
}

impl<'a> Digest<'a> {
    /// The most recent of `items`, which are newest first.
    pub fn short(items: &'a [ItemView], side: Side) -> Self {
        let oldest = items.first().map(|newest| SaidAt(newest.order.0.0 - DIGEST_SPAN.as_micros() as i64));
        Self::select(items, side, |item, shown, shown_of_its_conversation| {
            shown < DIGEST_ITEMS_MAX
                && shown_of_its_conversation < DIGEST_ITEMS_PER_CONVERSATION_MAX
                && Some(item.order.0) >= oldest
        })
    }

    /// The newest `count` of `items`.
    pub fn first(items: &'a [ItemView], side: Side, count: usize) -> Self {
        Self::select(items, side, |_, shown, _| shown < count)
    }

    pub fn full(items: &'a [ItemView], side: Side) -> Self {
        Self::select(items, side, |_, _, _| true)
    }

    fn select(items: &'a [ItemView], side: Side, fits: impl Fn(&ItemView, usize, usize) -> bool) -> Self {
        let mut candidates: Vec<&ItemView> = items.iter().filter(|item| item.waits_on == side).collect();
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
