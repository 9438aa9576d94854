//! Cuts a sentence where its intent turns. The words suggest a cut, and the model decides whether it stands.

use std::ops::Range;

use owed_ledger::Intent;
use owed_text::is_question;

use crate::features::Token;
use crate::lexicon::Class;
use crate::sentences::Sentence;
use crate::weights::EMBEDDED;
use crate::{Distribution, Fragment};

/// A reaction such as "yes please" or "looks good to me" has at most this many words.
const REACTION_WORDS_MAX: usize = 6;

/// How sure the model must be that a few words are a reaction, for that alone to cut the sentence.
const REACTION_PROBABILITY_MIN: f32 = 0.55;

/// Trying a cut classifies the rest of the sentence, so a very long sentence is cut only within this many words.
const CUT_WORDS_MAX: usize = 80;

pub(crate) fn read(text: &str, sentence: &Sentence, fragments: &mut Vec<Fragment>) {
    let tokens = sentence.words.iter().map(|word| Token::of(&text[word.clone()])).collect();
    let clauses = Clauses { text, words: &sentence.words, tokens };
    let len = sentence.words.len();
    let mut push = |clause: Range<usize>, distribution| {
        let start = if clause.start == 0 { sentence.start } else { sentence.words[clause.start].start };
        let words = &text[start..sentence.words[clause.end - 1].end];
        let words = words.trim_end_matches([',', '，', '、', '-', '–', '—', ' ']);
        if !words.is_empty() {
            fragments.push(Fragment { range: start..start + words.len(), distribution });
        }
    };
    let mut start = 0;
    for at in 1..len.min(CUT_WORDS_MAX) {
        if let Some(head) = clauses.cut(start, at) {
            push(start..at, head);
            start = at;
        }
    }
    push(start..len, clauses.weigh(start..len));
}

struct Clauses<'a> {
    text: &'a str,
    words: &'a [Range<usize>],
    tokens: Vec<Token>,
}

/// What in the words suggests a cut.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CutSign {
    /// "but" or the like.
    Contrast,
    /// A comma and the opening of a request or a question.
    Pivot,
    /// A comma or the like alone, which cuts only after a reaction.
    Pause,
}

impl Clauses<'_> {
    /// The distribution of the words from `start` to `at`, if a clause ends there.
    fn cut(&self, start: usize, at: usize) -> Option<Distribution> {
        let sign = self.sign(start, at)?;
        let head = self.weigh(start..at);
        let (intent, probability) = head.best();
        if sign == CutSign::Pause && !(is_reaction(intent) && probability >= REACTION_PROBABILITY_MIN) {
            return None;
        }
        let (next, _) = self.weigh(at..self.words.len()).best();
        // A "but" inside a question or a description qualifies nothing that was agreed to.
        let is_inner = sign == CutSign::Contrast
            && (intent == Intent::Clarify || next == Intent::Qualify && !takes_conditions(intent));
        (next != intent && !is_inner).then_some(head)
    }

    fn sign(&self, start: usize, at: usize) -> Option<CutSign> {
        let (previous, word) = (&self.tokens[at - 1], &self.tokens[at]);
        let paused = previous.pauses;
        if matches!(word.spelling.as_bytes(), b"but" | b"however" | b"except") && at + 1 < self.tokens.len() {
            let excepts = matches!(previous.spelling.as_bytes(), b"all" | b"everything" | b"anything" | b"nothing");
            return (paused || !excepts).then_some(CutSign::Contrast);
        }
        // "ok, why?" and "if it fails, can you retry?" each do one thing.
        let opener = self.tokens[start..at].iter().find(|token| !token.is_padding())?;
        if matches!(opener.class, Class::Subordinator | Class::Preposition) || word.spelling.as_bytes().is_empty() {
            return None;
        }
        let is_answer = |token: &Token| matches!(token.class, Class::Yes | Class::No);
        let is_short = at - start <= REACTION_WORDS_MAX;
        let is_dash = matches!(&self.text[self.words[at - 1].clone()], "-" | "--" | "–" | "—");
        if paused && at - start >= 3 && (self.opens_clause(at) || is_dash && word.class == Class::Subject) {
            Some(CutSign::Pivot)
        } else if paused {
            (is_short && self.tokens[at..].iter().any(|token| !is_courtesy(token))).then_some(CutSign::Pause)
        } else if is_answer(opener) && is_answer(word) && opener.class != word.class {
            Some(CutSign::Pause)
        } else {
            let ends_reaction = !matches!(previous.class, Class::Filler | Class::Joiner | Class::Verb | Class::Subject);
            (is_short && ends_reaction && (self.opens_clause(at) || self.follows_praise(at))).then_some(CutSign::Pause)
        }
    }

    /// Whether a request or a question of its own starts at `at`.
    fn opens_clause(&self, at: usize) -> bool {
        let [word, next, _, ..] = &self.tokens[at..] else { return false };
        match (word.spelling.as_str(), next.spelling.as_str()) {
            ("lets" | "also" | "why" | "whats", _) | ("and", "also" | "can" | "please") => true,
            ("now" | "please" | "next", _) => {
                matches!(next.class, Class::Verb | Class::Modal) || next.spelling.as_str() == "lets"
            }
            ("what" | "how" | "where", _) => matches!(next.class, Class::Auxiliary | Class::Modal | Class::Preposition),
            (_, "you" | "u" | "we") => word.class == Class::Modal,
            _ => false,
        }
    }

    /// Whether an order starts at `at`, right after praise, as in "great push the branch".
    fn follows_praise(&self, at: usize) -> bool {
        let [praise, verb, object, ..] = &self.tokens[at - 1..] else { return false };
        matches!(praise.class, Class::Praise | Class::Thanks)
            && verb.class == Class::Verb
            && matches!(object.class, Class::Determiner | Class::Subject)
    }

    fn weigh(&self, clause: Range<usize>) -> Distribution {
        let words = &self.text[self.words[clause.start].start..self.words[clause.end - 1].end];
        EMBEDDED.weigh(&self.tokens[clause], is_question(words))
    }
}

fn is_reaction(intent: Intent) -> bool {
    use Intent::{Approve, Collect, Continue, Defer, Disagree, Report, ReportProblem, Withdraw};
    matches!(intent, Approve | Collect | Continue | Defer | Disagree | Report | ReportProblem | Withdraw)
}

fn takes_conditions(intent: Intent) -> bool {
    use Intent::{Approve, Collect, Continue, Delegate, Disagree, Extend, Grant};
    matches!(intent, Approve | Collect | Continue | Delegate | Disagree | Extend | Grant)
}

fn is_courtesy(token: &Token) -> bool {
    token.is_padding() || token.class == Class::Thanks || token.spelling.as_bytes() == b"you"
}
