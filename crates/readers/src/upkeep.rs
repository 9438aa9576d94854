//! Supersedes what was asked again, overtaken or left behind, so that the list stays short.

use owed_ledger::{Act, Intent, Item, ItemKind, Side, Via, Weight};

use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords};

/// How many items read from prose may stay open. Without a limit, an agent left to itself would add to them for ever.
const PROSE_OPEN_MAX: usize = 64;

const ASKED_AGAIN: &str = "it was asked again";
const FOLLOWED_UP: &str = "a newer question took its place";

/// Whether `newer` was asked in the place of the superseded item.
pub(crate) fn gave_way_to(item: &Item, newer: &Item) -> bool {
    was_replaced(item) && item.evidence.last().is_some_and(|evidence| evidence.at.position == newer.opened.position)
}

pub(crate) fn was_replaced(item: &Item) -> bool {
    item.evidence.last().is_some_and(|evidence| [ASKED_AGAIN, FOLLOWED_UP].contains(&evidence.link.reason.as_str()))
}

pub(crate) fn read(scene: &mut Scene) {
    let is_prompt = scene.history.begins_exchange(scene.turn);
    let asks: Vec<Act> = scene
        .reading
        .acts
        .iter()
        .filter(|act| ItemKind::opened_by(act.intent).is_some_and(ItemKind::is_ask))
        .cloned()
        .collect();
    if !is_prompt && scene.reading.acts.is_empty() {
        return;
    }
    let mut from_prose = 0;
    for item in scene.open().filter(|item| !item.pinned && !item.unnoticed && !item.kind.is_gate()) {
        from_prose += usize::from(item.via == Via::Prose);
        let reason = if scene.has_linked(item) {
            None
        } else if item.via == Via::Prose && from_prose > PROSE_OPEN_MAX {
            Some((0.7, "much has happened since"))
        } else if is_prompt {
            left_behind(scene, item)
        } else {
            asked_again(scene, item, &asks)
        };
        if let Some((probability, reason)) = reason {
            scene.supersede(item.id, probability, reason);
        }
    }
}

fn asked_again(scene: &Scene, item: &Item, asks: &[Act]) -> Option<(f32, &'static str)> {
    if asks.is_empty() || !item.kind.is_ask() || !scene.wrote(item) {
        return None;
    }
    let about = Keywords::of_item(item);
    let repeats = |ask: &Act| {
        let again = Keywords::of_all(ask.options.iter().map(|option| option.text.as_str()).chain([ask.text.as_str()]));
        ask.text == item.text || about.resemble(&again)
    };
    if asks.iter().any(|ask| (ask.weight == Weight::Needed || item.weight == Weight::Minor) && repeats(ask)) {
        return Some((0.85, ASKED_AGAIN));
    }

    let is_replaced =
        item.via == Via::Prose && (was_discussed(item) || about.len() < 2 || item.kind == ItemKind::AskAction);
    (is_replaced && asks.iter().any(|ask| ask.weight == Weight::Needed)).then_some((0.7, FOLLOWED_UP))
}

fn left_behind(scene: &Scene, item: &Item) -> Option<(f32, &'static str)> {
    let prompts = scene.history.age(item) + 1;
    (prompts >= patience(item)?).then_some((0.7, "the conversation moved on"))
}

/// A change that was offered and passed over in silence is the kind of question that gets lost.
fn is_lasting(item: &Item) -> bool {
    !was_discussed(item) && Document::parse(&item.text).has(Cue::Lasting) && Keywords::of(&item.text).len() >= 2
}

pub(crate) fn was_discussed(item: &Item) -> bool {
    item.evidence.iter().any(|evidence| evidence.intent == Intent::Qualify)
}

/// At which prompt after it an item counts as left behind. `None` for never.
fn patience(item: &Item) -> Option<usize> {
    if item.due.is_some() || (item.addressed && item.via != Via::Tool && item.kind == ItemKind::Delegate) {
        return None;
    }
    Some(match (item.via, item.kind) {
        // Its writer declared it, so it is no guess of ours.
        (Via::Mark, _) => 20,
        (Via::Tool, _) => 3,
        _ if item.weight == Weight::Minor && item.holder.side == Side::Person && item.kind.is_ask() => 2,
        _ if item.weight == Weight::Minor => 1,
        (_, ItemKind::ReportProblem) => 40,
        (_, ItemKind::Offer) if is_lasting(item) => 40,
        (_, ItemKind::Clarify | ItemKind::Delegate) => 3,
        _ => 2,
    })
}
