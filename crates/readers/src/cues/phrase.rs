//! One phrase of a language file. `languages/README.md` gives the notation.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::text::{Start, Word, hash, words};

/// How many words `..` may skip.
const GAP_WORDS_MAX: usize = 8;

/// Sorted word hashes.
pub(super) type WordSet = Arc<[u64]>;

pub(super) struct Phrase {
    pub(super) start: Start,
    pub(super) first: WordSet,
    rest: Vec<Step>,
}

#[derive(Clone)]
enum Step {
    One(WordSet),
    Maybe(WordSet),
    Not(WordSet),
    Any,
    /// Up to this many words.
    Gap(usize),
    ClauseEnd,
}

impl Phrase {
    /// One phrase for each word that it may begin with. `None` where that is no word, or a set does not exist.
    pub(super) fn parse(source: &str, sets: &BTreeMap<&str, WordSet>) -> Option<Vec<Self>> {
        let mut start = Start::Anywhere;
        let mut steps = Vec::new();
        for token in source.split_ascii_whitespace() {
            match token {
                "^" => start = Start::Clause,
                "^^" => start = Start::Sentence,
                "_" => steps.push(Step::Any),
                "_?" => steps.push(Step::Gap(1)),
                ".." => steps.push(Step::Gap(GAP_WORDS_MAX)),
                "$" => steps.push(Step::ClauseEnd),
                _ if token.starts_with('!') => steps.push(Step::Not(word_set(token[1..].split('|'), sets)?)),
                _ if token.ends_with('?') => {
                    steps.push(Step::Maybe(word_set(token.trim_end_matches('?').split('|'), sets)?));
                }
                _ if token.contains(['|', '@', '`']) => steps.push(Step::One(word_set(token.split('|'), sets)?)),
                _ => steps.extend(words(token).map(|(_, hash)| Step::One(Arc::new([hash])))),
            }
        }
        let mut phrases = Vec::new();
        while let (Step::Maybe(first), rest) = steps.split_first()? {
            phrases.push(Self { start, first: first.clone(), rest: rest.to_vec() });
            steps.remove(0);
        }
        let Step::One(first) = steps.remove(0) else { return None };
        phrases.push(Self { start, first, rest: steps });
        Some(phrases)
    }

    pub(super) fn is_single_word(&self) -> bool {
        self.rest.is_empty() && self.start == Start::Anywhere
    }

    /// Where the phrase ends, given that `words[at]` is its first word.
    pub(super) fn end(&self, words: &[Word], at: usize) -> Option<usize> {
        follow(&self.rest, words, at + 1)
    }
}

/// `None` for an unknown set, or an alternative that is not one word.
pub(super) fn word_set<'a>(names: impl Iterator<Item = &'a str>, sets: &BTreeMap<&str, WordSet>) -> Option<WordSet> {
    let mut hashes = Vec::new();
    for name in names {
        match name {
            "`" => hashes.push(Word::LITERAL),
            _ if name.starts_with('@') => hashes.extend_from_slice(sets.get(name)?),
            _ => hashes.push(words(name).next().filter(|(word, _)| *word == name).map(|_| hash(name))?),
        }
    }
    hashes.sort_unstable();
    Some(hashes.into())
}

/// Recurses once for each step, and a phrase has only a few.
fn follow(steps: &[Step], words: &[Word], at: usize) -> Option<usize> {
    let Some((step, rest)) = steps.split_first() else { return Some(at) };
    let is_in = |set: &WordSet| words.get(at).is_some_and(|word| set.binary_search(&word.hash).is_ok());
    let go = |allowed: bool, next: usize| if allowed { follow(rest, words, next) } else { None };
    match step {
        Step::One(set) => go(is_in(set), at + 1),
        Step::Maybe(set) => go(is_in(set), at + 1).or_else(|| go(true, at)),
        Step::Not(set) => go(!is_in(set), at),
        Step::Any => go(at < words.len(), at + 1),
        Step::Gap(most) => (at..=words.len().min(at + most)).find_map(|next| go(true, next)),
        Step::ClauseEnd => go(words.get(at).is_none_or(|word| word.start >= Start::Clause), at),
    }
}
