//! The counts of a status line, and of the page's title.

use owed_ledger::{ItemKind, Side};
use serde::Serialize;

use crate::{App, Filter, ItemView, Query, Result};

#[derive(Debug, Serialize)]
pub struct Status {
    pub waiting_on_you: usize,
    pub owed_to_you: usize,
    pub paused: bool,
}

impl App {
    pub fn status(&self, filter: Filter) -> Result<Status> {
        let items = self.list(&Query { filter, ..Query::default() })?;
        let count = |side| items.iter().filter(|item| item.is_pending_with(side)).count();
        Ok(Status { waiting_on_you: count(Side::Person), owed_to_you: count(Side::Agent), paused: self.is_paused()? })
    }
}

impl ItemView {
    /// Whether it counts as waiting on that side. A pause is listed, but holds nobody up.
    pub fn is_pending_with(&self, side: Side) -> bool {
        self.listed && self.waits_on == side && self.kind != ItemKind::Pause
    }
}
