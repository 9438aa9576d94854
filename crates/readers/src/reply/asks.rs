//! Finds what a reply asks of its reader.

mod entries;
mod features;
mod group;
mod grouping;
mod wording;

use owed_ledger::{Act, Choice, Event, Intent, Via, Weight};

use self::group::{Group, Shape};
use super::{Reply, options};
use crate::cues::Cue;
use crate::scene::Scene;
use crate::score::{Question, Subject};
use crate::text::Document;

const ASKS_MAX: usize = 16;
/// Little is lost by missing an ask that nothing waits on, so it has to be likelier.
const EXTRA_PROBABILITY_MIN: f32 = 0.6;

pub(super) struct Ask {
    pub(super) group: Group,
    options: Vec<Choice>,
    pub(super) weight: Weight,
    likelihood: f32,
}

pub(super) fn find(scene: &Scene, reply: &Reply) -> Vec<Ask> {
    // A dialog or a plan is the ask, and the words before it only introduce it.
    if scene.turn.events.iter().any(|event| matches!(event, Event::Dialog { .. } | Event::Plan { .. })) {
        return Vec::new();
    }
    let (document, groups) = (reply.document, grouping::gather(reply));
    let judge = |group: &Group| {
        let options = options(document, group);
        let features = features::of(scene, reply, group, &groups, options.len());
        let subject = extent(document, group);
        let ask = Some(scene.scorer.score(Question::Ask, subject, &features)).filter(|ask| ask.holds)?;
        let needed = scene.scorer.score(Question::Needed, subject, &features);
        let weight = if needed.holds { Weight::Needed } else { Weight::Minor };
        (needed.holds || ask.probability >= EXTRA_PROBABILITY_MIN).then_some((
            options,
            weight,
            ask.probability * needed.probability,
        ))
    };
    let verdicts: Vec<_> = groups.iter().map(judge).collect();
    let asks = groups.into_iter().zip(verdicts).filter_map(|(group, verdict)| {
        verdict.map(|(options, weight, likelihood)| Ask { group, options, weight, likelihood })
    });
    asks.take(ASKS_MAX).collect()
}

pub(super) fn open(scene: &mut Scene, reply: &Reply, asks: &[Ask]) {
    for ask in asks {
        let act = act(scene, reply, ask);
        let to_agent = scene.is_to_agent();
        scene.reading.waits_on_person |= act.weight == Weight::Needed && reply.is_last_word && !to_agent;
        if to_agent && act.intent == Intent::AskAction {
            scene.push(Act { intent: Intent::Delegate, parent: scene.delegation_held(), ..act });
        } else {
            scene.push(act);
        }
    }
}

fn extent(document: &Document, group: &Group) -> Subject {
    let list = &document.lines[group.list.clone()];
    let start = match list.first().filter(|_| group.shape == Shape::SeparateOffer) {
        Some(own) => own.range.start,
        None => document.sentences[group.first()].range.start,
    };
    Subject::Words(start, document.sentences[group.last()].range.end.max(list.last().map_or(0, |line| line.range.end)))
}

fn act(scene: &mut Scene, reply: &Reply, ask: &Ask) -> Act {
    let (document, group) = (reply.document, &ask.group);
    // Separate offers share their lead-in, so each is known by its own line.
    let own = match group.shape == Shape::SeparateOffer {
        true => &document.lines[group.list.start].range,
        false => &document.sentences[group.first()].range,
    };
    Act {
        text: wording::of(document, group),
        weight: ask.weight,
        likelihood: Some(crate::score::rounded(ask.likelihood)),
        options: ask.options.clone(),
        ..scene.act(intent(reply, ask), Via::Prose, own.clone())
    }
}

/// An offer is an ask whose yes sets the agent to work.
fn intent(reply: &Reply, ask: &Ask) -> Intent {
    let (document, group) = (reply.document, &ask.group);
    let (first, odds) = (&document.sentences[group.first()], reply.odds[features::core(reply, group)]);
    let says = |cue: Cue| group.says(document, cue);
    let is_question = group.is_question(document);
    let is_request = says(Cue::Request) && (!is_question || first.has(Cue::Request));
    let reads_as_offer = odds.offer > odds.errand.max(0.0) && !says(Cue::Check);
    let offers = reads_as_offer || (is_question && says(Cue::Offer)) || (says(Cue::Choice) && !group.list.is_empty());
    if offers && !(first.is_question && first.has(Cue::OpenQuestion)) {
        Intent::Offer
    } else if odds.errand > 0.0 || is_request {
        Intent::AskAction
    } else {
        Intent::Clarify
    }
}

fn options(document: &Document, group: &Group) -> Vec<Choice> {
    let says = |cue: Cue| group.says(document, cue);
    let last = &document.sentences[group.last()];
    let is_question = group.is_question(document);
    // The list under a request is its steps.
    if !is_question && ![Cue::Choice, Cue::Question, Cue::SoftOffer, Cue::Echo].into_iter().any(says) {
        return Vec::new();
    }
    // Only English has the finer cue.
    let refers_back = says(if document.language.is_english() { Cue::WhichOption } else { Cue::OfThese });
    let is_free_standing = document.line_of(last).key.is_none() && refers_back;
    let is_listed_below = !group.list.is_empty() && !options::are_no_options(document, group.list.start);
    let below = if is_listed_below { options::of_list(document, group.list.clone()) } else { Vec::new() };
    let named = || options::named(document);
    match () {
        // Where the reply has an "Option 1", no other list's 1 may be offered.
        () if !below.is_empty() && (document.lines[group.list.start].is_named || named().is_none()) => below,
        () if is_free_standing => named().unwrap_or_else(|| options::before(document, last.line)),
        () => Vec::new(),
    }
}
