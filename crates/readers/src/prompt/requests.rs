//! What a fragment opens or calls off: requests, questions and permissions.

use owed_ledger::{Act, Intent, ItemKind, Link, Reason, StandingState, Weight};

use super::part::{BRIEF_PARTS_MAX, Part};
use crate::context::{BY_RULE, Context};
use crate::cues::Cue;
use crate::text::Keywords;

const ERRAND_PROBABILITY_MIN: f32 = 0.6;

pub(super) fn act(context: &mut Context, part: &Part, parts: &[Part]) -> Act {
    let is_brief = parts.len() <= BRIEF_PARTS_MAX;
    let intent = match part.intent {
        Intent::Clarify => Intent::Clarify,
        _ if part.words.has(Cue::Grant) && is_brief => Intent::Grant,
        _ if part.words.has(Cue::CallOff) => Intent::Withdraw,
        // Rules were found before. Any other limit or permission is only for the present task, and makes no standing.
        Intent::Constrain => Intent::Qualify,
        Intent::Grant => Intent::Approve,
        Intent::Extend if is_errand(part) => Intent::Delegate,
        intent => intent,
    };
    let mut act = part.act(context, intent);
    // The agent is already working on the request, so it is listed only if the reply passes it over.
    if context.turn.to.is_none() {
        act.weight = Weight::Minor;
    }
    if intent == Intent::Withdraw {
        act.links.extend(called_off(context, part));
    }
    act
}

fn is_errand(part: &Part) -> bool {
    let probability = part.distribution.as_ref().map_or(0.0, |it| it.of(Intent::Delegate) + it.of(Intent::Extend));
    probability >= ERRAND_PROBABILITY_MIN && !part.keywords.is_empty()
}

/// The request or the standing that the words name, or else the latest request.
fn called_off(context: &Context, part: &Part) -> Option<Link> {
    let is_named = |text: &str| part.keywords.shared(&Keywords::of(text)) * 2 >= part.keywords.len().max(1);
    let mut requests = context.open().filter(|item| item.kind == ItemKind::Delegate && context.wrote(item));
    // A rule ends only by words that are clearly about it.
    let standings = context.ledger.recent_standings().filter(|standing| !standing.is_persons_rule());
    let mut standings = standings.filter(|standing| standing.state == StandingState::InForce);
    let request = requests.clone().find(|item| is_named(&item.text)).map(|item| item.id);
    let named = request.or_else(|| standings.find(|standing| is_named(&standing.text)).map(|standing| standing.id));
    if let Some(named) = named {
        return Some(Link::inferred(named, BY_RULE, Reason::CalledOff));
    }
    let latest = requests.next().filter(|item| context.history.age(item) == 0 && part.keywords.len() <= 2)?;
    Some(Link::inferred(latest.id, BY_RULE, Reason::CalledOffLatest))
}
