//! The counts of a status line, and of the page's title.

use owed_engine::{Engine, Result};
use owed_ledger::Side;
use serde::Serialize;

use crate::items::{self, Filter, Query};
use crate::remind;

#[derive(Debug, Serialize)]
pub struct Status {
    pub waiting_on_you: usize,
    pub owed_to_you: usize,
    pub paused: bool,
}

pub fn status(engine: &Engine, filter: Filter) -> Result<Status> {
    let items = items::list(engine, &Query { filter, ..Query::default() })?;
    let count = |side| items.iter().filter(|item| item.is_pending_with(side)).count();
    Ok(Status {
        waiting_on_you: count(Side::Person),
        owed_to_you: count(Side::Agent),
        paused: remind::is_paused(engine)?,
    })
}
