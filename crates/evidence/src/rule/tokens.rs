//! Sentences as runs of words, in which a path, a flag or a piece of code stays whole.

use owed_text::{lines, sentences, stem};

use crate::phrases::is_one_of;

/// The verbs whose other forms matter, as in "no commits" or "before pushing".
const VERBS: &str = "push|commit|force|amend|rebase|merge|skip|bypass|disable|use|run|touch|edit|modify|change|ask";
/// A longer text is read only at its start and its end.
const END_BYTES_MAX: usize = 4 << 10;

#[derive(Debug, Clone)]
pub(super) struct Token<'a> {
    /// Without the punctuation around it.
    pub(super) raw: &'a str,
    /// In lower case.
    pub(super) word: String,
    /// The same, or the plain form of a verb that matters.
    pub(super) lemma: String,
    pub(super) is_code: bool,
    /// The punctuation that follows it.
    pub(super) pause: Pause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pause {
    None,
    Comma,
    Stop,
}

pub(super) struct Sentence<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) is_question: bool,
}

/// The writer's own sentences, without what they pasted or quoted.
pub(super) fn read(text: &str) -> Vec<Sentence<'_>> {
    let is_read = |start: usize| start < END_BYTES_MAX || text.len() - start < END_BYTES_MAX;
    let (mut words, mut found) = (Vec::new(), Vec::new());
    for line in lines(text, |_| None).into_iter().filter(|line| line.kind.is_prose() && is_read(line.range.start)) {
        found.extend(sentences(text, line.range, &mut words).filter(|it| is_read(it.range.start)).map(|sentence| {
            let text = &text[sentence.range];
            Sentence { text, tokens: tokens(text), is_question: sentence.is_question }
        }));
    }
    found
}

fn tokens(sentence: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    for (stretch, is_code) in sentence.split('`').zip([false, true].into_iter().cycle()) {
        if is_code {
            tokens.push(Token::new(stretch.trim(), true));
            continue;
        }
        for piece in stretch.split_inclusive([' ', '\n', '\t', '—', ',', ';']) {
            let opened = piece.trim().trim_start_matches(['"', '\'', '“', '‘', '(', '[']).trim_start_matches("**");
            let raw = opened.trim_end_matches(|c| ".,;:!?…—\"'”’)".contains(c)).trim_end_matches("**");
            let is_word = raw.contains(char::is_alphanumeric) || matches!(raw, "&" | "/");
            if piece.starts_with('(') {
                end_with(&mut tokens, Pause::Stop);
            }
            if is_word {
                tokens.extend(parts(raw).into_iter().map(|part| Token::new(part, false)));
            }
            let ending = if is_word { &opened[raw.len()..] } else { opened };
            if ending.contains(|c| ".;:!?…—–-)".contains(c)) {
                end_with(&mut tokens, Pause::Stop);
            } else if ending.contains(',') {
                end_with(&mut tokens, Pause::Comma);
            }
        }
    }
    tokens
}

fn end_with(tokens: &mut [Token], pause: Pause) {
    if let Some(last) = tokens.last_mut() {
        last.pause = last.pause.max(pause);
    }
}

/// Cuts "force-push" and "commit/push", and no path.
fn parts(raw: &str) -> Vec<&str> {
    match (raw, raw.split_once('/'), raw.split_once('-')) {
        ("&", ..) => vec!["and"],
        ("/", ..) => vec!["or"],
        (_, Some((one, other)), _) if verb(one).and(verb(other)).is_some() => vec![one, "or", other],
        (.., Some((one, other))) if verb(other).is_some() && ["force", "auto"].contains(&&*one.to_lowercase()) => {
            vec![one, other]
        }
        _ => vec![raw],
    }
}

fn verb(word: &str) -> Option<&'static str> {
    let is_form_of = |verb: &&str| {
        word.get(..2).is_some_and(|start| start.eq_ignore_ascii_case(&verb[..2]))
            && word.len() <= verb.len() + "ting".len()
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && (stem(verb) == stem(word) || word.eq_ignore_ascii_case("using"))
    };
    VERBS.split('|').find(is_form_of)
}

impl<'a> Token<'a> {
    fn new(raw: &'a str, is_code: bool) -> Self {
        let word = raw.to_lowercase().replace('’', "'");
        let lemma = verb(&word).map_or_else(|| word.clone(), str::to_owned);
        Self { raw, word, lemma, is_code, pause: Pause::None }
    }

    pub(super) fn is_any(&self, lemmas: &str) -> bool {
        is_one_of(&self.lemma, lemmas)
    }

    pub(super) fn is_negation(&self) -> bool {
        self.word.ends_with("n't") || self.is_any("not|never|no|dont|cannot|avoid|stop")
    }
}

pub(super) fn lemmas<'t>(tokens: &'t [Token]) -> Vec<&'t str> {
    tokens.iter().map(|token| token.lemma.as_str()).collect()
}
