//! One language's phrases, indexed by their first word. The build script fills the tables.

mod hashes;

use std::hint::select_unpredictable;

use owed_text::{Start, Word};
use phf_shared::ptrhash::get_index;

use self::hashes::{filter_bit, seeded};
use super::{Cue, CueSet, Hit};

include!(concat!(env!("OUT_DIR"), "/lexicons.rs"));

/// The tables refer to each other by index, since the loader would have to patch every pointer at start-up.
pub(super) struct Lexicon {
    /// A perfect hash table. `phf` finds a word's slot from the next three fields.
    slots: &'static [Entry],
    seed: u64,
    pilots: &'static [u8],
    remap: &'static [u32],
    phrases: &'static [Phrase],
    matchers: &'static [Matcher],
    /// Sets of word hashes, each sorted.
    words: &'static [u64],
}

/// A slice of one of the tables, as its start and its length.
#[derive(Clone, Copy)]
struct Span(u16, u16);

struct Entry {
    word: u64,
    classes: CueSet,
    /// The phrases that begin with the word.
    phrases: Span,
    /// The union of those phrases' filters.
    filter: u64,
}

struct Phrase {
    cue: Cue,
    start: Start,
    /// The matchers for what follows its first word.
    rest: Span,
    /// Holds the [`filter_bit`] of each word that may come second, since most phrases already fail at that word.
    filter: u64,
}

#[derive(Clone, Copy)]
enum Matcher {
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
    #[inline]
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
            let next = words.get(at + 1).map_or(u64::MAX, |next| filter_bit(next.hash));
            // Both tests feed one branch, which the processor predicts well because few words start a phrase.
            if select_unpredictable(entry.word == word.hash, entry.filter, 0) & next == 0 {
                continue;
            }
            let place = if inherited.0 == at { word.start.max(inherited.1) } else { word.start };
            let may_fit = |phrase: &&Phrase| (phrase.start <= place) & (phrase.filter & next != 0);
            for phrase in entry.phrases.of(self.phrases).iter().filter(may_fit) {
                let Some(end) = self.follow(phrase.rest.of(self.matchers), words, at + 1) else { continue };
                hits.push(Hit { cue: phrase.cue, words: at..end });
                if phrase.cue == Cue::Filler {
                    inherited = (end, place);
                }
            }
        }
    }

    /// The word's entry. An unknown word gets another word's entry, so callers compare `word`.
    #[inline]
    fn slot(&self, word: u64) -> &Entry {
        &self.slots[get_index(self.seed, seeded(word, self.seed), self.pilots, self.remap, self.slots.len()) as usize]
    }

    /// Where the match ends, if the matchers fit the words from `at`. The recursion is as deep as a phrase is long.
    fn follow(&self, matchers: &[Matcher], words: &[Word], at: usize) -> Option<usize> {
        let Some((&matcher, rest)) = matchers.split_first() else { return Some(at) };
        let is_in = |set: Span| words.get(at).is_some_and(|word| set.of(self.words).binary_search(&word.hash).is_ok());
        let go_on_if = |allowed: bool, next: usize| if allowed { self.follow(rest, words, next) } else { None };
        match matcher {
            Matcher::One(set) => go_on_if(is_in(set), at + 1),
            Matcher::Maybe(set) => go_on_if(is_in(set), at + 1).or_else(|| go_on_if(true, at)),
            Matcher::Not(set) => go_on_if(!is_in(set), at),
            Matcher::Any => go_on_if(at < words.len(), at + 1),
            Matcher::Gap(most) => (at..=words.len().min(at + usize::from(most))).find_map(|next| go_on_if(true, next)),
            Matcher::ClauseEnd => go_on_if(words.get(at).is_none_or(|word| word.start >= Start::Clause), at),
        }
    }
}
