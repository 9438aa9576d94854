//! Finds what a reply asks of its reader.

mod entries;
mod features;
mod group;
mod grouping;
mod wording;

use owed_ledger::{Act, Choice, Event, Intent, Via, Weight};

use self::group::{Group, Shape};
use super::{Reply, options};
use crate::context::Context;
use crate::cues::Cue;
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

pub(super) fn find(context: &Context, reply: &Reply) -> Vec<Ask> {
    // A dialog or a plan is the ask, and the words before it only introduce it.
    if context.turn.events.iter().any(|event| matches!(event, Event::Dialog { .. } | Event::Plan { .. })) {
        return Vec::new();
    }
    let groups = grouping::gather(reply);
    let mut asks: Vec<Ask> = groups.iter().filter_map(|group| judge(context, reply, group, &groups)).collect();
    asks.truncate(ASKS_MAX);
    asks
}

/// The ask that one of the reply's groups makes, if the scores take it for one.
fn judge(context: &Context, reply: &Reply, group: &Group, groups: &[Group]) -> Option<Ask> {
    let options = options(reply.document, group);
    let features = features::of(context, reply, group, groups, options.len());
    let subject = extent(reply.document, group);
    let ask = Some(context.scorer.score(Question::Ask, subject, &features)).filter(|ask| ask.holds)?;
    let needed = context.scorer.score(Question::Needed, subject, &features);
    if !needed.holds && ask.probability < EXTRA_PROBABILITY_MIN {
        return None;
    }
    let weight = if needed.holds { Weight::Needed } else { Weight::Minor };
    Some(Ask { group: group.clone(), options, weight, likelihood: ask.probability * needed.probability })
}

pub(super) fn open(context: &mut Context, reply: &Reply, asks: &[Ask]) {
    for ask in asks {
        let act = act(context, reply, ask);
        let to_agent = context.is_to_agent();
        context.reading.waits_on_person |= act.weight == Weight::Needed && reply.is_last_word && !to_agent;
        if to_agent && act.intent == Intent::AskAction {
            context.push(Act { intent: Intent::Delegate, parent: context.delegation_held(), ..act });
        } else {
            context.push(act);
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

fn act(context: &mut Context, reply: &Reply, ask: &Ask) -> Act {
    let (document, group) = (reply.document, &ask.group);
    // Separate offers share their lead-in, so the id of each comes from its own line.
    let own = match group.shape == Shape::SeparateOffer {
        true => &document.lines[group.list.start].range,
        false => &document.sentences[group.first()].range,
    };
    Act {
        text: wording::of(document, group),
        weight: ask.weight,
        likelihood: Some(crate::score::rounded(ask.likelihood)),
        options: ask.options.clone(),
        ..context.act(intent(reply, ask), Via::Prose, own.clone())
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
    // A list under a request gives the steps to take, and no options.
    if !is_question && ![Cue::Choice, Cue::Question, Cue::SoftOffer, Cue::Echo].into_iter().any(says) {
        return Vec::new();
    }
    // Only English has `WhichOption`, which is the more exact of the two cues.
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
