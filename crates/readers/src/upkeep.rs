//! Supersedes what is no longer worth raising, so that the list stays short.

mod worth;

use owed_ledger::{Act, Event, Intent, Item, ItemKind, Reason, Side, Via, Weight};

use crate::scene::{BY_RULE, Scene};

/// How many items read from prose may stay open. Without a limit, an agent left to itself would add to them for ever.
const PROSE_OPEN_MAX: usize = 64;
/// No labels tell how long these matter, so they stay for this many prompts: marked items, which their writer declared,
/// and the host's dialogs, plans and task lists.
const MARKED_PROMPTS: usize = 20;
const HOSTS_PROMPTS: usize = 3;

/// How likely it is that the item no longer matters, and why.
type Verdict = (f32, Reason);

pub(crate) fn read(scene: &mut Scene) {
    let is_prompt = scene.history.begins_exchange(scene.turn);
    let interrupts = scene.turn.events.iter().any(|event| matches!(event, Event::Interrupted | Event::Refused { .. }));
    let opens = scene.reading.acts.iter().any(|act| is_agents(scene) && act.via != Via::Tool && is_opening(act));
    let is_occasion = is_prompt || opens || (is_agents(scene) && scene.is_last_word());
    if !is_occasion && !interrupts && !scene.history.shipped.is_news(scene.position) {
        return;
    }
    let mut from_prose = 0;
    for item in scene.open().filter(|item| !item.pinned && !item.unnoticed && !item.kind.is_gate()) {
        let is_prose = item.via == Via::Prose;
        from_prose += usize::from(is_prose);
        let is_in_hand = item.kind.is_undertaking() && item.due.is_none() && scene.history.age(item) == 0;
        let verdict = match () {
            () if is_settled_now(scene, item) => None,
            () if is_prose && from_prose > PROSE_OPEN_MAX => Some((BY_RULE, Reason::CrowdedOut)),
            () if interrupts && is_prose && is_in_hand => Some((BY_RULE, Reason::WorkStopped)),
            () if is_shipped(scene, item) => Some((BY_RULE, Reason::CallDidIt)),
            () if !is_occasion => None,
            () if is_prose && item.weight == Weight::Needed => worth::judge(scene, item, is_prompt),
            () if is_prompt => left_behind(scene, item).map(|reason| (BY_RULE, reason)),
            () => (worth::is_repeated(scene, item)).then_some((BY_RULE, Reason::SaidAgain)),
        };
        if let Some((probability, reason)) = verdict {
            scene.supersede(item.id, probability, reason);
        }
    }
}

fn is_agents(scene: &Scene) -> bool {
    scene.side() == Side::Agent && scene.turn.is_speech()
}

fn is_opening(act: &Act) -> bool {
    ItemKind::opened_by(act.intent).is_some()
}

/// Whether an act of this turn does more than discuss the item.
fn is_settled_now(scene: &Scene, item: &Item) -> bool {
    let bears = |act: &Act| act.links.iter().any(|link| link.target == item.id);
    scene.reading.acts.iter().any(|act| bears(act) && (act.intent != Intent::Qualify || item.via != Via::Prose))
}

/// Whether it asks about a commit, a push or a pull request that has since been made.
fn is_shipped(scene: &Scene, item: &Item) -> bool {
    let is_made = |steps: &[_]| !steps.is_empty() && scene.history.shipped.made_since(item, steps) == steps.len();
    item.kind.is_ask() && item.via == Via::Prose && scene.tracks.of(item).is_some_and(|(_, it)| is_made(&it.steps))
}

/// For the items that no score judges, at a prompt.
fn left_behind(scene: &Scene, item: &Item) -> Option<Reason> {
    let prompts = match (item.via, item.kind) {
        (Via::Tool, ItemKind::Delegate) if item.author.side == Side::Agent => return Some(Reason::ParentMovedOn),
        _ if item.due.is_some() => return None,
        (Via::Mark, ItemKind::Delegate) if item.addressed => return None,
        (Via::Mark, _) => MARKED_PROMPTS,
        (Via::Tool, _) => HOSTS_PROMPTS,
        // What is unlisted stays open only while the next words may bear on it.
        (Via::Prose, kind) => 1 + usize::from(kind.is_ask() && item.holder.side == Side::Person),
    };
    (scene.history.age(item) + 1 >= prompts).then_some(Reason::MovedOn)
}
