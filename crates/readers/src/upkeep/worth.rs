//! Whether a listed item that was read from prose is still worth raising.

use owed_ledger::{Act, Intent, Item, ItemKind, Link, Reason, Side, Weight};

use super::Verdict;
use crate::context::{BY_RULE, Context};
use crate::cues::Cue;
use crate::history::was_discussed;
use crate::score::{Feature, Question, Subject, Wording, down, free, magnitude, rounded, share, up};
use crate::shipping;
use crate::text::{Document, Keywords};
use crate::tracks::{Seen, Topic, Track};

/// After this many prompts, a passed-over offer is left to the score.
const PASSED_OVER_PROMPTS: usize = 6;

pub(super) fn judge(context: &Context, item: &Item, is_prompt: bool) -> Option<Verdict> {
    if is_repeated(context, item) {
        return Some((BY_RULE, Reason::SaidAgain));
    }
    let (track, topic) = context.tracks.of(item)?;
    if (!is_prompt && !context.is_last_word()) || is_vouched_for(context, item, track, topic) {
        return None;
    }
    let features = features(context, item, track, topic, is_prompt);
    let worth = context.scorer.score(Question::Worth, Subject::Item(item.id), &features);
    let reason = || context.scorer.reason(Question::Worth, &features, false).unwrap_or(Reason::MovedOn);
    (!worth.holds).then(|| (rounded(1.0 - worth.probability), reason()))
}

/// Whether something surer than a score says that it still matters.
fn is_vouched_for(context: &Context, item: &Item, track: &Track, topic: &Topic) -> bool {
    let is_named = item.addressed && item.kind == ItemKind::Delegate;
    let is_unsettled = track.doubt < Link::LIKELY;
    let is_unshipped = item.kind == ItemKind::Offer
        && !topic.steps.is_empty()
        && context.history.shipped.made_since(item, &topic.steps) == 0;
    let is_reviewed = item.evidence.iter().any(|evidence| evidence.link.reason == Reason::ReviewOpen);
    // After a compaction the agent may have forgotten the work, so its moving on does not show that the work is moot.
    let is_forgotten = item.holder.side == Side::Agent && context.history.compacted_since(item) && track.writes == 0;
    is_named
        || item.due.is_some()
        || is_passed_over(context, item, track)
        || (is_unsettled && (is_unshipped || is_reviewed || is_forgotten))
}

/// Whether it offers a change that is worth making at any time, and nobody has come to it since.
fn is_passed_over(context: &Context, item: &Item, track: &Track) -> bool {
    let is_unheeded = track.doubt < Link::LIKELY && track.seen(&[Seen::Changes]) == 0.0 && !was_discussed(item);
    let lasts = |words: Document| words.has(Cue::Lasting) && !words.has(Cue::AsDescribed);
    item.kind == ItemKind::Offer
        && is_unheeded
        && track.seen(&[Seen::Words, Seen::Calls]) < 0.5
        && context.history.age(item) < PASSED_OVER_PROMPTS
        && lasts(Document::parse(&item.text))
}

/// Whether this turn opens the same thing again, so that one item can stand for both.
pub(super) fn is_repeated(context: &Context, item: &Item) -> bool {
    let could_replace = |act: &&Act| act.weight == Weight::Needed || item.weight == Weight::Minor;
    newer_alike(context, item).filter(could_replace).any(|act| repeats(context, act, item))
}

fn repeats(context: &Context, act: &Act, item: &Item) -> bool {
    let (about, again) = (Keywords::of_item(item), Keywords::with_options(&act.text, &act.options));
    // "Shall I remove them?" repeats only what was just asked: later, "them" is something else.
    let is_telling = about.shared(&again) > 1 || context.history.age(item) <= 1;
    let steps = context.tracks.of(item).map_or(&[][..], |(_, topic)| &topic.steps);
    let ships_alike = || shipping::named(&Document::parse(&act.text)).iter().any(|step| steps.contains(step));
    act.text == item.text
        || (about.resemble(&again) && is_telling)
        || (item.kind.is_ask() && !steps.is_empty() && ships_alike())
}

/// This turn's acts of the item's own kind, if the item's author speaks.
fn newer_alike<'s>(context: &'s Context, item: &'s Item) -> impl Iterator<Item = &'s Act> {
    let is_alike =
        |act: &&Act| ItemKind::opened_by(act.intent) == Some(item.kind) || (act.is_ask() && item.kind.is_ask());
    let is_own_words = |act: &&Act| act.span.is_some() && act.intent != Intent::Delegate && context.wrote(item);
    context.reading.acts.iter().filter(is_alike).filter(is_own_words)
}

fn features(context: &Context, item: &Item, track: &Track, topic: &Topic, is_prompt: bool) -> [Feature; 30] {
    let (words, about, history) = (Document::parse(&item.text), &topic.keywords, context.history);
    let mut bag = context.scorer.bag(Wording::Item);
    bag.fact(1, item.kind as u64);
    words.sentences.iter().take(2).for_each(|sentence| bag.sentence(2, &words, sentence));
    let [odds, ..] = bag.weigh(Subject::Item(item.id));
    let newer = || newer_alike(context, item).filter(|act| act.weight == Weight::Needed);
    let overlap = newer().map(|act| share(about.shared(&Keywords::of(&act.text)), about.len())).fold(0.0, f32::max);
    let made = history.shipped.made_since(item, &topic.steps);
    [
        up("odds", odds),
        free("at a prompt", is_prompt),
        free("offer", item.kind == ItemKind::Offer),
        free("question", item.kind == ItemKind::Clarify),
        free("errand", item.kind == ItemKind::AskAction),
        free("promise", item.kind == ItemKind::Promise),
        free("agreement or request", matches!(item.kind, ItemKind::Agreement | ItemKind::Delegate)),
        free("problem", item.kind == ItemKind::ReportProblem),
        up("likelihood", item.likelihood.unwrap_or(1.0)),
        free("keywords", magnitude(about.len())),
        down("vague", words.has(Cue::AsDescribed) || words.has(Cue::WhatNext) || words.has(Cue::Check)),
        up("lasting", words.has(Cue::Lasting) || words.has(Cue::Postponed)),
        free("choice", words.has(Cue::Either) || !item.options.is_empty()),
        down("doubt", track.doubt).because(if item.kind.is_ask() { &Reason::LikelyAnswered } else { &Reason::Covered }),
        free("discussed", was_discussed(item)),
        up("went ahead", item.went_ahead),
        free("heard since", is_prompt || history.heard_since(item)),
        free("age", magnitude(history.age(item) + usize::from(is_prompt))).because(&Reason::MovedOn),
        free("stops", magnitude(track.stops.into())),
        down("calls", magnitude(track.calls.into())).because(&Reason::MovedOn),
        down("writes", magnitude(track.writes.into())).because(&Reason::MovedOn),
        down("committed since", history.shipped.committed_since(item)),
        up("steps left", made < topic.steps.len()),
        down("share in this turn", share(about.shared(context.said()), about.len())).because(&Reason::Covered),
        down("share in words", track.seen(&[Seen::Words])).because(&Reason::Covered),
        down("share in calls", track.seen(&[Seen::Calls])).because(&Reason::Covered),
        down("share in changes", track.seen(&[Seen::Changes])).because(&Reason::Covered),
        down("newer of its kind", newer().next().is_some()).because(&Reason::FollowedUp),
        down("share in a newer one", overlap).because(&Reason::FollowedUp),
        down("length of this turn", magnitude(context.turn.text.len() / 32)),
    ]
}
