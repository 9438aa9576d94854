//! What a text is about, as a set of word stems.

use owed_ledger::Item;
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

    /// The item's words and those of its options.
    pub(crate) fn of_item(item: &Item) -> Self {
        Self::of_all(item.options.iter().map(|option| option.text.as_str()).chain([item.text.as_str()]))
    }

    /// Without words such as "add", unless they are all that it has.
    pub(crate) fn telling(text: &str) -> Self {
        let telling = Self::collect([text], |word| !Language::is_generic(word));
        if telling.is_empty() { Self::of(text) } else { telling }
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

/// Lets through the words that begin as some wanted ones do. Stemming every word that an agent writes would be the
/// greater part of reading it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Sieve([u64; 8]);

impl Sieve {
    pub(crate) fn for_text(text: &str) -> Self {
        let mut sieve = Self::default();
        for (word, _) in words(text).filter(|&(_, hash)| !Language::default().is_common(hash)) {
            let hole = Self::hole(word);
            sieve.0[hole / 64] |= 1 << (hole % 64);
        }
        sieve
    }

    pub(crate) fn of<'a>(sieves: impl Iterator<Item = &'a Self>) -> Self {
        sieves.fold(Self::default(), |all, one| Self(std::array::from_fn(|at| all.0[at] | one.0[at])))
    }

    /// The stems of the words that pass, and so at least the wanted keywords that the texts have.
    pub(crate) fn sift<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Keywords {
        let passes = |hole: usize| self.0[hole / 64] >> (hole % 64) & 1 == 1;
        let passed = texts.into_iter().flat_map(words).filter(|(word, _)| !word.is_ascii() || passes(Self::hole(word)));
        let mut kept: Vec<u64> = stems(passed, |word| !Language::default().is_common(word)).collect();
        kept.sort_unstable();
        Keywords(kept)
    }

    /// All forms of a word share their first two letters.
    fn hole(word: &str) -> usize {
        word.bytes().take(2).fold(0, |hole, byte| hole * 37 + usize::from(byte.to_ascii_lowercase())) % 512
    }
}
