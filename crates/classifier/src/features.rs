//! Turns words into hashed n-grams. Training and reading share this code.

use std::ops::Range;

use crate::lexicon::Class;
use crate::words::{Spelling, chunks};

/// A fragment shows its intent early, so later words are not weighed.
pub(crate) const WORDS_MAX: usize = 32;

/// Shorter words are mostly grammar, and have no other forms.
const STEMMED_BYTES_MIN: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub(crate) spelling: Spelling,
    pub(crate) class: Class,
    /// A comma, a colon or a dash follows the word.
    pub(crate) pauses: bool,
    hash: u32,
    stem: Option<u32>,
}

impl Token {
    pub(crate) fn of(word: &str) -> Self {
        let spelling = Spelling::of(word);
        let hash = hash(spelling.as_bytes());
        let is_word =
            spelling.as_bytes().len() >= STEMMED_BYTES_MIN && spelling.as_str().starts_with(char::is_alphabetic);
        let stem = is_word.then(|| owed_text::stem(spelling.as_str()) as u32);
        let pauses = word.ends_with([',', '，', '、', ':', '-', '–', '—']);
        Self { spelling, class: Class::of(&spelling), pauses, hash, stem }
    }

    /// The word's class, or the word where it has none.
    fn general(&self) -> u32 {
        if self.class == Class::Other { self.hash } else { self.class as u32 }
    }

    /// Whether it could be left out at the start of a clause.
    pub(crate) fn is_padding(&self) -> bool {
        matches!(self.class, Class::Filler | Class::Joiner) || self.spelling.as_bytes().is_empty()
    }

    /// Whether it is a word of some language, as opposed to a number, code or punctuation.
    pub(crate) fn is_language(&self) -> bool {
        !matches!(self.spelling.as_bytes(), [] | [b'<', ..])
    }

    pub(crate) fn word_feature(&self) -> u32 {
        Template::Word.of(&[self.hash])
    }
}

pub(crate) fn tokens(text: &str, range: Range<usize>) -> Vec<Token> {
    chunks(text, range).into_iter().map(|chunk| Token::of(&text[chunk.range])).collect()
}

#[derive(Clone, Copy)]
enum Template {
    Word,
    Stem,
    Class,
    Pair,
    ClassPair,
    First,
    Lead,
    GeneralLead,
    Shape,
    Last,
    Whole,
    Form,
    Length,
}

impl Template {
    fn of(self, parts: &[u32]) -> u32 {
        parts.iter().fold(mix(self as u32 + 1), |hash, &part| mix(hash.rotate_left(5) ^ part))
    }
}

/// Calls `emit` with each feature's hash and strength.
pub(crate) fn extract(tokens: &[Token], question: bool, mut emit: impl FnMut(u32, f32)) {
    let Some(last) = tokens.last() else { return };
    let tokens = &tokens[..tokens.len().min(WORDS_MAX)];
    let question = u32::from(question);

    // Without the damping, the many words of a long sentence would outvote its opening.
    let each = 1.4 / (tokens.len() as f32 + 1.0).sqrt();
    for token in tokens {
        emit(token.word_feature(), each);
        if let Some(stem) = token.stem {
            emit(Template::Stem.of(&[stem]), each * 0.7);
        }
        if token.class != Class::Other {
            emit(Template::Class.of(&[token.class as u32]), each);
        }
    }
    for pair in tokens.windows(2) {
        emit(Template::Pair.of(&[pair[0].hash, pair[1].hash]), each);
        if pair.iter().any(|token| token.class != Class::Other) {
            emit(Template::ClassPair.of(&[pair[0].general(), pair[1].general()]), each * 0.7);
        }
    }

    let opening = main_clause(tokens);
    let lead = |part: fn(&Token) -> u32| [0, 1, 2].map(|n| tokens.get(opening + n).map_or(u32::MAX, part));
    let (exact, general, shape) = (lead(|token| token.hash), lead(Token::general), lead(|token| token.class as u32));
    for len in 1..=3 {
        emit(Template::Lead.of(&exact[..len]), 0.7);
        emit(Template::GeneralLead.of(&general[..len]), 0.6);
        emit(Template::Shape.of(&shape[..len]), 0.4);
    }
    // These tell a bare "ok" or "2" from the same word in a longer sentence.
    let length = (tokens.len() - opening).ilog2();
    emit(Template::Length.of(&[length, general[0]]), 0.6);
    emit(Template::First.of(&[tokens[0].hash]), 0.6);
    emit(Template::Last.of(&[last.general()]), 0.6);
    emit(Template::Form.of(&[question]), 1.0);
    emit(Template::Form.of(&[question, shape[0]]), 0.6);
    emit(Template::Form.of(&[question, tokens.len().ilog2(), 0]), 0.5);
    if tokens.len() <= 3 {
        emit(tokens.iter().fold(Template::Whole.of(&[question]), |hash, token| mix(hash ^ token.hash)), 1.0);
    }
}

/// Where the main clause starts: after "ok so", and after "if it passes,".
fn main_clause(tokens: &[Token]) -> usize {
    let first_from = |start: usize| (start..tokens.len()).find(|&at| !tokens[at].is_padding());
    let first = first_from(0).unwrap_or(0);
    if !matches!(tokens[first].class, Class::Subordinator | Class::Preposition) {
        return first;
    }
    (first..tokens.len()).find(|&at| tokens[at].pauses).and_then(|at| first_from(at + 1)).unwrap_or(first)
}

/// FNV-1a, mixed so that every bit depends on every byte.
fn hash(bytes: &[u8]) -> u32 {
    mix(bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
}

pub(crate) fn mix(x: u32) -> u32 {
    let x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    let x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}
