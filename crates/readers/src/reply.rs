//! Reads an agent's unmarked prose for asks, promises and problems.

mod asks;
mod deadline;
mod options;
mod placement;
mod problems;
mod promises;

use crate::context::Context;
use crate::cues::Cue;
use crate::score::{Subject, Wording};
use crate::text::{Document, Sentence};

/// A promise or a problem that is this likely is kept in the ledger, even if it is not listed.
const NOTED_PROBABILITY: f32 = 0.3;
/// Below these log odds a sentence's words rule it out, wherever it stands.
const CANDIDATE_ODDS: f32 = -4.0;
/// Stands for the odds of a sentence that is not there.
const NO_ODDS: f32 = 3.0 * CANDIDATE_ODDS;
/// The scores tell a sentence's distance from the end only up to this many sentences.
const ENDING_SENTENCES: usize = 4;

/// Between calls, a sentence with none of these only says what the agent is doing.
const NO_NARRATION: &[Cue] =
    &[Cue::Reader, Cue::Request, Cue::Choice, Cue::Promise, Cue::Afterwards, Cue::Unresolved, Cue::Trouble];

/// The log odds that a sentence's own words give it.
#[derive(Clone, Copy)]
struct Odds {
    ask: f32,
    /// The next three assume that it is an ask.
    needed: f32,
    offer: f32,
    errand: f32,
    promise: f32,
    problem: f32,
}

impl Odds {
    const NONE: Self = Self { ask: NO_ODDS, needed: 0.0, offer: 0.0, errand: 0.0, promise: NO_ODDS, problem: NO_ODDS };

    fn of(context: &Context, document: &Document, index: usize) -> Self {
        let sentence = &document.sentences[index];
        let could_narrate = !context.is_last_word() && document.language.is_english() && !sentence.is_question;
        if could_narrate && !sentence.has_any(NO_NARRATION) {
            return Self::NONE;
        }
        let sentences_after = document.sentences.len() - index - 1;
        let mut bag = context.scorer.bag(Wording::Sentence);
        bag.sentence(1, document, sentence);
        bag.fact(2, document.line_of(sentence).kind as u64);
        bag.fact(3, context.is_last_word().into());
        bag.fact(5, sentences_after.min(ENDING_SENTENCES) as u64);
        if let Some(next) = document.lines.get(sentence.line + 1).filter(|_| document.leads_in(sentence)) {
            bag.fact(4, next.kind as u64);
        }
        let [ask, needed, offer, errand, promise, problem] = bag.weigh(subject(sentence));
        Self { ask, needed, offer, errand, promise, problem }
    }
}

/// A reply, with the odds of each of its sentences.
struct Reply<'a> {
    document: &'a Document<'a>,
    odds: Vec<Odds>,
    is_last_word: bool,
}

pub(crate) fn read(context: &mut Context, document: &Document) {
    let odds = (0..document.sentences.len()).map(|index| Odds::of(context, document, index)).collect();
    let reply = Reply { document, odds, is_last_word: context.is_last_word() };
    let asks = asks::find(context, &reply);
    problems::read(context, &reply, &asks);
    promises::read(context, &reply, &asks);
    asks::open(context, &reply, &asks);
}

fn subject(sentence: &Sentence) -> Subject {
    Subject::Words(sentence.range.start, sentence.range.end)
}
