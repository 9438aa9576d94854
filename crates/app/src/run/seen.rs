//! Refuses an action on a run that has moved on since the person saw it.

use owed_engine::{Engine, Result};

use super::refusal::RunRefusal;
use super::run_report;
use crate::environment::Environment;
use crate::items;
use crate::plan::Taken;

/// Names the state that the person saw, so that a later start or stop can be checked against it.
pub fn run_version(report: &owed_runner::Report) -> String {
    let sent_back: usize = report.units.iter().map(|unit| unit.feedback.len()).sum();
    if sent_back == 0 { format!("{:?}", report.state) } else { format!("{:?}{sent_back}", report.state) }
}

pub fn check_run_is_as_seen(engine: &Engine, taken: &Taken, version: &str, environment: &Environment) -> Result<()> {
    if run_version(&run_report(engine, taken, environment)?) == version {
        return Ok(());
    }
    Err(RunRefusal::MovedOn.into())
}

/// For a front end that offers a run's question only until it has an answer.
pub fn check_is_unanswered(engine: &Engine, id: &str) -> Result<()> {
    let item = items::find_view(engine, id)?;
    if !item.is_closed() {
        return Ok(());
    }
    Err(RunRefusal::HasAnswer { id: item.id.short() }.into())
}
