//! Lays a language's phrases out as the source of a `Lexicon`. See `src/cues/lexicon.rs` for what the fields mean.

use std::collections::BTreeMap;

use crate::notation::{Phrase, Step, WordSet};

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
}

pub(crate) fn lexicon(phrases: &[Phrase]) -> String {
    let (mut sets, mut steps, mut entries) = (Sets::default(), Vec::new(), BTreeMap::<u64, Entry>::new());
    for Phrase { cue, start, first, rest } in phrases {
        let source =
            format!("Phrase {{ cue: Cue::{cue}, start: Start::{start}, rest: Span({}, {}) }}", steps.len(), rest.len());
        steps.extend(rest.iter().map(|step| sets.step(step)));
        for &word in first {
            let entry = entries.entry(word).or_default();
            if WORD_CLASSES.contains(&cue.as_str()) {
                entry.classes.push(cue)
            } else {
                entry.phrases.push(source.clone())
            }
        }
    }
    let mut slots: Vec<Option<String>> = vec![None; (entries.len() * 2).next_power_of_two()];
    let mut phrases = Vec::new();
    for (word, entry) in entries {
        let classes: String = entry.classes.iter().map(|class| format!("Cue::{class},")).collect();
        let span = format!("Span({}, {})", phrases.len(), entry.phrases.len());
        phrases.extend(entry.phrases);
        let mut at = (word >> 32) as usize % slots.len();
        while slots[at].is_some() {
            at = (at + 1) % slots.len();
        }
        slots[at] = Some(format!("Some(Entry {{ word: {word}, classes: CueSet::of(&[{classes}]), phrases: {span} }})"));
    }
    let slots: Vec<&str> = slots.iter().map(|slot| slot.as_deref().unwrap_or("None")).collect();
    let (slots, phrases, steps, words) = (slots.join(","), phrases.join(","), steps.join(","), sets.words);
    format!("Lexicon {{ slots: &[{slots}], phrases: &[{phrases}], steps: &[{steps}], words: &{words:?} }}")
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
