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
    pub(crate) rest: Vec<Matcher>,
}

/// One token of a phrase.
#[derive(Clone)]
pub(crate) enum Matcher {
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
        if let Some(name) = section(line) {
            cue = name;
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

/// The cues that the file has sections for, in order.
pub(crate) fn cues(source: &str) -> Vec<String> {
    source.lines().filter_map(section).collect()
}

/// Gives `OpenQuestion` for the line `[open-question]`.
fn section(line: &str) -> Option<String> {
    Some(line.strip_prefix('[')?.trim_end_matches(']').split('-').map(capitalise).collect())
}

fn capitalise(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// One phrase for each word that it may begin with.
fn phrase(cue: &str, source: &str, sets: &Sets) -> Result<Vec<Phrase>, String> {
    let (mut start, mut matchers) = ("Anywhere", Vec::new());
    for token in source.split_whitespace() {
        let alternatives = || word_set(token.trim_matches(['!', '?']).split('|'), sets);
        match token {
            "^" if matchers.is_empty() => start = "Clause",
            "^^" if matchers.is_empty() => start = "Sentence",
            "_" => matchers.push(Matcher::Any),
            "_?" => matchers.push(Matcher::Gap(1)),
            ".." => matchers.push(Matcher::Gap(GAP_WORDS_MAX)),
            "$" => matchers.push(Matcher::ClauseEnd),
            _ if token.starts_with('!') => matchers.push(Matcher::Not(alternatives()?)),
            _ if token.ends_with('?') => matchers.push(Matcher::Maybe(alternatives()?)),
            _ if token.contains(['|', '@', '`', '^']) => matchers.push(Matcher::One(alternatives()?)),
            _ => matchers.extend(words(token).map(|(_, hash)| Matcher::One([hash].into()))),
        }
    }
    let mut phrases = Vec::new();
    for (at, matcher) in matchers.iter().enumerate() {
        let (Matcher::One(first) | Matcher::Maybe(first)) = matcher else { break };
        phrases.push(Phrase { cue: cue.to_owned(), start, first: first.clone(), rest: matchers[at + 1..].to_vec() });
        if matches!(matcher, Matcher::One(_)) {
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
