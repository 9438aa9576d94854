//! Which asks a turn may answer, and by which rules. With no rule that fits, an ask stays open.

use owed_ledger::{Intent, Item, ItemKind, Link, Side, Weight};

use super::pair::{Answer, Pair};
use super::part::Part;
use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords};
use crate::{answer, upkeep};

/// How many superseded items a late answer is looked for among.
const SUPERSEDED_MAX: usize = 48;
/// How many earlier asks are compared with the turn.
const EARLIER_MAX: usize = 10;
/// For how many prompts a superseded ask can still be answered in other words.
const LATE_PROMPTS_MAX: usize = 12;
/// For how many prompts an ask that nothing has replaced is still the one in hand.
const IN_HAND_PROMPTS_MAX: usize = 2;

pub(super) fn answers(scene: &Scene, turn: &Document, parts: &[Part]) -> Vec<Answer> {
    let fresh = answer::just_asked(scene);
    let mut answers = Vec::new();
    for item in &fresh {
        let answer = to_fresh(&Pair::new(scene, item, turn, parts), &fresh);
        let earlier = answer.as_ref().and_then(|answer| through_follow_up(scene, item, answer));
        answers.extend(answer.into_iter().chain(earlier));
    }
    let unsettled = scene.open().chain(scene.ledger.superseded().rev().take(SUPERSEDED_MAX));
    let earlier = unsettled.filter(|item| answer::can_answer(scene, item) && item.author.side == Side::Agent);
    for (place, item) in
        earlier.filter(|item| fresh.iter().all(|fresh| fresh.id != item.id)).take(EARLIER_MAX).enumerate()
    {
        // An answer belongs to the ask that took its place. Long after, shared words are chance.
        if !item.is_open() && (upkeep::was_replaced(item) || scene.history.age(item) > LATE_PROMPTS_MAX) {
            continue;
        }
        let pair = Pair::new(scene, item, turn, parts);
        let is_in_hand = place == 0 && fresh.is_empty() && is_in_hand(scene, item);
        let in_hand = || pair.by_option().or_else(|| pair.by_stance()).or_else(|| pair.by_words());
        let is_spent = |late: &Answer| answers.iter().any(|other| other.part == late.part && other.settles());
        let answer = is_in_hand.then(in_hand).flatten().or_else(|| pair.late()).filter(|late| !is_spent(late));
        answers.extend(answer);
    }
    answers
}

/// The rules for an ask made since the last prompt, from the surest down. `fresh` is all such asks, newest first.
fn to_fresh(pair: &Pair, fresh: &[&Item]) -> Option<Answer> {
    let foremost = answer::foremost(fresh)?;
    let is_latest = fresh[0].opened.position == pair.item.opened.position;
    let is_foremost = foremost.id == pair.item.id || answer::are_offered_together(foremost, pair.item);
    let is_meant = is_foremost || (is_latest && pair.turn.has(Cue::Every));
    // A reply that goes through the questions by number leaves out those whose numbers it lacks.
    if let Some(key) = pair.key_among(fresh) {
        return pair.by_number(&key);
    }
    let by_position = || pair.by_stance().or_else(|| pair.by_key()).or_else(|| pair.by_command());
    (pair.by_option())
        .or_else(|| is_meant.then(by_position).flatten())
        .or_else(|| pair.by_words())
        .or_else(|| (is_latest && is_meant).then(|| pair.by_kind()).flatten())
        .or_else(|| pair.discussion())
}

/// After a question back and its answer, a yes still goes to the ask.
fn is_in_hand(scene: &Scene, item: &Item) -> bool {
    item.is_open() && scene.history.age(item) <= IN_HAND_PROMPTS_MAX && !scene.history.wrote_since(item)
}

/// A question that the agent narrowed down or repeated is settled with its follow-up. An offer is not: a newer offer
/// is a different one.
fn through_follow_up(scene: &Scene, follow_up: &Item, answer: &Answer) -> Option<Answer> {
    let is_question =
        |item: &&Item| matches!(item.kind, ItemKind::Clarify | ItemKind::AskAction) && item.weight == Weight::Needed;
    let replaced = scene.ledger.superseded().rev().take(SUPERSEDED_MAX);
    let item = replaced.filter(is_question).find(|item| upkeep::gave_way_to(item, follow_up))?;
    let is_same_matter = upkeep::was_discussed(item) || Keywords::of_item(item).resemble(&Keywords::of_item(follow_up));
    let link = Link::inferred(
        item.id,
        0.75,
        owed_ledger::Reason::Worded("you answered the agent's follow-up to it".to_owned()),
    );
    let is_settled = answer.settles() && is_same_matter && !scene.history.wrote_since(item);
    is_settled.then_some(Answer { part: answer.part, intent: Intent::Report, link })
}
