//! A resumed or forked conversation repeats earlier turns, and so holds copies of their items. One copy speaks for all.

use std::collections::BTreeMap;

use owed_ledger::{Effect, Item, ItemId, Standing, StandingState, State};
use owed_store::Held;

/// Keeps the copy that has come furthest: an answer in any branch is an answer.
pub fn items(copies: impl IntoIterator<Item = Held<Item>>) -> Vec<Held<Item>> {
    best(copies, |item| item.id, progress)
}

pub fn standings(copies: impl IntoIterator<Item = Held<Standing>>) -> Vec<Held<Standing>> {
    let stages = [StandingState::Pending, StandingState::InForce, StandingState::Finished, StandingState::Withdrawn];
    best(copies, |standing| standing.id, |standing| stages.iter().position(|&stage| stage == standing.state))
}

fn progress(item: &Item) -> impl Ord + use<> {
    let decided = item
        .evidence
        .iter()
        .rfind(|evidence| matches!(evidence.effect, Effect::Closed(_) | Effect::Conflicted(_) | Effect::Reopened));
    let stage = match item.state {
        // Another copy may know only one of the answers.
        State::Open if item.is_in_conflict() => 3,
        State::Open => 0,
        State::Superseded => 1,
        State::Closed(_) => 2,
    };
    (decided.map(|evidence| evidence.at.said), stage, item.snoozed_until, item.was_escalated(), item.was_reminded())
}

/// Ties go to the conversation that went on longest, which is the one to resume.
fn best<T, K: Ord>(
    copies: impl IntoIterator<Item = Held<T>>,
    id: impl Fn(&T) -> ItemId,
    progress: impl Fn(&T) -> K,
) -> Vec<Held<T>> {
    let rank = |held: &Held<T>| (progress(&held.value), held.last_at, held.conversation.id.clone());
    let mut best: BTreeMap<ItemId, Held<T>> = BTreeMap::new();
    for copy in copies {
        let id = id(&copy.value);
        if best.get(&id).is_none_or(|rival| rank(&copy) > rank(rival)) {
            best.insert(id, copy);
        }
    }
    best.into_values().collect()
}
