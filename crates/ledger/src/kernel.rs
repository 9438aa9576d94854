//! The fold from entries to items and standings.

mod index;
mod opening;
mod parties;
mod settling;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::index::{OpenIndex, awaits_person};
use self::parties::{Parties, UNNAMED_AGENT};
use crate::rules::Speaker;
use crate::{Act, AsOf, Basis, Entry, Intent, Item, ItemId, Link, Origin, Reason, Standing};

/// The items and standings of one conversation, after some number of entries.
///
/// ```
/// use owed_ledger::{Act, ActId, Anchor, Entry, Intent, Ledger, Link, Origin, Reason, RecordedAt, SaidAt, Turn, Via};
///
/// let say = |position: u32, origin: Origin, act: Act| {
///     let turn = Turn::new(position.to_string().as_str().into(), Anchor::default(), origin, origin.name(), "");
///     Entry::of_turn(&turn, position, SaidAt(0), RecordedAt(0), vec![act])
/// };
/// let ask = ActId::of(Anchor::default(), &["ask"]);
/// let yes = Act::new(ask.derive("yes"), Intent::Approve, Via::Prose, "yes").linked(Link::explicit(ask, Reason::PlainAnswer));
///
/// let mut ledger = Ledger::default();
/// ledger.apply(&say(0, Origin::Assistant, Act::new(ask, Intent::AskAction, Via::Prose, "Deploy?")))?;
/// assert!(ledger.apply(&say(1, Origin::Assistant, yes.clone()))?.closed.is_empty());
/// assert_eq!(ledger.apply(&say(2, Origin::Person, yes))?.closed, [ask]);
/// # Ok::<(), owed_ledger::NeedsHistory>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Ledger {
    items: BTreeMap<ItemId, Item>,
    /// These two index the open items, and the superseded ones that a turn can still settle, oldest first. With them,
    /// an entry costs the same however many items are settled.
    open: Vec<ItemId>,
    superseded: Vec<ItemId>,
    /// The latest superseded items that never needed an answer. An older one *fades*: it leaves `superseded`, and only
    /// a command or a reversal can then change it.
    fading: VecDeque<ItemId>,
    standings: BTreeMap<ItemId, Standing>,
    /// The latest rules and grants, then the latest agreements and proposals. An older one stays in force, but fades.
    recent_standings: [VecDeque<ItemId>; 2],
    parties: Parties,
    opened_count: u32,
    /// [`Self::compact`] has taken out some closed or faded items or standings.
    compacted: bool,
    /// The items that [`Self::shed`] has taken out since.
    #[serde(skip)]
    shed: BTreeSet<ItemId>,
    #[serde(skip)]
    index: OpenIndex,
}

impl Serialize for Ledger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Ledger {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (ledger, mut index) = (Self::deserialize(deserializer)?, OpenIndex::default());
        ledger.open().for_each(|item| index.follow(item));
        Ok(Self { index, ..ledger })
    }
}

/// What one entry did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Changes {
    pub opened: Vec<ItemId>,
    pub closed: Vec<ItemId>,
    pub superseded: Vec<ItemId>,
    /// Every item and standing that differs from before.
    pub touched: BTreeSet<ItemId>,
}

/// The entry bears on something that [`Ledger::compact`] took out. Fold again from the first entry.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("the entry bears on an item that this ledger no longer holds")]
pub struct NeedsHistory;

impl Ledger {
    /// Folds the entries that fall within `as_of`.
    pub fn replay<'a>(entries: impl IntoIterator<Item = &'a Entry>, as_of: AsOf) -> Self {
        let mut ledger = Self::default();
        for entry in entries.into_iter().filter(|entry| as_of.includes(entry.said, entry.recorded)) {
            ledger.fold(entry);
        }
        ledger
    }

    /// Folds one more entry. On an error the ledger is unchanged.
    pub fn apply(&mut self, entry: &Entry) -> Result<Changes, NeedsHistory> {
        let needs_history = |act: &Act, link: &Link| {
            let by_command = link.basis == Basis::Manual && !self.standings.contains_key(&link.target);
            let may_be_compacted = self.compacted && (by_command || act.intent == Intent::Reversal);
            let is_shed = reaches_settled(act, link) && self.shed.contains(&link.target);
            (may_be_compacted || is_shed) && !self.items.contains_key(&link.target)
        };
        if entry.acts.iter().any(|act| act.links.iter().any(|link| needs_history(act, link))) {
            return Err(NeedsHistory);
        }
        Ok(self.fold(entry))
    }

    /// Takes out what is closed or faded, apart from `keep`, so that a saved ledger stays small.
    pub fn compact(&mut self, keep: &BTreeSet<ItemId>) {
        let count = self.items.len() + self.standings.len();
        let needed = self.unsettled_and(keep);
        self.items.retain(|id, _| needed.contains(id));
        // The agreement of a kept item stays too, because reopening the item withdraws it.
        let agreements = keep.iter().map(|id| id.agreement());
        let recent: BTreeSet<ItemId> = self.recent_standings.iter().flatten().copied().chain(agreements).collect();
        self.standings.retain(|id, _| recent.contains(id) || needed.contains(id));
        self.compacted |= self.items.len() + self.standings.len() < count || !std::mem::take(&mut self.shed).is_empty();
    }

    /// Gives up the closed and faded items, apart from `keep`, so that a long fold need not hold them all. Unlike
    /// [`Self::compact`] it remembers which they were, so only an entry that bears on one of them [`NeedsHistory`].
    pub fn shed(&mut self, keep: &BTreeSet<ItemId>) -> Vec<Item> {
        let needed = self.unsettled_and(keep);
        let shed: Vec<Item> = self.items.extract_if(.., |id, _| !needed.contains(id)).map(|(_, item)| item).collect();
        self.shed.extend(shed.iter().map(|item| item.id));
        shed
    }

    /// How many items it still holds.
    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    /// Any item that the ledger still holds. Readers use [`Self::unsettled`], which compaction does not affect.
    pub fn item(&self, id: ItemId) -> Option<&Item> {
        self.items.get(&id)
    }

    /// The item, if it is open, or superseded and not faded.
    pub fn unsettled(&self, id: ItemId) -> Option<&Item> {
        self.item(id).filter(|item| item.is_open() || self.place_among(&self.superseded, item).is_ok())
    }

    /// Every item that the ledger still holds, oldest first.
    pub fn items(&self) -> Vec<&Item> {
        let mut items: Vec<&Item> = self.items.values().collect();
        items.sort_by_key(|item| item.rank);
        items
    }

    /// The open items, oldest first.
    pub fn open(&self) -> impl DoubleEndedIterator<Item = &Item> + Clone {
        self.open.iter().filter_map(|id| self.items.get(id))
    }

    /// The open items whose text has these very words, newest first.
    pub fn open_with<'a>(&'a self, words: &str) -> impl Iterator<Item = &'a Item> {
        self.index.likely_with(words).filter_map(|id| self.item(id)).filter(move |item| item.text.contains(words))
    }

    /// The superseded items that have not faded, oldest first.
    pub fn superseded(&self) -> impl DoubleEndedIterator<Item = &Item> + Clone {
        self.superseded.iter().filter_map(|id| self.items.get(id))
    }

    /// Any standing that the ledger still holds.
    pub fn standing(&self, id: ItemId) -> Option<&Standing> {
        self.standings.get(&id)
    }

    /// Every standing that it still holds, in any state and in no useful order.
    pub fn standings(&self) -> impl Iterator<Item = &Standing> {
        self.standings.values()
    }

    /// The standings that have not faded: rules and grants first, and the newest first. Compaction keeps them all.
    pub fn recent_standings(&self) -> impl Iterator<Item = &Standing> {
        self.recent_standings.iter().flat_map(|ids| ids.iter().rev()).filter_map(|id| self.standings.get(id))
    }

    /// Whether the id is that of one of [`Self::recent_standings`].
    pub fn is_recent_standing(&self, id: ItemId) -> bool {
        self.recent_standings.iter().any(|ids| ids.contains(&id))
    }

    fn fold(&mut self, entry: &Entry) -> Changes {
        let mut changes = Changes::default();
        if entry.turn.is_some() {
            self.meet(entry, &mut changes);
        }
        for act in entry.acts.iter().filter(|act| act.intent.is_act()) {
            let Some(speaker) = Speaker::of(entry, act) else { continue };
            for link in &act.links {
                let mut link = link.clone();
                if !speaker.verified && link.basis == Basis::Explicit {
                    link.basis = Basis::Inferred;
                }
                self.apply_link(entry, act, link, &speaker, &mut changes);
            }
            self.open_by(entry, act, &speaker, &mut changes);
        }
        // The flag is cleared after the acts, so that the person's first turn after an agent went ahead cannot supersede
        // the item.
        if entry.origin == Origin::Person && entry.turn.is_some() {
            self.hear_person(entry, &mut changes);
        }
        changes
    }

    fn hear_person(&mut self, entry: &Entry, changes: &mut Changes) {
        self.index.awaiting_person.retain(|id| {
            let Some(item) = self.items.get_mut(id) else { return false };
            // A local command, such as `/exit`, has no act.
            let is_first_word = !item.written_since && !entry.acts.is_empty() && item.opened.turn != entry.turn;
            item.written_since |= is_first_word;
            changes.touched.extend((std::mem::take(&mut item.unnoticed) || is_first_word).then_some(*id));
            awaits_person(item)
        });
    }

    fn unsettled_and(&self, others: &BTreeSet<ItemId>) -> BTreeSet<ItemId> {
        self.open.iter().chain(&self.superseded).chain(others).copied().collect()
    }

    fn reindex(&mut self, id: ItemId) {
        if let Some(item) = self.items.get(&id) {
            self.index.follow(item);
        }
    }

    /// Where the item is in one of the two indexes, or where it would go.
    fn place_among(&self, index: &[ItemId], item: &Item) -> Result<usize, usize> {
        index.binary_search_by_key(&Some(item.rank), |id| self.items.get(id).map(|item| item.rank))
    }

    /// Gives a new speaker the open items that waited on them before their name or their side was known.
    fn meet(&mut self, entry: &Entry, changes: &mut Changes) {
        let Some(newcomer) = self.parties.meet(entry) else { return };
        self.update_open(changes, |item| {
            let holder = &item.holder;
            let is_theirs = match item.addressed {
                true => holder.name == newcomer.name && holder.side != newcomer.side,
                false => holder.name == UNNAMED_AGENT && entry.origin == Origin::Assistant && item.author != newcomer,
            };
            if is_theirs {
                item.holder = newcomer.clone();
            }
            is_theirs
        });
    }

    /// `update` says whether it changed the item.
    fn update_open(&mut self, changes: &mut Changes, mut update: impl FnMut(&mut Item) -> bool) {
        let changed = self.open.iter().filter(|id| self.items.get_mut(id).is_some_and(&mut update));
        changes.touched.extend(changed);
    }
}

/// Any other link reaches only what a compacted ledger holds, so that compacting never changes a result.
fn reaches_settled(act: &Act, link: &Link) -> bool {
    link.basis == Basis::Manual || link.reason == Reason::AnsweredAgain || act.intent == Intent::Reversal
}
