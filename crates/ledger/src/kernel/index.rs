//! Finds some of the open items without going through them all, since there may be thousands.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Item, ItemId};

/// It follows from the open items, and so is not saved.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct OpenIndex {
    /// By their whole, and then by their rank.
    parts: BTreeMap<(ItemId, u32), ItemId>,
    checked_parts: BTreeSet<ItemId>,
    /// Those that the person's next turn may change.
    pub(super) awaiting_person: BTreeSet<ItemId>,
    /// By rank.
    texts: BTreeMap<u32, (ItemId, Trigrams)>,
}

impl OpenIndex {
    /// Call it after every change to an item's state, text, check or flags.
    pub(super) fn follow(&mut self, item: &Item) {
        let is_open = item.is_open();
        let sets = [
            (&mut self.checked_parts, item.parent.is_some() && item.check.is_some()),
            (&mut self.awaiting_person, awaits_person(item)),
        ];
        for (set, belongs) in sets {
            let _ = if is_open && belongs { set.insert(item.id) } else { set.remove(&item.id) };
        }
        let part = item.parent.map(|whole| (whole, item.rank));
        if is_open {
            self.parts.extend(part.map(|part| (part, item.id)));
            self.texts.insert(item.rank, (item.id, Trigrams::of(&item.text)));
        } else {
            part.and_then(|part| self.parts.remove(&part));
            self.texts.remove(&item.rank);
        }
    }

    /// Oldest first.
    pub(super) fn parts_of(&self, whole: ItemId) -> impl Iterator<Item = ItemId> {
        self.parts.range((whole, 0)..=(whole, u32::MAX)).map(|(_, &part)| part)
    }

    pub(super) fn checked_parts(&self) -> impl Iterator<Item = ItemId> {
        self.checked_parts.iter().copied()
    }

    /// All the items whose text has these words, and a few others. Newest first.
    pub(super) fn likely_with(&self, words: &str) -> impl Iterator<Item = ItemId> + use<'_> {
        let wanted = Trigrams::of(words);
        self.texts.values().rev().filter(move |(_, text)| text.covers(&wanted)).map(|&(id, _)| id)
    }
}

pub(super) fn awaits_person(item: &Item) -> bool {
    !item.written_since || item.unnoticed
}

/// A Bloom filter of a text's runs of three bytes.
#[derive(Debug, Clone, PartialEq)]
struct Trigrams([u64; 8]);

impl Trigrams {
    fn of(text: &str) -> Self {
        let mut bits = [0; 8];
        for run in text.as_bytes().windows(3) {
            // Fibonacci hashing, down to the nine bits that number the filter's 512.
            let bit = u32::from_le_bytes([run[0], run[1], run[2], 0]).wrapping_mul(0x9e37_79b9) >> 23;
            bits[bit as usize / 64] |= 1 << (bit % 64);
        }
        Self(bits)
    }

    fn covers(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |missing, (own, wanted)| missing | wanted & !own) == 0
    }
}
