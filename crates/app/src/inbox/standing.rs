//! The rules, grants and agreements in force.

use std::cmp::Reverse;

use jiff::Timestamp;
use owed_engine::{Engine, Result, merge};
use owed_ledger::{ConversationId, ItemId, Standing, StandingKind, StandingState, TurnId};
use owed_store::Held;
use serde::Serialize;

use crate::items::{Query, timestamp};
use crate::rules;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StandingView {
    pub id: ItemId,
    pub conversation: ConversationId,
    pub turn: Option<TurnId>,
    pub kind: StandingKind,
    pub text: String,
    pub author: String,
    pub at: Option<Timestamp>,
    pub project: Option<String>,
}

/// The matching standings that are in force, newest first.
pub fn standings(engine: &Engine, query: &Query) -> Result<Vec<StandingView>> {
    let copies = match query.as_of() {
        Some(as_of) => engine.replayed(as_of, |ledger| ledger.standings().cloned().collect())?,
        None => engine.store().standings(query.filter.select())?,
    };
    // The filter may have left out the conversation that ended a rule.
    let of_rules = if query.as_of().is_some() { copies.clone() } else { engine.store().rules()? };
    let ended = rules::ended_elsewhere(engine, &of_rules)?;
    let mut standings = merge::standings(engine.owners().mine(copies, |held| &held.conversation.id)?);
    standings.retain(|Held { value, conversation, .. }| {
        let holds = value.state == StandingState::InForce && !ended.contains(&value.id);
        holds && value.kind != StandingKind::Lift && query.filter.admits_standing(value, conversation)
    });
    let mut standings = engine.without_spare_copies(standings, |held| &held.conversation)?;
    standings.sort_by_key(|held| Reverse((held.value.since.said, held.value.since.position)));
    Ok(standings.into_iter().map(StandingView::new).collect())
}

impl StandingView {
    fn new(Held { value: standing, conversation, .. }: Held<Standing>) -> Self {
        Self {
            id: standing.id,
            project: conversation.project().map(str::to_owned),
            conversation: conversation.id,
            turn: standing.since.turn,
            kind: standing.kind,
            text: standing.text,
            author: standing.author.name,
            at: timestamp(standing.since.said),
        }
    }
}
