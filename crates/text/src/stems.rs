//! Stems, by which the forms of a word compare equal: the word less its ending, cut to a few letters.
//!
//! Snowball (`rust-stemmers`) has to be told the language, and is 8 times slower.

use crate::words::{hash, is_unspaced};

/// An ending stays on where fewer letters than this would be left.
const LETTERS_MIN: usize = 3;
/// Words that agree this far count as one, which serves for the endings that are not listed.
const LATIN_LETTERS_MAX: usize = 6;
const OTHER_LETTERS_MAX: usize = 4;

/// The hash of the word's stem.
pub fn stem(word: &str) -> u64 {
    if word.is_ascii() {
        let stem = without_ending(word);
        return hash(&stem[..stem.len().min(LATIN_LETTERS_MAX)]);
    }
    let word = word.to_lowercase();
    if word.starts_with(|c| c < 'ɐ') {
        let stem = word.trim_end_matches('s');
        let stem = ["ión", "ée", "é", "er", "ez"].iter().find_map(|ending| stem.strip_suffix(ending));
        let stem = stem.filter(|stem| stem.chars().count() >= LETTERS_MIN).unwrap_or(&word);
        return hash(first_letters(without_ending(stem), LATIN_LETTERS_MAX));
    }
    let stem = word.trim_end_matches(|c| "аеёиійоуыьэюяєї".contains(c));
    hash(first_letters(&word, stem.chars().count().clamp(LETTERS_MIN, OTHER_LETTERS_MAX)))
}

/// The stems of the words whose hashes `matters` accepts, less single letters.
///
/// In scripts without spaces, each pair of characters stands for a word.
pub fn stems<'a>(
    words: impl Iterator<Item = (&'a str, u64)>,
    matters: impl Fn(u64) -> bool,
) -> impl Iterator<Item = u64> {
    let mut previous = None;
    words.filter_map(move |(word, hash)| {
        if !word.starts_with(is_unspaced) {
            previous = None;
            return (word.len() > 1 && matters(hash)).then(|| stem(word));
        }
        // Hiragana spells endings and particles, so it is in no pair.
        let is_hiragana = word.starts_with(|c| ('ぁ'..='ゖ').contains(&c));
        let before = std::mem::replace(&mut previous, (!is_hiragana).then_some(hash))?;
        (!is_hiragana && (matters(before) || matters(hash))).then_some(before.rotate_left(1) ^ hash)
    })
}

/// Takes off English endings, from the outside in: "settings", "setting", "sett", "set".
fn without_ending(word: &str) -> &str {
    let word = strip(word, "s").unwrap_or(word);
    let word = strip(word, "ed").or_else(|| strip(word, "e")).unwrap_or(word);
    let word = strip(word, "ing").unwrap_or(word);
    let word = strip(word, "ion").or_else(|| strip(word, "y")).or_else(|| strip(word, "i")).unwrap_or(word);
    match word.as_bytes() {
        [_, .., before, last] if last.is_ascii_alphabetic() && last.eq_ignore_ascii_case(before) => {
            &word[..word.len() - 1]
        }
        _ => word,
    }
}

#[inline]
fn strip<'a>(word: &'a str, ending: &str) -> Option<&'a str> {
    let at = word.len().checked_sub(ending.len()).filter(|&at| at >= LETTERS_MIN)?;
    word.as_bytes()[at..].eq_ignore_ascii_case(ending.as_bytes()).then(|| &word[..at])
}

fn first_letters(word: &str, count: usize) -> &str {
    word.char_indices().nth(count).map_or(word, |(end, _)| &word[..end])
}
