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
    let list = items::foremost(engine, &Query { filter, ..Query::default() }, 0)?;
    let mut stuck = BTreeSet::new();
    for item in &list.items {
        stuck.extend(agents::holds_agent_up(engine, item)?.then_some(&item.conversation));
    }
    let (waiting_on_you, owed_to_you) = (list.pending_with(Side::Person), list.pending_with(Side::Agent));
    Ok(Status { waiting_on_you, owed_to_you, stuck: stuck.len(), paused: remind::is_paused(engine)? })
}
