//! Cuts a line into sentences and words in one pass.

use std::ops::Range;

use super::words::{LITERAL, word_at};
use super::{Sentence, Start, Word};
use crate::cues::CueSet;

/// An opening quote with no partner this near is an ordinary character.
const LITERAL_BYTES_MAX: usize = 400;
/// A run of words this long is data. Cutting it keeps the work on one sentence bounded.
const SENTENCE_WORDS_MAX: usize = 200;
/// What may follow a sentence's last stop and still belong to it.
const TRAILERS: [char; 12] = ['.', '?', '!', '？', '！', '。', '*', '_', ')', '）', '"', '”'];

pub(super) fn split(text: &str, range: Range<usize>, line: usize, words: &mut Vec<Word>, out: &mut Vec<Sentence>) {
    let text = &text[..range.end];
    let mut start = range.start;
    while start < text.len() {
        let first = words.len();
        let (end, is_question) = scan(text, start, words);
        if words.len() > first {
            let range = end - text[start..end].trim_start().len()..end;
            out.push(Sentence {
                range,
                line,
                is_question,
                cues: CueSet::default(),
                words: first..words.len(),
                hits: 0..0,
            });
        }
        start = end;
    }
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
            return (end, text[at..end].contains(['?', '？']));
        } else {
            start = start.max(match c {
                '—' | '–' | ';' | '；' | '¿' => Start::Sentence,
                '-' if text[after..].starts_with(' ') => Start::Sentence,
                ',' | '、' | '，' if words.len() - first <= 2 => Start::Sentence,
                ',' | ':' | '(' | ')' | '…' | '→' | '、' | '，' | '：' | '（' => Start::Clause,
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
        return Some((end.max(at + address.trim_end_matches(TRAILERS).len()), LITERAL));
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
    let has_stop = text[..end].strip_suffix(['"', '”']).is_some_and(|quoted| quoted.ends_with(['.', '?', '!']));
    has_stop && text[end..].strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_uppercase))
}

/// Where the sentence ends, if `c` ends it.
fn stop(text: &str, at: usize, c: char) -> Option<usize> {
    if !matches!(c, '.' | '?' | '!' | '。' | '？' | '！') {
        return None;
    }
    let rest = text[at..text.floor_char_boundary(at + TRAILERS.len())].trim_start_matches(TRAILERS);
    let end = text.floor_char_boundary(at + TRAILERS.len()) - rest.len();
    let next = text[end..].chars().next();
    let is_spaced = next.is_none_or(|next| next.is_whitespace() || !next.is_ascii());
    let goes_on = text[at..end].ends_with(')') && text[end..].trim_start().starts_with(char::is_lowercase);
    let is_abbreviation = c == '.' && next.is_some() && ends_with_abbreviation(&text[..at]);
    (!c.is_ascii() || (is_spaced && !goes_on && !is_abbreviation)).then_some(end)
}

/// "e.g", "i.e", "z.B" and "vs" by their shape.
fn ends_with_abbreviation(before: &str) -> bool {
    match before.as_bytes() {
        [.., b' ' | b'(', first, b'.', second] => first.is_ascii_alphabetic() && second.is_ascii_alphabetic(),
        bytes => bytes.ends_with(b" vs"),
    }
}
