//! The counts of a status line, and of the page's title.

use std::collections::BTreeSet;

use owed_engine::{Engine, Result};
use owed_ledger::Side;
use serde::Serialize;

use crate::items::{self, Filter, Query};
use crate::{agents, remind};

#[derive(Debug, Serialize)]
pub struct Status {
    pub waiting_on_you: usize,
    pub owed_to_you: usize,
    /// Of those that wait on you, the agents that are blocked, failed or stalled.
    pub stuck: usize,
    pub paused: bool,
}

pub fn status(engine: &Engine, filter: Filter) -> Result<Status> {
    let items = items::list(engine, &Query { filter, ..Query::default() })?;
    let count = |side| items.iter().filter(|item| item.is_pending_with(side)).count();
    let mut stuck = BTreeSet::new();
    for item in &items {
        stuck.extend(agents::holds_agent_up(engine, item)?.then_some(&item.conversation));
    }
    let (waiting_on_you, owed_to_you) = (count(Side::Person), count(Side::Agent));
    Ok(Status { waiting_on_you, owed_to_you, stuck: stuck.len(), paused: remind::is_paused(engine)? })
}
