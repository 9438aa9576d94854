//! Cuts a line into sentences and list items.

use std::ops::Range;

use crate::features::Token;
use crate::lexicon::Class;
use crate::words::{is_wide_stop, words};

pub(crate) struct Sentence {
    /// Where it starts, at its list marker if it has one.
    pub(crate) start: usize,
    /// Never empty, and without the marker.
    pub(crate) words: Vec<Range<usize>>,
}

pub(crate) fn split(text: &str, line: Range<usize>) -> Vec<Sentence> {
    let ranges: Vec<_> = words(text, line).collect();
    let words: Vec<_> = ranges.iter().map(|range| &text[range.clone()]).collect();
    let mut sentences = Vec::new();
    let (mut first, mut body) = (0, 0);
    let mut close = |first: usize, body: usize, end: usize| {
        if words[body..end].iter().any(|word| word.chars().any(|c| !c.is_ascii_punctuation() || c == '?')) {
            sentences.push(Sentence { start: ranges[first].start, words: ranges[body..end].to_vec() });
        }
    };
    let mut counted = None;
    for at in 0..words.len() {
        if let Some(number) = list_number(&words, at, at == body, counted) {
            if at > body {
                close(first, body, at);
                first = at;
            }
            (body, counted) = (at + 1, Some(number));
        } else if at == body && at + 1 < words.len() && is_bullet(words[at]) {
            body += 1;
        } else if ends_sentence(words[at], words.get(at + 1).copied()) {
            close(first, body, at + 1);
            (first, body) = (at + 1, at + 1);
        }
    }
    close(first, body, words.len());
    sentences
}

fn is_bullet(word: &str) -> bool {
    matches!(word, "-" | "*" | "•" | "–" | "—") || word.bytes().all(|byte| byte == b'#')
}

/// The value of the list marker at `at`, where the words around it show that it is one.
fn list_number(words: &[&str], at: usize, opens_sentence: bool, counted: Option<u32>) -> Option<u32> {
    let number = marker(words, at)?;
    let is_counted_on = || (at + 2..words.len()).any(|later| marker(words, later) == Some(number + 1));
    let starts_list = || [1, u32::from(b'a')].contains(&number) && is_counted_on();
    (opens_sentence || counted.is_some_and(|last| (last + 1..=last + 2).contains(&number)) || starts_list())
        .then_some(number)
}

/// "2.", "2)", "(b)", "2:", or a bare "2" before a dash, a yes or a no. A marker has words after it.
fn marker(words: &[&str], at: usize) -> Option<u32> {
    let (word, next) = (words[at], *words.get(at + 1)?);
    let label = word.trim_start_matches(['(', '#']).trim_end_matches(['.', ')', ':', '、', '．', '）']);
    let is_closed = !word.ends_with(label);
    match label.as_bytes() {
        [letter @ (b'a'..=b'h' | b'A'..=b'H')] if is_closed => Some(u32::from(letter.to_ascii_lowercase())),
        [b'1'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'] => {
            let is_answered = || next == "-" || matches!(Token::of(next).class, Class::Yes | Class::No);
            // In "yes 1 no 2" the numbers follow their answers.
            let trails = || at > 0 && matches!(Token::of(words[0]).class, Class::Yes | Class::No);
            label.parse().ok().filter(|_| is_closed || is_answered() && !trails())
        }
        _ => None,
    }
}

fn ends_sentence(word: &str, next: Option<&str>) -> bool {
    const ABBREVIATIONS: [&str; 12] = ["e.g", "i.e", "eg", "ie", "vs", "cf", "approx", "incl", "dr", "mr", "mrs", "ms"];
    let is_aside = word.ends_with(')');
    let word = word.trim_end_matches([')', '*', '_', '\'', '」', '）']);
    let next_is_capital = next.is_some_and(|next| next.starts_with(char::is_uppercase));
    if is_aside || word.ends_with(['"', '”']) {
        return next_is_capital && word.trim_end_matches(['"', '”']).ends_with(['.', '?', '!']);
    }
    match word.strip_suffix('.').map(|stem| stem.trim_start_matches('(')) {
        Some("etc" | "" | ".") => next_is_capital,
        // "the trouble with 2. is the cost"
        Some(stem) if stem.parse::<u8>().is_ok() => {
            next_is_capital || next.is_none_or(|next| Token::of(next).class != Class::Auxiliary)
        }
        Some(stem) => !ABBREVIATIONS.iter().any(|short| stem.eq_ignore_ascii_case(short)),
        None if word.ends_with(|c| ('🌀'..='🫿').contains(&c)) => next_is_capital,
        None => word.ends_with(|c| matches!(c, '?' | '!' | ';' | '…') || is_wide_stop(c)),
    }
}
