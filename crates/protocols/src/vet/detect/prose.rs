//! What the agent and its summaries state, sentence by sentence.

use std::collections::BTreeSet;

use owed_ledger::{Event, Origin, Turn};
use owed_text::{hash, is_question, lines, stems};

use crate::vet::page::is_copy;
use crate::vet::words::{is_one_of, tokens};

/// A longer run of text is pasted output, not a statement.
const STATEMENT_BYTES_MAX: usize = 400;

const COMMON: &str = "about after also and are been before but can could did does for from had has have her his into \
    its just let like more need not now only our out over said should some than that the their them then there these \
    they this those too use user using very want wanted was were what when which will with would you your";

/// Each of these makes a sentence a plan, a condition or an instruction.
const UNREAL: &str = "if whether once until unless should would could might will ll ensure let make need needs must \
    want expect going then next try please";

pub(super) struct Statement<'a> {
    pub(super) position: usize,
    pub(super) text: &'a str,
    /// Its words in lower case, each with a space on both sides. Quotations are left out.
    spaced: String,
}

impl<'a> Statement<'a> {
    pub(super) fn new(position: usize, text: &'a str) -> Self {
        let own = text.split(['"', '“', '”']).step_by(2).flat_map(tokens);
        Self { position, text, spaced: own.fold(" ".to_owned(), |spaced, word| spaced + &word + " ") }
    }

    /// For text whose place in the conversation does not matter, such as the action.
    pub(super) fn unplaced(text: &'a str) -> Self {
        Self::new(0, text)
    }

    pub(super) fn words(&self) -> Vec<&str> {
        self.spaced.split_whitespace().collect()
    }

    /// Whether it has any of the phrases, which are separated by `|`.
    pub(super) fn has(&self, phrases: &str) -> bool {
        let is_whole = |(at, phrase): (usize, &str)| {
            self.spaced[..at].ends_with(' ') && self.spaced[at + phrase.len()..].starts_with(' ')
        };
        phrases.split('|').any(|phrase| self.spaced.match_indices(phrase.trim()).any(is_whole))
    }

    pub(super) fn is_asserted(&self) -> bool {
        !is_question(self.text) && !self.words().iter().any(|word| is_one_of(word, UNREAL))
    }
}

pub(super) fn statements(turns: &[Turn]) -> Vec<Statement<'_>> {
    let speaks = |turn: &Turn| turn.origin == Origin::Assistant || turn.events.contains(&Event::Compacted);
    let turns = turns.iter().enumerate().filter(|(_, turn)| speaks(turn) && !is_copy(turn));
    turns.flat_map(|(position, turn)| sentences(&turn.text).map(move |text| Statement::new(position, text))).collect()
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let lines = lines(text, |_| None).into_iter();
    let own = lines.filter(|line| line.kind.is_prose() && !text[line.range.clone()].starts_with("[ ]"));
    let sentences = own.flat_map(|line| owed_text::sentences(text, line.range, &mut Vec::new()).collect::<Vec<_>>());
    sentences.map(|sentence| &text[sentence.range]).filter(|sentence| sentence.len() <= STATEMENT_BYTES_MAX)
}

/// The stems of the words that say what a text is about.
pub(super) fn keywords(text: &str) -> BTreeSet<u64> {
    let telling: Vec<_> = tokens(text).filter(|word| word.len() > 2 && !is_one_of(word, COMMON)).collect();
    stems(telling.iter().map(|word| (word.as_str(), hash(word))), |_| true).collect()
}
