//! Supersedes what was asked again, overtaken or left behind, so that the list stays short.

use owed_ledger::{Act, Event, Intent, Item, ItemKind, Side, Via, Weight};

use crate::cues::Cue;
use crate::scene::Scene;
use crate::text::{Document, Keywords};

/// How many items read from prose may stay open. Without a limit, an agent left to itself would add to them for ever.
const PROSE_OPEN_MAX: usize = 64;
/// How many problems and passed-over offers, which do not age, one conversation keeps on the list.
const LASTING_MAX: usize = 6;

const ASKED_AGAIN: &str = "it was asked again";
const FOLLOWED_UP: &str = "a newer question took its place";

/// How long an item stays open while nobody takes it up.
enum Patience {
    /// It is left behind at this many prompts after it.
    Prompts(usize),
    /// Until newer ones crowd it out.
    Lasting,
    /// It has a deadline, or someone was named to do it.
    Endless,
}

pub(crate) fn read(scene: &mut Scene) {
    let is_prompt = scene.history.begins_exchange(scene.turn);
    let interrupts = scene.turn.events.iter().any(|event| matches!(event, Event::Interrupted | Event::Refused { .. }));
    if !is_prompt && !interrupts && scene.reading.acts.is_empty() {
        return;
    }
    let (mut from_prose, mut lasting) = (0, 0);
    for item in scene.open().filter(|item| !item.pinned && !item.unnoticed && !item.kind.is_gate()) {
        let is_prose = item.via == Via::Prose;
        from_prose += usize::from(is_prose);
        let age = scene.history.age(item);
        let verdict = if scene.has_linked(item) {
            None
        } else if is_prose && from_prose > PROSE_OPEN_MAX {
            Some((0.7, "much has happened since"))
        } else if interrupts && is_prose && item.kind.is_undertaking() && item.due.is_none() && age == 0 {
            Some((0.7, "you stopped the work"))
        } else if is_prompt {
            let is_left_behind = match patience(item) {
                Patience::Prompts(prompts) => age + 1 >= prompts,
                Patience::Lasting => {
                    lasting += 1;
                    lasting > LASTING_MAX
                }
                Patience::Endless => false,
            };
            is_left_behind.then_some((0.7, "the conversation moved on"))
        } else {
            asked_again(scene, item)
        };
        if let Some((probability, reason)) = verdict {
            scene.supersede(item.id, probability, reason);
        }
    }
}

fn asked_again(scene: &Scene, item: &Item) -> Option<(f32, &'static str)> {
    let mut asks = scene.reading.acts.iter().filter(|act| act.is_ask());
    if !item.kind.is_ask() || !scene.wrote(item) || asks.clone().next().is_none() {
        return None;
    }
    let about = Keywords::of_item(item);
    let repeats = |ask: &Act| {
        let again = Keywords::of_all(ask.options.iter().map(|option| option.text.as_str()).chain([ask.text.as_str()]));
        // "Shall I remove them?" repeats only what was just asked: later, "them" is something else.
        let is_telling = about.shared(&again) > 1 || scene.history.age(item) <= 1;
        ask.text == item.text || (about.resemble(&again) && is_telling)
    };
    if asks.clone().any(|ask| (ask.weight == Weight::Needed || item.weight == Weight::Minor) && repeats(ask)) {
        return Some((0.85, ASKED_AGAIN));
    }
    let gives_way =
        item.via == Via::Prose && (was_discussed(item) || about.len() < 2 || item.kind == ItemKind::AskAction);
    (gives_way && asks.any(|ask| ask.weight == Weight::Needed)).then_some((0.7, FOLLOWED_UP))
}

fn patience(item: &Item) -> Patience {
    if item.due.is_some() || (item.addressed && item.via != Via::Tool && item.kind == ItemKind::Delegate) {
        return Patience::Endless;
    }
    let says = |cue: Cue| Document::parse(&item.text).has(cue);
    Patience::Prompts(match (item.via, item.kind) {
        // Its writer declared it, so it is no guess of ours.
        (Via::Mark, _) => 20,
        (Via::Tool, _) => 3,
        _ if item.weight == Weight::Minor && item.holder.side == Side::Person && item.kind.is_ask() => 2,
        _ if item.weight == Weight::Minor => 1,
        (_, ItemKind::ReportProblem) => return Patience::Lasting,
        // A change that was offered and passed over in silence is the kind of question that gets lost.
        (_, ItemKind::Offer) if !was_discussed(item) && says(Cue::Lasting) && Keywords::of(&item.text).len() >= 2 => {
            return Patience::Lasting;
        }
        (_, ItemKind::Promise) if says(Cue::Postponed) => 12,
        (_, ItemKind::Agreement) => 6,
        (_, ItemKind::Clarify | ItemKind::Delegate | ItemKind::Promise) => 3,
        _ => 2,
    })
}

/// Whether the person asked back or talked it over.
pub(crate) fn was_discussed(item: &Item) -> bool {
    item.evidence.iter().any(|evidence| evidence.intent == Intent::Qualify)
}

/// Whether a newer ask took its place.
pub(crate) fn was_replaced(item: &Item) -> bool {
    item.evidence
        .last()
        .is_some_and(|evidence| [ASKED_AGAIN, FOLLOWED_UP].contains(&evidence.link.reason.to_string().as_str()))
}

pub(crate) fn gave_way_to(item: &Item, newer: &Item) -> bool {
    was_replaced(item) && item.evidence.last().is_some_and(|evidence| evidence.at.position == newer.opened.position)
}
