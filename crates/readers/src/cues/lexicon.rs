//! One language's phrases, indexed by their first word.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasherDefault, Hasher};

use super::phrase::{Phrase, word_set};
use super::{Cue, CueSet, Hit};
use crate::text::{Start, Word};

#[derive(Default)]
pub(super) struct Lexicon {
    phrases: Vec<(Cue, Phrase)>,
    index: HashMap<u64, Entry, BuildHasherDefault<Prehashed>>,
}

#[derive(Default)]
struct Entry {
    /// The cues that this word is by itself.
    cues: CueSet,
    /// The phrases that begin with it.
    phrases: Vec<usize>,
}

impl Lexicon {
    pub(super) fn compile(source: &str) -> Self {
        let (lexicon, faults) = Self::compile_checked(source);
        debug_assert!(faults.is_empty(), "a language file has faults: {faults:?}");
        lexicon
    }

    /// Also returns what it could not make sense of.
    fn compile_checked(source: &str) -> (Self, Vec<&str>) {
        let (mut lexicon, mut faults) = (Self::default(), Vec::new());
        let (mut sets, mut section) = (BTreeMap::new(), None);
        for line in source.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(name) = line.strip_prefix('[') {
                section = Cue::from_name(name.trim_end_matches(']'));
            } else if let Some((name, members)) = line.split_once(" = ") {
                match word_set(members.split_ascii_whitespace(), &sets) {
                    Some(set) => drop(sets.insert(name, set)),
                    None => faults.push(line),
                }
            } else {
                for phrase in line.split(';') {
                    match section.zip(Phrase::parse(phrase, &sets)) {
                        Some((cue, phrases)) => phrases.into_iter().for_each(|phrase| lexicon.add(cue, phrase)),
                        None => faults.push(phrase),
                    }
                }
            }
        }
        (lexicon, faults)
    }

    fn add(&mut self, cue: Cue, phrase: Phrase) {
        for &word in phrase.first.iter() {
            let entry = self.index.entry(word).or_default();
            if phrase.is_single_word() {
                entry.cues.0 |= 1 << cue as u32;
            }
            if cue != Cue::Common {
                entry.phrases.push(self.phrases.len());
            }
        }
        self.phrases.push((cue, phrase));
    }

    /// Whether the word is this cue by itself.
    pub(super) fn is(&self, word: u64, cue: Cue) -> bool {
        self.index.get(&word).is_some_and(|entry| entry.cues.contains(cue))
    }

    /// Finds every cue in one sentence.
    pub(super) fn scan(&self, words: &[Word], hits: &mut Vec<Hit>) {
        // A filler such as "now" passes its place on to the word after it.
        let mut inherited = (0, Start::Sentence);
        for (at, word) in words.iter().enumerate() {
            let Some(entry) = self.index.get(&word.hash) else { continue };
            let place = if inherited.0 == at { word.start.max(inherited.1) } else { word.start };
            for (cue, phrase) in entry.phrases.iter().map(|&index| &self.phrases[index]) {
                let Some(end) = (phrase.start <= place).then(|| phrase.end(words, at)).flatten() else { continue };
                hits.push(Hit { cue: *cue, words: at..end });
                if *cue == Cue::Filler {
                    inherited = (end, place);
                }
            }
        }
    }
}

/// The keys are hashes already.
#[derive(Default)]
struct Prehashed(u64);

impl Hasher for Prehashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash ^ hash >> 29;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
