//! Cuts a line into sentences and words in one pass.
//!
//! `sentencex` is 5 times slower, and spends 1 ms on its first call in each process.

use std::ops::Range;

use crate::punctuation::{is_question_mark, is_stop};
use crate::words::word_at;

/// The hash that stands for inline code, a quotation or an address: none of them is the writer's own phrasing.
pub const LITERAL: u64 = 0;

/// An opening quote with no partner this near is an ordinary character.
const LITERAL_BYTES_MAX: usize = 400;
/// A run of words this long is data. Cutting it keeps the work on one sentence bounded.
const SENTENCE_WORDS_MAX: usize = 200;
/// A sentence takes in at most this much of the stops and closing marks at its end.
const ENDING_BYTES_MAX: usize = 12;
const ABBREVIATIONS: [&str; 9] = ["vs", "cf", "eg", "ie", "approx", "incl", "Dr", "Mr", "Mrs"];

#[derive(Debug, Clone)]
pub struct Sentence {
    pub range: Range<usize>,
    /// The indices of its words. The range is empty where it has only punctuation or emoji.
    pub words: Range<usize>,
    /// It ends with a question mark.
    pub is_question: bool,
}

/// A word, or a whole [`LITERAL`].
#[derive(Debug, Clone)]
pub struct Word {
    pub hash: u64,
    pub range: Range<usize>,
    pub start: Start,
}

/// What a word stands at the start of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Start {
    Anywhere,
    Clause,
    /// A sentence, or what could be one: the words after a dash, a semicolon, or a name and a comma.
    Sentence,
}

/// The sentences of `text[line]`. Each adds its words to `words`. Ranges count from the start of `text`.
pub fn sentences(text: &str, line: Range<usize>, words: &mut Vec<Word>) -> impl Iterator<Item = Sentence> {
    let (text, mut at) = (&text[..line.end], line.start);
    std::iter::from_fn(move || {
        let (start, first) = (text.len() - text[at..].trim_start().len(), words.len());
        if start == text.len() {
            return None;
        }
        let (end, is_question) = scan(text, start, words);
        at = end;
        Some(Sentence { range: start..end, words: first..words.len(), is_question })
    })
}

/// Collects one sentence's words. Returns where it ends, and whether with a question mark.
fn scan(text: &str, mut at: usize, words: &mut Vec<Word>) -> (usize, bool) {
    let first = words.len();
    let mut start = Start::Sentence;
    while let Some(c) = text[at..].chars().next().filter(|_| words.len() - first < SENTENCE_WORDS_MAX) {
        let after = at + c.len_utf8();
        if c == ' ' {
            at = after;
        } else if let Some((end, hash)) = token(text, at, c) {
            words.push(Word { hash, range: at..end, start });
            (at, start) = (end, Start::Anywhere);
            if hash == LITERAL && quotation_ends_sentence(text, end) {
                break;
            }
        } else if let Some(end) = stop(text, at, c) {
            return (end, text[at..end].contains(is_question_mark));
        } else {
            start = start.max(match c {
                '—' | '–' | ';' | '；' | '؛' | '¿' => Start::Sentence,
                '-' if text[after..].starts_with(' ') => Start::Sentence,
                ',' | '、' | '，' | '،' if words.len() - first <= 2 => Start::Sentence,
                ',' | ':' | '(' | ')' | '…' | '→' | '、' | '，' | '：' | '（' | '،' => Start::Clause,
                '.' if text[after..].starts_with('.') => Start::Clause,
                _ => Start::Anywhere,
            });
            at = after;
        }
    }
    (at, false)
}

/// The end and the hash of the word or the literal that starts with `c`.
fn token(text: &str, at: usize, c: char) -> Option<(usize, u64)> {
    if c.is_alphanumeric() {
        let (end, hash) = word_at(text, at);
        if !text[end..].starts_with("://") {
            return Some((end, hash));
        }
        let address = text[at..].split(|c: char| c.is_whitespace() || !c.is_ascii()).next()?;
        return Some((end.max(at + address.trim_end_matches(is_ending).len()), LITERAL));
    }
    let closer = match c {
        '`' => '`',
        '"' if !text[..at].ends_with(char::is_alphanumeric) => '"',
        '“' => '”',
        '「' => '」',
        '«' => '»',
        _ => return None,
    };
    let inside = at + c.len_utf8();
    let length = text[inside..text.floor_char_boundary(inside + LITERAL_BYTES_MAX)].find(closer)?;
    Some((inside + length + closer.len_utf8(), LITERAL))
}

fn quotation_ends_sentence(text: &str, end: usize) -> bool {
    let has_stop = text[..end].strip_suffix(['"', '”']).is_some_and(|quoted| quoted.ends_with(is_stop));
    has_stop && text[end..].strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_uppercase))
}

/// Where the sentence ends, if `c` ends it.
fn stop(text: &str, at: usize, c: char) -> Option<usize> {
    if !is_stop(c) {
        return None;
    }
    let limit = text.floor_char_boundary(at + ENDING_BYTES_MAX);
    let end = limit - text[at..limit].trim_start_matches(is_ending).len();
    let next = text[end..].chars().next();
    let is_spaced = next.is_none_or(|next| next.is_whitespace() || !next.is_ascii());
    let goes_on = text[at..end].ends_with(')') && text[end..].trim_start().starts_with(char::is_lowercase);
    let is_short_form = c == '.' && next.is_some() && is_abbreviation(&text[..at], &text[end..]);
    (!c.is_ascii() || (is_spaced && !goes_on && !is_short_form)).then_some(end)
}

/// Whether the mark may follow a sentence's first stop and still belong to it.
fn is_ending(c: char) -> bool {
    is_stop(c) || matches!(c, '*' | '_' | ')' | '）' | '"' | '”')
}

/// Whether the full stop between the two belongs to the word before it.
fn is_abbreviation(before: &str, after: &str) -> bool {
    let rest = before.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let word = &before[rest.len()..];
    match rest.as_bytes() {
        // "e.g", "i.e" and "z.B", by their shape.
        [first, b'.'] | [.., b' ' | b'(' | b'\n', first, b'.'] => first.is_ascii_alphabetic() && word.len() == 1,
        [] | [.., b' ' | b'(' | b'\n'] => {
            ABBREVIATIONS.contains(&word) || word == "etc" && after.trim_start().starts_with(char::is_lowercase)
        }
        _ => false,
    }
}
