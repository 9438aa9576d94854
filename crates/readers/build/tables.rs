//! Lays a language's phrases out as the source of a `Lexicon`. See `src/cues/lexicon.rs` for what the fields mean.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::notation::{Phrase, Step, WordSet};
use crate::places::{place, sieve_bit};

/// Sections that class single words, and that no sentence is searched for.
const WORD_CLASSES: [&str; 3] = ["Common", "Generic", "OptionWord"];

#[derive(Default)]
struct Sets<'a> {
    words: Vec<u64>,
    placed: BTreeMap<&'a WordSet, usize>,
}

/// The phrases that begin with one word, and the classes that it is in.
#[derive(Default)]
struct Entry<'a> {
    classes: Vec<&'a str>,
    phrases: Vec<String>,
    sieve: u64,
}

pub(crate) fn lexicon(phrases: &[Phrase]) -> String {
    let (mut sets, mut steps, mut entries) = (Sets::default(), Vec::new(), BTreeMap::<u64, Entry>::new());
    for Phrase { cue, start, first, rest } in phrases {
        let (span, sieve) = (format!("Span({}, {})", steps.len(), rest.len()), sieve(rest));
        let source = format!("Phrase {{ cue: Cue::{cue}, start: Start::{start}, rest: {span}, sieve: {sieve} }}");
        steps.extend(rest.iter().map(|step| sets.step(step)));
        for &word in first {
            let entry = entries.entry(word).or_default();
            if WORD_CLASSES.contains(&cue.as_str()) {
                entry.classes.push(cue);
            } else {
                entry.phrases.push(source.clone());
                entry.sieve |= sieve;
            }
        }
    }
    let slot_count = (entries.len() * 5 / 4).next_power_of_two().max(4);
    let seeds = seeds(entries.keys().copied(), slot_count);
    let mut slots = vec![Entry::default().source(0, 0); slot_count];
    let mut phrases = Vec::new();
    for (word, entry) in entries {
        slots[place(word, seeds[place(word, 0, seeds.len())], slot_count)] = entry.source(word, phrases.len());
        phrases.extend(entry.phrases);
    }
    let (slots, phrases, steps, words) = (slots.join(","), phrases.join(","), steps.join(","), sets.words);
    format!(
        "Lexicon {{ slots: &[{slots}], seeds: &{seeds:?}, phrases: &[{phrases}], steps: &[{steps}], words: &{words:?} }}"
    )
}

/// For each bucket of words, the first seed that gives them all free slots. The fullest buckets choose first.
fn seeds(words: impl Iterator<Item = u64>, slot_count: usize) -> Vec<u16> {
    let mut seeds = vec![0; slot_count / 4];
    let mut buckets: Vec<(usize, Vec<u64>)> = (0..seeds.len()).map(|at| (at, Vec::new())).collect();
    words.for_each(|word| buckets[place(word, 0, seeds.len())].1.push(word));
    buckets.sort_by_key(|(_, words)| Reverse(words.len()));
    let mut taken = BTreeSet::new();
    for (at, words) in buckets {
        let places = |seed| words.iter().map(|&word| place(word, seed, slot_count)).collect::<BTreeSet<_>>();
        let fits = |&seed: &u16| places(seed).difference(&taken).count() == words.len();
        seeds[at] = (0..=u16::MAX).find(fits).expect("a fifth of the slots are free, so one of so many seeds fits");
        taken.extend(places(seeds[at]));
    }
    seeds
}

impl Entry<'_> {
    fn source(&self, word: u64, first_phrase: usize) -> String {
        let classes: String = self.classes.iter().map(|class| format!("Cue::{class},")).collect();
        let (span, sieve) = (format!("Span({first_phrase}, {})", self.phrases.len()), self.sieve);
        format!("Entry {{ word: {word}, classes: CueSet::of(&[{classes}]), phrases: {span}, sieve: {sieve} }}")
    }
}

/// The bits of the words with which these steps may begin.
fn sieve(steps: &[Step]) -> u64 {
    let bits = |set: &WordSet| set.iter().fold(0, |bits, &word| bits | sieve_bit(word));
    match steps {
        [Step::One(set), ..] => bits(set),
        [Step::Maybe(set), rest @ ..] => bits(set) | sieve(rest),
        [Step::Not(_), rest @ ..] => sieve(rest),
        _ => u64::MAX,
    }
}

impl<'a> Sets<'a> {
    fn step(&mut self, step: &'a Step) -> String {
        match step {
            Step::One(set) => format!("Step::One({})", self.span(set)),
            Step::Maybe(set) => format!("Step::Maybe({})", self.span(set)),
            Step::Not(set) => format!("Step::Not({})", self.span(set)),
            Step::Any => "Step::Any".to_owned(),
            Step::Gap(most) => format!("Step::Gap({most})"),
            Step::ClauseEnd => "Step::ClauseEnd".to_owned(),
        }
    }

    fn span(&mut self, set: &'a WordSet) -> String {
        let start = *self.placed.entry(set).or_insert_with(|| {
            self.words.extend(set);
            self.words.len() - set.len()
        });
        format!("Span({start}, {})", set.len())
    }
}
