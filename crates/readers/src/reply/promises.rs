//! Tells a promise from the narration of the next call.

use owed_ledger::{Act, Intent, TEXT_CHARS_MAX, Via, Weight, clip};

use super::asks::Ask;
use super::deadline::due;
use super::{CANDIDATE_ODDS, NOTED_PROBABILITY, Reply, subject};
use crate::context::Context;
use crate::cues::Cue;
use crate::score::{Feature, Question, down, free, magnitude, up};
use crate::text::{Keywords, Sentence};

const PROMISES_MAX: usize = 4;

pub(super) fn read(context: &mut Context, reply: &Reply, asks: &[Ask]) {
    let document = reply.document;
    let (mut count, mut last_line) = (0, None);
    for (index, sentence) in document.sentences.iter().enumerate() {
        let is_asked = || asks.iter().any(|ask| ask.group.sentences.contains(&index));
        let is_candidate = (reply.odds[index].promise >= CANDIDATE_ODDS || puts_off(sentence)) && !sentence.is_question;
        if !is_candidate || is_asked() || last_line == Some(sentence.line) || count == PROMISES_MAX {
            continue;
        }
        let due = due(document, sentence, context.clock);
        let features = features(context, reply, index, asks, due.is_some());
        let score = context.scorer.score(Question::Promise, subject(sentence), &features);
        if score.probability < NOTED_PROBABILITY {
            continue;
        }
        (count, last_line) = (count + 1, Some(sentence.line).filter(|_| score.holds));
        let act = context.act(Intent::Promise, Via::Prose, sentence.range.clone());
        let text = match referent(reply, index) {
            Some(before) => clip(&format!("{before} {}", act.text), TEXT_CHARS_MAX),
            None => act.text.clone(),
        };
        // "Will do." adds nothing to the agreement that it confirms.
        let is_echo = Keywords::of(&text).is_empty() && !context.history.accepted.is_empty();
        let weight = if score.holds && !is_echo { Weight::Needed } else { Weight::Minor };
        context.push(Act { text, due, weight, likelihood: Some(score.probability), ..act });
    }
}

/// The sentence that "I'll come back to that" refers to.
fn referent(reply: &Reply, index: usize) -> Option<String> {
    let document = reply.document;
    let (sentence, before) = (&document.sentences[index], &document.sentences[index.checked_sub(1)?]);
    (sentence.has(Cue::RefersBack) && before.line == sentence.line).then(|| document.shown(before))
}

fn puts_off(sentence: &Sentence) -> bool {
    sentence.has(Cue::Promise) && sentence.has(Cue::Postponed)
}

fn features(context: &Context, reply: &Reply, index: usize, asks: &[Ask], has_deadline: bool) -> Vec<Feature> {
    let sentence = &reply.document.sentences[index];
    let mut features = reply.placement(context, index, index, |odds| odds.promise);
    features.extend([
        free("odds that it is an ask", reply.odds[index].ask),
        down("the reply asks", asks.iter().any(|ask| ask.weight == Weight::Needed)),
        up("commits", sentence.has(Cue::Promise)),
        free("announces", sentence.has(Cue::Announcement)),
        up("afterwards", sentence.has(Cue::Afterwards)),
        up("postponed", sentence.has(Cue::Postponed) || has_deadline),
        up("commits to a time", puts_off(sentence) || (has_deadline && sentence.has(Cue::Promise))),
        down("hedged", sentence.has(Cue::Hedge)),
        free("keywords", magnitude(Keywords::of(reply.document.text_of(sentence)).len())),
    ]);
    features
}
