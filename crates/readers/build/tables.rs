//! Lays a language's phrases out as the source of a `Lexicon`. See `src/cues/lexicon.rs` for what the fields mean.

use std::collections::BTreeMap;

use phf_generator::ptrhash::{HashState, generate_hash_with_hash_fn};

use crate::hashes::{filter_bit, seeded};
use crate::notation::{Matcher, Phrase, WordSet};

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
    filter: u64,
}

pub(crate) fn lexicon(phrases: &[Phrase]) -> String {
    let (mut sets, mut matchers, mut entries) = (Sets::default(), Vec::new(), BTreeMap::<u64, Entry>::new());
    for Phrase { cue, start, first, rest } in phrases {
        let (span, filter) = (format!("Span({}, {})", matchers.len(), rest.len()), filter(rest));
        let source = format!("Phrase {{ cue: Cue::{cue}, start: Start::{start}, rest: {span}, filter: {filter} }}");
        matchers.extend(rest.iter().map(|matcher| sets.matcher(matcher)));
        for &word in first {
            let entry = entries.entry(word).or_default();
            if WORD_CLASSES.contains(&cue.as_str()) {
                entry.classes.push(cue);
            } else {
                entry.phrases.push(source.clone());
                entry.filter |= filter;
            }
        }
    }
    let first_words: Vec<u64> = entries.keys().copied().collect();
    let HashState { seed, pilots, remap, map } =
        generate_hash_with_hash_fn(&first_words, |&word, &seed| seeded(word, seed));
    let (mut slots, mut phrases) = (Vec::new(), Vec::new());
    for word in map.into_iter().map(|index| first_words[index]) {
        slots.push(entries[&word].source(word, phrases.len()));
        phrases.extend_from_slice(&entries[&word].phrases);
    }
    let (slots, phrases, matchers, words) = (slots.join(","), phrases.join(","), matchers.join(","), sets.words);
    format!(
        "Lexicon {{ slots: &[{slots}], seed: {seed}, pilots: &{pilots:?}, remap: &{remap:?}, \
         phrases: &[{phrases}], matchers: &[{matchers}], words: &{words:?} }}"
    )
}

impl Entry<'_> {
    fn source(&self, word: u64, first_phrase: usize) -> String {
        let classes: String = self.classes.iter().map(|class| format!("Cue::{class},")).collect();
        let (span, filter) = (format!("Span({first_phrase}, {})", self.phrases.len()), self.filter);
        format!("Entry {{ word: {word}, classes: CueSet::of(&[{classes}]), phrases: {span}, filter: {filter} }}")
    }
}

/// The bits of the words with which these matchers may begin.
fn filter(matchers: &[Matcher]) -> u64 {
    let bits = |set: &WordSet| set.iter().fold(0, |bits, &word| bits | filter_bit(word));
    match matchers {
        [Matcher::One(set), ..] => bits(set),
        [Matcher::Maybe(set), rest @ ..] => bits(set) | filter(rest),
        [Matcher::Not(_), rest @ ..] => filter(rest),
        _ => u64::MAX,
    }
}

impl<'a> Sets<'a> {
    fn matcher(&mut self, matcher: &'a Matcher) -> String {
        match matcher {
            Matcher::One(set) => format!("Matcher::One({})", self.span(set)),
            Matcher::Maybe(set) => format!("Matcher::Maybe({})", self.span(set)),
            Matcher::Not(set) => format!("Matcher::Not({})", self.span(set)),
            Matcher::Any => "Matcher::Any".to_owned(),
            Matcher::Gap(most) => format!("Matcher::Gap({most})"),
            Matcher::ClauseEnd => "Matcher::ClauseEnd".to_owned(),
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
