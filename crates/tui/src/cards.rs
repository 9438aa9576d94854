//! The items on show. Nothing moves under the cursor unless the person moves it.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use owed_app::items::ItemView;
use owed_ledger::{ItemId, Side};

/// An item that came under the cursor by itself cannot have been read sooner.
const READING_TIME: Duration = Duration::from_millis(400);

pub(crate) struct Card {
    pub(crate) item: ItemView,
    /// It was settled elsewhere, and keeps its place only while the cursor is on it.
    pub(crate) is_gone: bool,
}

#[derive(Default)]
pub(crate) struct Cards {
    pub(crate) shown: Vec<Card>,
    pub(crate) cursor: usize,
    /// The whole list as the store last had it, in order.
    latest: Vec<ItemView>,
    /// Only items with all these words are shown. They are in lower case.
    words: Vec<String>,
    /// When the card under the cursor last changed, other than by a move of the cursor.
    changed_at: Option<Instant>,
}

impl Cards {
    pub(crate) fn selected(&self) -> Option<&Card> {
        self.shown.get(self.cursor)
    }

    pub(crate) fn was_just_changed(&self, now: Instant) -> bool {
        self.changed_at.is_some_and(|at| now.saturating_duration_since(at) < READING_TIME)
    }

    /// How many items have arrived and are not shown yet.
    pub(crate) fn held_back(&self) -> usize {
        self.unshown().count()
    }

    fn unshown(&self) -> impl Iterator<Item = &ItemView> {
        let shown: HashSet<ItemId> = self.shown.iter().filter(|card| !card.is_gone).map(|card| card.item.id).collect();
        self.wanted().filter(move |item| !shown.contains(&item.id))
    }

    /// Takes the list as it now stands. New items join only if `may_join`, or if there is nothing to disturb.
    pub(crate) fn update(&mut self, latest: Vec<ItemView>, may_join: bool, now: Instant) {
        self.latest = latest;
        let before = self.selected().map(|card| (card.item.id, card.item.version()));
        let by_id: HashMap<ItemId, &ItemView> = self.latest.iter().map(|item| (item.id, item)).collect();
        for card in &mut self.shown {
            card.is_gone = !by_id.contains_key(&card.item.id);
            card.item = by_id.get(&card.item.id).map_or_else(|| card.item.clone(), |&item| item.clone());
        }
        self.drop_gone();
        if may_join || self.shown.is_empty() {
            self.show_all(None);
        }
        // What agents owe comes last, where it moves nothing. Most of it is the work that a yes has just agreed to.
        let owed = self.unshown().filter(|item| item.waits_on == Side::Agent);
        self.shown.extend(owed.map(|item| Card { item: item.clone(), is_gone: false }).collect::<Vec<_>>());
        if self.selected().map(|card| (card.item.id, card.item.version())) != before {
            self.changed_at = Some(now);
        }
    }

    /// Shows every item in its order. The cursor goes to `target`, or else stays with its item.
    pub(crate) fn show_all(&mut self, target: Option<ItemId>) {
        let target = target.or(self.selected().map(|card| card.item.id));
        let wanted = self.wanted().map(|item| Card { item: item.clone(), is_gone: false }).collect();
        let earlier = std::mem::replace(&mut self.shown, wanted);
        if let Some(gone) = earlier.into_iter().find(|card| card.is_gone && Some(card.item.id) == target) {
            self.shown.insert(self.cursor.min(self.shown.len()), gone);
        }
        self.cursor = self.shown.iter().position(|card| Some(card.item.id) == target).unwrap_or(0);
    }

    pub(crate) fn narrow(&mut self, words: &str) {
        self.words = words.to_lowercase().split_whitespace().map(str::to_owned).collect();
        self.shown.clear();
        self.show_all(None);
    }

    pub(crate) fn move_by(&mut self, steps: isize) {
        self.cursor = self.cursor.saturating_add_signed(steps).min(self.shown.len().saturating_sub(1));
        self.changed_at = None;
        self.drop_gone();
    }

    /// Takes out the card under the cursor, which the person has just settled.
    pub(crate) fn remove_selected(&mut self, now: Instant) {
        let id = self.shown.remove(self.cursor).item.id;
        self.latest.retain(|item| item.id != id);
        self.cursor = self.cursor.min(self.shown.len().saturating_sub(1));
        self.changed_at = Some(now);
    }

    fn drop_gone(&mut self) {
        let kept = self.selected().map(|card| card.item.id);
        self.shown.retain(|card| !card.is_gone || Some(card.item.id) == kept);
        self.cursor = self.shown.iter().position(|card| Some(card.item.id) == kept).unwrap_or(0);
    }

    fn wanted(&self) -> impl Iterator<Item = &ItemView> {
        self.latest.iter().filter(|item| {
            let texts = [
                Some(&item.text),
                item.about.as_ref(),
                item.goal.as_ref(),
                item.project.as_ref(),
                item.branch.as_ref(),
            ];
            self.words.iter().all(|word| texts.into_iter().flatten().any(|text| text.to_lowercase().contains(word)))
        })
    }
}
