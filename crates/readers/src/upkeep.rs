//! Supersedes what is no longer worth raising, so that the list stays short.

mod worth;

use owed_ledger::{Act, Finding, Intent, Item, ItemKind, Reason, Side, Via, Weight};

use crate::context::{BY_RULE, Context};
use crate::history;

/// How many items read from prose may stay open. Without a limit, an agent left to itself would add to them for ever.
const PROSE_OPEN_MAX: usize = 64;
/// A marked item stays for this many prompts. It is a fixed number because there are no labels to train a score on.
const MARKED_PROMPTS: usize = 20;
/// The host's dialogs, plans and task lists stay for this many.
const HOSTS_PROMPTS: usize = 3;

/// How likely it is that the item no longer matters, and why.
type Verdict = (f32, Reason);

pub(crate) fn read(context: &mut Context) {
    let is_prompt = context.history.begins_exchange(context.turn);
    let interrupts = history::interrupts(context.turn);
    let is_agents = context.side() == Side::Agent && context.turn.is_speech();
    let opens_item = |act: &Act| act.via != Via::Tool && ItemKind::opened_by(act.intent).is_some();
    // Items are weighed again when the person speaks, and when an agent stops or opens something new.
    let is_occasion =
        is_prompt || (is_agents && (context.is_last_word() || context.reading.acts.iter().any(opens_item)));
    if !is_occasion && !interrupts && !context.history.shipped.was_made_at(context.position) {
        return;
    }
    let mut from_prose = 0;
    for item in context.open().filter(|item| !item.pinned && !item.unnoticed && !item.kind.is_gate()) {
        let is_prose = item.via == Via::Prose;
        from_prose += usize::from(is_prose);
        let is_in_hand = item.kind.is_undertaking() && item.due.is_none() && context.history.age(item) == 0;
        let verdict = match () {
            () if is_settled_now(context, item) => None,
            () if is_prose && from_prose > PROSE_OPEN_MAX => Some((BY_RULE, Reason::CrowdedOut)),
            () if interrupts && is_prose && is_in_hand => Some((BY_RULE, Reason::WorkStopped)),
            () if is_shipped(context, item) => Some((BY_RULE, Reason::CallDidIt)),
            () if !is_occasion => None,
            () if is_prose && item.weight == Weight::Needed => worth::judge(context, item, is_prompt),
            () if is_prompt => left_behind(context, item).map(|reason| (BY_RULE, reason)),
            () => worth::is_repeated(context, item).then_some((BY_RULE, Reason::SaidAgain)),
        };
        if let Some((probability, reason)) = verdict {
            context.supersede(item.id, probability, reason);
        }
    }
}

/// Whether an act of this turn does more than discuss the item.
fn is_settled_now(context: &Context, item: &Item) -> bool {
    let bears = |act: &Act| act.links.iter().any(|link| link.target == item.id);
    context.reading.acts.iter().any(|act| bears(act) && (act.intent != Intent::Qualify || item.via != Via::Prose))
}

/// Whether it asks about a commit, a push or a pull request that has since been made.
fn is_shipped(context: &Context, item: &Item) -> bool {
    let is_made = |steps: &[_]| !steps.is_empty() && context.history.shipped.made_since(item, steps) == steps.len();
    item.kind.is_ask() && item.via == Via::Prose && context.tracks.of(item).is_some_and(|(_, it)| is_made(&it.steps))
}

/// Why an item that no score judges is superseded at this prompt, if it is.
fn left_behind(context: &Context, item: &Item) -> Option<Reason> {
    let prompts = match (item.via, item.kind) {
        (Via::Tool, ItemKind::Delegate) if item.author.side == Side::Agent => return Some(Reason::ParentMovedOn),
        _ if item.due.is_some() => return None,
        // The person may not have seen the call, whatever they say next.
        _ if item.finding == Some(Finding::Breach) => return None,
        (Via::Mark, ItemKind::Delegate) if item.addressed => return None,
        (Via::Mark, _) => MARKED_PROMPTS,
        (Via::Tool, _) => HOSTS_PROMPTS,
        // What is unlisted stays open only while the next words may bear on it.
        (Via::Prose, kind) => 1 + usize::from(kind.is_ask() && item.holder.side == Side::Person),
    };
    (context.history.age(item) + 1 >= prompts).then_some(Reason::MovedOn)
}
