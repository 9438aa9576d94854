//! Finds the list items among a line's sentences, as in "1. no 2. yes".

use std::ops::Range;

use crate::features::Token;
use crate::lexicon::Class;
use crate::words::chunks;

pub(crate) struct Sentence {
    /// Where it starts, at its list marker if it has one.
    pub(crate) start: usize,
    /// Never empty, and without the marker.
    pub(crate) words: Vec<Range<usize>>,
}

pub(crate) fn split(text: &str, line: Range<usize>) -> Vec<Sentence> {
    let chunks = chunks(text, line);
    let words: Vec<_> = chunks.iter().map(|chunk| &text[chunk.range.clone()]).collect();
    let mut sentences = Vec::new();
    let (mut first, mut body) = (0, 0);
    let mut close = |first: usize, body: usize, end: usize| {
        if words[body..end].iter().any(|word| word.chars().any(|c| !c.is_ascii_punctuation() || c == '?')) {
            let words = chunks[body..end].iter().map(|chunk| chunk.range.clone()).collect();
            sentences.push(Sentence { start: chunks[first].range.start, words });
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
        } else if ends_thought(words[at], chunks[at].ends_sentence, words.get(at + 1).unwrap_or(&"")) {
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

/// People also stop at a semicolon, an ellipsis or an emoji, and put a full stop after an item's number.
fn ends_thought(word: &str, ends_sentence: bool, next: &str) -> bool {
    let next_is_capital = next.starts_with(char::is_uppercase);
    match word.strip_suffix('.') {
        Some("" | "." | "..") => next_is_capital,
        // "the trouble with 2. is the cost"
        Some(number) if number.parse::<u8>().is_ok() => next_is_capital || Token::of(next).class != Class::Auxiliary,
        _ if word.ends_with(|c| ('🌀'..='🫿').contains(&c)) => next_is_capital,
        _ => ends_sentence || word.ends_with([';', '；', '…']),
    }
}
