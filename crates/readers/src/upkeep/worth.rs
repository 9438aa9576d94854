//! Whether a listed item that was read from prose is still worth raising.

use owed_ledger::{Act, Intent, Item, ItemKind, Link, Reason, Side, Weight};

use super::Verdict;
use crate::cues::Cue;
use crate::history::was_discussed;
use crate::scene::{BY_RULE, Scene};
use crate::score::{Feature, Question, Subject, Wording, down, free, magnitude, rounded, share, up};
use crate::text::{Document, Keywords};
use crate::tracks::{Matter, Seen, Track};

/// After this many prompts, a passed-over offer is left to the score.
const PASSED_OVER_PROMPTS: usize = 6;

pub(super) fn judge(scene: &Scene, item: &Item, is_prompt: bool) -> Option<Verdict> {
    if is_repeated(scene, item) {
        return Some((BY_RULE, Reason::SaidAgain));
    }
    let (track, matter) = scene.tracks.of(item)?;
    if (!is_prompt && !scene.is_last_word()) || is_vouched_for(scene, item, track, matter) {
        return None;
    }
    let features = features(scene, item, track, matter, is_prompt);
    let worth = scene.scorer.score(Question::Worth, Subject::Item(item.id), &features);
    let reason = || scene.scorer.reason(Question::Worth, &features, false).unwrap_or(Reason::MovedOn);
    (!worth.holds).then(|| (rounded(1.0 - worth.probability), reason()))
}

/// Whether something surer than a score says that it still matters.
fn is_vouched_for(scene: &Scene, item: &Item, track: &Track, matter: &Matter) -> bool {
    let is_named = item.addressed && item.kind == ItemKind::Delegate;
    let is_unsettled = track.doubt < Link::LIKELY;
    let is_unshipped = item.kind == ItemKind::Offer
        && !matter.steps.is_empty()
        && scene.history.shipped.made_since(item, &matter.steps) == 0;
    let is_reviewed = item.evidence.iter().any(|evidence| evidence.link.reason == Reason::ReviewOpen);
    // Whoever took it on no longer remembers it, so moving on shows nothing.
    let is_forgotten = item.holder.side == Side::Agent && scene.history.compacted_since(item) && track.writes == 0;
    is_named
        || item.due.is_some()
        || is_passed_over(scene, item, track)
        || (is_unsettled && (is_unshipped || is_reviewed || is_forgotten))
}

/// Whether it offers a change that is worth making at any time, and nobody has come to it since.
fn is_passed_over(scene: &Scene, item: &Item, track: &Track) -> bool {
    let is_unheeded = track.doubt < Link::LIKELY && track.seen(&[Seen::Changes]) == 0.0 && !was_discussed(item);
    let lasts = |words: Document| words.has(Cue::Lasting) && !words.has(Cue::AsDescribed);
    item.kind == ItemKind::Offer
        && is_unheeded
        && track.seen(&[Seen::Words, Seen::Calls]) < 0.5
        && scene.history.age(item) < PASSED_OVER_PROMPTS
        && lasts(Document::parse(&item.text))
}

/// Whether this turn opens the same thing again, so that one item can stand for both.
pub(super) fn is_repeated(scene: &Scene, item: &Item) -> bool {
    let mut rivals = rivals(scene, item).filter(|act| act.weight == Weight::Needed || item.weight == Weight::Minor);
    rivals.any(|act| {
        let about = Keywords::of_item(item);
        let again = Keywords::of_all(act.options.iter().map(|option| option.text.as_str()).chain([act.text.as_str()]));
        // "Shall I remove them?" repeats only what was just asked: later, "them" is something else.
        let is_telling = about.shared(&again) > 1 || scene.history.age(item) <= 1;
        let steps = scene.tracks.of(item).map_or(&[][..], |(_, matter)| &matter.steps);
        let ships_alike =
            || crate::shipping::named(&Document::parse(&act.text)).iter().any(|step| steps.contains(step));
        act.text == item.text
            || (about.resemble(&again) && is_telling)
            || (item.kind.is_ask() && !steps.is_empty() && ships_alike())
    })
}

/// This turn's acts of the item's own kind, if the item's author speaks.
fn rivals<'s>(scene: &'s Scene, item: &'s Item) -> impl Iterator<Item = &'s Act> {
    let is_alike = |act: &&Act| match ItemKind::opened_by(act.intent) {
        Some(kind) => kind == item.kind || (kind.is_ask() && item.kind.is_ask()),
        None => false,
    };
    let is_own_words = |act: &&Act| act.span.is_some() && act.intent != Intent::Delegate && scene.wrote(item);
    scene.reading.acts.iter().filter(is_alike).filter(is_own_words)
}

fn features(scene: &Scene, item: &Item, track: &Track, matter: &Matter, is_prompt: bool) -> [Feature; 30] {
    let (words, about, history) = (Document::parse(&item.text), &matter.keywords, scene.history);
    let mut bag = scene.scorer.bag(Wording::Item);
    bag.sign(1, item.kind as u64);
    words.sentences.iter().take(2).for_each(|sentence| bag.sentence(2, &words, sentence));
    let [odds, ..] = bag.weigh(Subject::Item(item.id));
    let newer = || rivals(scene, item).filter(|act| act.weight == Weight::Needed);
    let overlap = newer().map(|act| share(about.shared(&Keywords::of(&act.text)), about.len())).fold(0.0, f32::max);
    let made = history.shipped.made_since(item, &matter.steps);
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
        up("steps left", made < matter.steps.len()),
        down("share in this turn", share(about.shared(scene.said()), about.len())).because(&Reason::Covered),
        down("share in words", track.seen(&[Seen::Words])).because(&Reason::Covered),
        down("share in calls", track.seen(&[Seen::Calls])).because(&Reason::Covered),
        down("share in changes", track.seen(&[Seen::Changes])).because(&Reason::Covered),
        down("newer of its kind", newer().next().is_some()).because(&Reason::FollowedUp),
        down("share in a newer one", overlap).because(&Reason::FollowedUp),
        down("length of this turn", magnitude(scene.turn.text.len() / 32)),
    ]
}
