//! Keeps a plain undo from reaching past an action that cannot be undone, to an older and unrelated change.

use owed_app::{App, Error, Result, Undone};
use owed_ledger::ActId;

/// The change that was the latest when the page last did something final.
#[derive(Default)]
pub(crate) struct UndoLimit(Option<ActId>);

impl UndoLimit {
    pub(crate) fn here(app: &App) -> Result<Self> {
        app.latest_change().map(Self)
    }

    pub(crate) fn undo(&self, app: &App) -> Result<Undone> {
        if self.0.is_some() && self.0 == app.latest_change()? {
            return Err(Error::Refused {
                reason: "your last action was on a round, a plan or a run, and cannot be undone".to_owned(),
                hint: "to take back an earlier change, find its item under Everything in the inbox".to_owned(),
            });
        }
        app.undo()
    }
}
