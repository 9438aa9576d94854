//! What a text is about, as a set of word stems.

use owed_ledger::{Choice, Item};
use owed_text::{stems, words};

use crate::cues::Language;

/// Sorted hashes of the stems.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Keywords(Vec<u64>);

impl Keywords {
    pub(crate) fn of(text: &str) -> Self {
        Self::of_all([text])
    }

    pub(crate) fn of_all<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self::collect(texts, |_| true)
    }

    pub(crate) fn of_item(item: &Item) -> Self {
        Self::with_options(&item.text, &item.options)
    }

    pub(crate) fn with_options(text: &str, options: &[Choice]) -> Self {
        Self::of_all(options.iter().map(|option| option.text.as_str()).chain([text]))
    }

    /// The keywords without generic ones such as "add", unless the text has no others.
    pub(crate) fn specific(text: &str) -> Self {
        let specific = Self::collect([text], |word| !Language::is_generic(word));
        if specific.is_empty() { Self::of(text) } else { specific }
    }

    fn collect<'a>(texts: impl IntoIterator<Item = &'a str>, keep: impl Fn(u64) -> bool) -> Self {
        let mut all = Vec::new();
        for text in texts {
            all.reserve(text.len() / 5);
            all.extend(words(text));
        }
        if all.is_empty() {
            return Self(Vec::new());
        }
        let language = Language::of(all.iter().map(|(_, hash)| *hash), Language::default());
        let mut kept = Vec::with_capacity(all.len());
        kept.extend(stems(all.into_iter(), |word| keep(word) && !language.is_common(word)));
        kept.sort_unstable();
        kept.dedup();
        Self(kept)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn shared(&self, other: &Self) -> usize {
        self.0.iter().filter(|stem| other.0.binary_search(stem).is_ok()).count()
    }

    /// A bit for each of the first keywords that `other` has too.
    pub(crate) fn bits_among(&self, other: &Self) -> u32 {
        let shared = self.0.iter().zip(0..u32::BITS).filter(|(stem, _)| other.0.binary_search(stem).is_ok());
        shared.fold(0, |bits, (_, bit)| bits | 1 << bit)
    }

    /// Whether any of them occurs in `text`.
    pub(crate) fn occur_in(&self, text: &str) -> bool {
        stems(words(text), |_| true).any(|stem| self.0.contains(&stem))
    }

    /// Whether the two have at least half of the shorter in common, and more than one word if it has more.
    pub(crate) fn resemble(&self, other: &Self) -> bool {
        let (shared, shorter) = (self.shared(other), self.len().min(other.len()));
        shared * 2 >= shorter && shared >= shorter.clamp(1, 2)
    }
}

/// Passes the words that begin with the same letters as a wanted word. Only those are stemmed, because stemming all
/// that an agent writes would take most of the time of reading it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct PrefixFilter([u64; 8]);

impl PrefixFilter {
    pub(crate) fn for_text(text: &str) -> Self {
        let mut filter = Self::default();
        for (word, _) in words(text).filter(|&(_, hash)| !Language::default().is_common(hash)) {
            let bit = Self::bit(word);
            filter.0[bit / 64] |= 1 << (bit % 64);
        }
        filter
    }

    pub(crate) fn union<'a>(filters: impl Iterator<Item = &'a Self>) -> Self {
        filters.fold(Self::default(), |all, one| Self(std::array::from_fn(|at| all.0[at] | one.0[at])))
    }

    /// The stems of the words that pass. They include every wanted keyword that the texts have.
    pub(crate) fn stems_in<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Keywords {
        let passes = |bit: usize| self.0[bit / 64] >> (bit % 64) & 1 == 1;
        let passed = texts.into_iter().flat_map(words).filter(|(word, _)| !word.is_ascii() || passes(Self::bit(word)));
        let mut kept: Vec<u64> = stems(passed, |word| !Language::default().is_common(word)).collect();
        kept.sort_unstable();
        Keywords(kept)
    }

    /// The word's bit in the filter. It depends on the first two letters, which all forms of a word share.
    fn bit(word: &str) -> usize {
        word.bytes().take(2).fold(0, |bit, byte| bit * 37 + usize::from(byte.to_ascii_lowercase())) % 512
    }
}
