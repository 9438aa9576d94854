//! What a text is about, as a set of word stems.

use owed_ledger::Item;
use serde::{Deserialize, Serialize};

use super::words::{hash, is_unspaced, words};
use crate::cues::Language;

/// Words that agree this far count as one.
const STEM_BYTES_MAX: usize = 6;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Keywords(Vec<u32>);

impl Keywords {
    pub(crate) fn of(text: &str) -> Self {
        Self::of_all([text])
    }

    /// The item's words and those of its options.
    pub(crate) fn of_item(item: &Item) -> Self {
        Self::of_all(item.options.iter().map(|option| option.text.as_str()).chain([item.text.as_str()]))
    }

    pub(crate) fn of_all<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut stems: Vec<u32> = texts.into_iter().flat_map(stems).collect();
        stems.sort_unstable();
        stems.dedup();
        Self(stems)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn shared(&self, other: &Self) -> usize {
        self.0.iter().filter(|stem| other.0.binary_search(stem).is_ok()).count()
    }

    /// Whether any of them occurs in `text`.
    pub(crate) fn occur_in(&self, text: &str) -> bool {
        stems(text).any(|stem| self.0.binary_search(&stem).is_ok())
    }

    /// Whether the two have at least half of the shorter in common, and more than one word if it has more.
    pub(crate) fn resemble(&self, other: &Self) -> bool {
        let (shared, shorter) = (self.shared(other), self.len().min(other.len()));
        shared * 2 >= shorter && shared >= shorter.clamp(1, 2)
    }
}

/// The stems of the words that say something. In scripts without spaces, each pair of characters stands for a word.
fn stems(text: &str) -> impl Iterator<Item = u32> {
    let words: Vec<(&str, u64)> = words(text).collect();
    let language = Language::of(words.iter().map(|(_, hash)| *hash), Language::default());
    let mut previous = None;
    let stems = words.into_iter().filter_map(move |(word, hash)| {
        if word.starts_with(is_unspaced) {
            // Hiragana spells endings and particles.
            let is_hiragana = word.starts_with(|c| ('ぁ'..='ゖ').contains(&c));
            let before = std::mem::replace(&mut previous, Some(hash).filter(|_| !is_hiragana))?;
            let is_common = language.is_common(before) && language.is_common(hash);
            return Some(before.rotate_left(1) ^ previous?).filter(|_| !is_common);
        }
        previous = None;
        (word.len() > 1 && !language.is_common(hash)).then(|| stem(word))
    });
    stems.map(|hash| (hash ^ hash >> 32) as u32)
}

fn stem(word: &str) -> u64 {
    let strip = |ending: &&str| word.strip_suffix(ending).filter(|stem| stem.len() >= 3);
    let stem = ["ing", "ed", "es", "e", "s"].iter().find_map(strip).unwrap_or(word);
    let stem = match stem.as_bytes() {
        [.., before, last] if before == last && last.is_ascii_alphabetic() => &stem[..stem.len() - 1],
        _ => stem,
    };
    hash(&stem[..stem.floor_char_boundary(STEM_BYTES_MAX)])
}
