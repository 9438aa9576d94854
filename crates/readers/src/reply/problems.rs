//! Defects that a reply admits and leaves. Only those that leave the requested work undone are listed.

use owed_ledger::{Act, Intent, Via, Weight};

use super::asks::Ask;
use super::{CANDIDATE_ODDS, Reply, subject};
use crate::context::Context;
use crate::cues::Cue;
use crate::score::{Feature, Question, down, free, rounded, up};
use crate::text::{Document, Sentence};

const PROBLEMS_MAX: usize = 3;

pub(super) fn read(context: &mut Context, reply: &Reply, asks: &[Ask]) {
    let (mut count, mut last_line) = (0, None);
    for (index, sentence) in reply.document.sentences.iter().enumerate() {
        let is_asked = || asks.iter().any(|ask| ask.group.sentences.contains(&index));
        let is_candidate =
            reply.odds[index].problem >= CANDIDATE_ODDS || is_left_broken(sentence) || is_under_defects(reply, index);
        let has_room = last_line != Some(sentence.line) && count < PROBLEMS_MAX;
        if !is_candidate || !has_room || is_over(reply.document, sentence) || is_asked() {
            continue;
        }
        let features = features(context, reply, index, asks);
        let problem = context.scorer.score(Question::Problem, subject(sentence), &features);
        if !problem.holds {
            continue;
        }
        (count, last_line) = (count + 1, Some(sentence.line));
        let blocking = context.scorer.score(Question::Blocking, subject(sentence), &features);
        let weight = if blocking.holds { Weight::Needed } else { Weight::Minor };
        let act = context.act(Intent::ReportProblem, Via::Prose, sentence.range.clone());
        context.push(Act { weight, likelihood: Some(rounded(blocking.probability)), ..act });
    }
}

/// Whether it stands right under a heading such as "Known issues".
fn is_under_defects(reply: &Reply, index: usize) -> bool {
    let is_title = |title: &Sentence| title.has(Cue::Defects) && !title.has(Cue::Mended);
    index.checked_sub(1).is_some_and(|before| is_title(&reply.document.sentences[before]))
}

/// Whether it counts no defects, or goes on to say that the one it names was mended.
fn is_over(document: &Document, sentence: &Sentence) -> bool {
    let last = document.hits_of(sentence).iter().filter(|hit| matches!(hit.cue, Cue::Unresolved | Cue::Mended));
    let ends_mended = last.max_by_key(|hit| hit.words.start).is_some_and(|hit| hit.cue == Cue::Mended);
    sentence.has(Cue::Faultless) || (ends_mended && sentence.has(Cue::Unresolved) && !sentence.has(Cue::NotDone))
}

/// Whether it says that something still fails, and nothing to excuse that.
fn is_left_broken(sentence: &Sentence) -> bool {
    sentence.has(Cue::Unresolved) && !sentence.has_any(&[Cue::SetAside, Cue::NoTrouble, Cue::Mended])
}

fn features(context: &Context, reply: &Reply, index: usize, asks: &[Ask]) -> Vec<Feature> {
    let document = reply.document;
    let sentence = &document.sentences[index];
    let line = document.sentences_in(sentence.line..sentence.line + 1);
    let mut features = reply.placement(context, index, index, |odds| odds.problem);
    features.extend([
        down("the reply asks", asks.iter().any(|ask| ask.weight == Weight::Needed)),
        up("unresolved", sentence.has(Cue::Unresolved)),
        up("still unresolved", is_left_broken(sentence)),
        up("trouble", sentence.has(Cue::Trouble)),
        up("not done", sentence.has(Cue::NotDone)),
        up("under defects", is_under_defects(reply, index)),
        free("set aside", line.iter().any(|near| near.has(Cue::SetAside))),
        down("no trouble", sentence.has(Cue::NoTrouble)),
        down("mended", line.iter().any(|near| near.has(Cue::Mended))),
        free("about checks", sentence.has(Cue::Checks)),
        free("the reply says all passes", document.has(Cue::AllPass)),
        free("the reply says done", document.has(Cue::Done)),
    ]);
    features
}
