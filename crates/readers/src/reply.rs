//! Reads an agent's unmarked prose for asks, promises and problems.

mod asks;
mod deadline;
mod options;
mod placement;
mod problems;
mod promises;

use crate::cues::Cue;
use crate::scene::Scene;
use crate::score::{Subject, Wording};
use crate::text::{Document, Sentence};

/// A promise or a problem that is this likely is kept in the ledger, even if it is not listed.
const NOTED_PROBABILITY: f32 = 0.3;
/// Below these log odds a sentence's words rule it out, wherever it stands.
const CANDIDATE_ODDS: f32 = -4.0;
/// Stands for the odds of a sentence that is not there.
const NO_ODDS: f32 = 3.0 * CANDIDATE_ODDS;
/// Further from the end than this, one place is like another.
const ENDING_SENTENCES: usize = 4;

/// Between calls, a sentence with none of these only says what the agent is doing.
const NO_NARRATION: &[Cue] =
    &[Cue::Reader, Cue::Request, Cue::Choice, Cue::Promise, Cue::Afterwards, Cue::Unresolved, Cue::Trouble];

/// The log odds that a sentence's own words give it.
#[derive(Clone, Copy)]
struct Odds {
    ask: f32,
    /// These three hold if it is an ask.
    needed: f32,
    offer: f32,
    errand: f32,
    promise: f32,
    problem: f32,
}

impl Odds {
    const NONE: Self = Self { ask: NO_ODDS, needed: 0.0, offer: 0.0, errand: 0.0, promise: NO_ODDS, problem: NO_ODDS };
}

/// A reply, with the odds of each of its sentences.
struct Reply<'a> {
    document: &'a Document<'a>,
    odds: Vec<Odds>,
    is_last_word: bool,
}

pub(crate) fn read(scene: &mut Scene, document: &Document) {
    let weigh = |(after, sentence): (usize, &Sentence)| {
        if !scene.is_last_word()
            && document.language.is_english()
            && !sentence.is_question
            && !sentence.has_any(NO_NARRATION)
        {
            return Odds::NONE;
        }
        let mut bag = scene.scorer.bag(Wording::Sentence);
        bag.sentence(1, document, sentence);
        bag.sign(2, document.line_of(sentence).kind as u64);
        bag.sign(3, scene.is_last_word().into());
        bag.sign(5, after.min(ENDING_SENTENCES) as u64);
        let next = document.lines.get(sentence.line + 1).filter(|_| document.leads_in(sentence));
        next.into_iter().for_each(|next| bag.sign(4, next.kind as u64));
        let [ask, needed, offer, errand, promise, problem] = bag.weigh(subject(sentence));
        Odds { ask, needed, offer, errand, promise, problem }
    };
    let odds = (0..document.sentences.len()).rev().zip(&document.sentences).map(weigh).collect();
    let reply = Reply { document, odds, is_last_word: scene.is_last_word() };
    let asks = asks::find(scene, &reply);
    problems::read(scene, &reply, &asks);
    promises::read(scene, &reply, &asks);
    asks::open(scene, &reply, &asks);
}

fn subject(sentence: &Sentence) -> Subject {
    Subject::Words(sentence.range.start, sentence.range.end)
}
