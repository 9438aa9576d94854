//! One language's phrases, indexed by their first word. The build script fills the tables.

mod places;

use std::hint::select_unpredictable;

use self::places::{place, sieve_bit};
use super::{Cue, CueSet, Hit};
use crate::text::{Start, Word};

include!(concat!(env!("OUT_DIR"), "/lexicons.rs"));

/// The tables refer to each other by index, since the loader would have to patch every pointer at start-up.
pub(super) struct Lexicon {
    /// A perfect hash table: a word has one place in `seeds`, and the seed there gives its only place here.
    slots: &'static [Entry],
    seeds: &'static [u16],
    phrases: &'static [Phrase],
    steps: &'static [Step],
    /// Sets of word hashes, each sorted.
    words: &'static [u64],
}

/// Where a run begins in its table, and its length.
#[derive(Clone, Copy)]
struct Span(u16, u16);

struct Entry {
    word: u64,
    classes: CueSet,
    /// Those that begin with the word.
    phrases: Span,
    /// All their sieves in one.
    sieve: u64,
}

struct Phrase {
    cue: Cue,
    start: Start,
    /// The steps after its first word.
    rest: Span,
    /// The [`sieve_bit`] of each word that may come second. Most phrases fail there.
    sieve: u64,
}

#[derive(Clone, Copy)]
enum Step {
    One(Span),
    Maybe(Span),
    Not(Span),
    Any,
    /// Up to this many words.
    Gap(u8),
    ClauseEnd,
}

impl Span {
    fn of<T>(self, table: &[T]) -> &[T] {
        &table[usize::from(self.0)..][..usize::from(self.1)]
    }
}

impl Lexicon {
    pub(super) fn is(&self, word: u64, class: Cue) -> bool {
        let entry = self.slot(word);
        (entry.word == word) & entry.classes.contains(class)
    }

    /// Finds every cue in one sentence.
    pub(super) fn scan(&self, words: &[Word], hits: &mut Vec<Hit>) {
        // A filler such as "now" passes its place on to the word after it.
        let mut inherited = (0, Start::Sentence);
        for (at, word) in words.iter().enumerate() {
            let entry = self.slot(word.hash);
            let next = words.get(at + 1).map_or(u64::MAX, |next| sieve_bit(next.hash));
            // One branch, seldom taken, costs less than two that go either way.
            if select_unpredictable(entry.word == word.hash, entry.sieve, 0) & next == 0 {
                continue;
            }
            let place = if inherited.0 == at { word.start.max(inherited.1) } else { word.start };
            let may_fit = |phrase: &&Phrase| (phrase.start <= place) & (phrase.sieve & next != 0);
            for phrase in entry.phrases.of(self.phrases).iter().filter(may_fit) {
                let Some(end) = self.follow(phrase.rest.of(self.steps), words, at + 1) else { continue };
                hits.push(Hit { cue: phrase.cue, words: at..end });
                if phrase.cue == Cue::Filler {
                    inherited = (end, place);
                }
            }
        }
    }

    /// The word's entry, if it has one, and any other if not.
    fn slot(&self, word: u64) -> &Entry {
        &self.slots[place(word, self.seeds[place(word, 0, self.seeds.len())], self.slots.len())]
    }

    /// Where the steps end, if they fit the words from `at`. Recurses once for each step, and a phrase has only a few.
    fn follow(&self, steps: &[Step], words: &[Word], at: usize) -> Option<usize> {
        let Some((&step, rest)) = steps.split_first() else { return Some(at) };
        let is_in = |set: Span| words.get(at).is_some_and(|word| set.of(self.words).binary_search(&word.hash).is_ok());
        let go = |allowed: bool, next: usize| if allowed { self.follow(rest, words, next) } else { None };
        match step {
            Step::One(set) => go(is_in(set), at + 1),
            Step::Maybe(set) => go(is_in(set), at + 1).or_else(|| go(true, at)),
            Step::Not(set) => go(!is_in(set), at),
            Step::Any => go(at < words.len(), at + 1),
            Step::Gap(most) => (at..=words.len().min(at + usize::from(most))).find_map(|next| go(true, next)),
            Step::ClauseEnd => go(words.get(at).is_none_or(|word| word.start >= Start::Clause), at),
        }
    }
}
