//! Keeps a plain undo from reaching past an action that cannot be undone, to an older and unrelated change.

use owed_app::settle::{self, Undone};
use owed_engine::{Engine, Result, refusals};
use owed_ledger::ActId;

refusals! {
    enum UndoRefusal {
        Final => "your last action was on a round, a plan or a run, and cannot be undone",
            "to take back an earlier change, find its item under Everything in the inbox";
    }
}

/// The change that was the latest when the page last did something final.
#[derive(Default)]
pub(crate) struct UndoLimit(Option<ActId>);

impl UndoLimit {
    pub(crate) fn here(engine: &Engine) -> Result<Self> {
        settle::latest_change(engine).map(Self)
    }

    pub(crate) fn undo(&self, engine: &Engine) -> Result<Undone> {
        if self.0.is_some() && self.0 == settle::latest_change(engine)? {
            return Err(UndoRefusal::Final.into());
        }
        settle::undo(engine)
    }
}
