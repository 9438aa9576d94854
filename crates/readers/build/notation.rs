//! Reads a language file. `languages/README.md` gives the notation.

use std::collections::{BTreeMap, BTreeSet};

use owed_text::{LITERAL, hash, words};

/// How many words `..` may skip.
const GAP_WORDS_MAX: usize = 8;

pub(crate) type WordSet = BTreeSet<u64>;
type Sets<'a> = BTreeMap<&'a str, WordSet>;

/// `cue` and `start` name variants of the crate's `Cue` and `Start`.
pub(crate) struct Phrase {
    pub(crate) cue: String,
    pub(crate) start: &'static str,
    pub(crate) first: WordSet,
    pub(crate) rest: Vec<Step>,
}

#[derive(Clone)]
pub(crate) enum Step {
    One(WordSet),
    Maybe(WordSet),
    Not(WordSet),
    Any,
    Gap(usize),
    ClauseEnd,
}

/// A fault begins with its line's number.
pub(crate) fn parse(source: &str) -> Result<Vec<Phrase>, String> {
    let (mut phrases, mut sets, mut cue) = (Vec::new(), Sets::new(), String::new());
    for (line, number) in source.lines().zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
        let located = |fault: String| format!("{number}: {fault}");
        if let Some(name) = line.strip_prefix('[') {
            cue = name.trim_end_matches(']').split('-').map(capitalise).collect();
        } else if let Some((name, members)) = line.split_once(" = ") {
            sets.insert(name, word_set(members.split_whitespace(), &sets).map_err(located)?);
        } else {
            for source in line.split(';') {
                phrases.extend(phrase(&cue, source, &sets).map_err(located)?);
            }
        }
    }
    Ok(phrases)
}

fn capitalise(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// One phrase for each word that it may begin with.
fn phrase(cue: &str, source: &str, sets: &Sets) -> Result<Vec<Phrase>, String> {
    let (mut start, mut steps) = ("Anywhere", Vec::new());
    for token in source.split_whitespace() {
        let alternatives = || word_set(token.trim_matches(['!', '?']).split('|'), sets);
        match token {
            "^" if steps.is_empty() => start = "Clause",
            "^^" if steps.is_empty() => start = "Sentence",
            "_" => steps.push(Step::Any),
            "_?" => steps.push(Step::Gap(1)),
            ".." => steps.push(Step::Gap(GAP_WORDS_MAX)),
            "$" => steps.push(Step::ClauseEnd),
            _ if token.starts_with('!') => steps.push(Step::Not(alternatives()?)),
            _ if token.ends_with('?') => steps.push(Step::Maybe(alternatives()?)),
            _ if token.contains(['|', '@', '`', '^']) => steps.push(Step::One(alternatives()?)),
            _ => steps.extend(words(token).map(|(_, hash)| Step::One([hash].into()))),
        }
    }
    let mut phrases = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        let (Step::One(first) | Step::Maybe(first)) = step else { break };
        phrases.push(Phrase { cue: cue.to_owned(), start, first: first.clone(), rest: steps[at + 1..].to_vec() });
        if matches!(step, Step::One(_)) {
            return Ok(phrases);
        }
    }
    Err(format!("`{}` does not begin with a word", source.trim()))
}

fn word_set<'a>(names: impl Iterator<Item = &'a str>, sets: &Sets) -> Result<WordSet, String> {
    let mut set = WordSet::new();
    for name in names {
        match name {
            "`" => set.extend([LITERAL]),
            _ if name.starts_with('@') => set.extend(sets.get(name).ok_or(format!("there is no set `{name}`"))?),
            _ if words(name).next().is_some_and(|(word, _)| word == name) => set.extend([hash(name)]),
            _ => return Err(format!("`{name}` is not one word")),
        }
    }
    Ok(set)
}
