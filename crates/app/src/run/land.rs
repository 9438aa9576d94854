//! Landing: the work of a run that has passed goes into the person's branch.

use itertools::Itertools;
use owed_engine::{Engine, Result};
use owed_ledger::one_line;
use owed_runner::{Arrival, Event, Landing, Report, Repository, Verdict};
use serde::Serialize;

use super::log::{StoredLog, load_progress, record_event};
use super::refusal::RunRefusal;
use super::report::headline;
use super::run_report;
use crate::environment::Environment;
use crate::plan::Taken;

#[derive(Debug, Serialize)]
pub struct Landed {
    pub plan: String,
    #[serde(flatten)]
    pub landing: Landing,
    pub summary: Vec<String>,
    /// Why the run's branch is still there, if it is.
    pub left: Option<String>,
}

/// What [`land`] would bring, or why it would refuse.
pub fn arrival(engine: &Engine, taken: &Taken, environment: &Environment) -> Result<Arrival> {
    let (repository, report) = ready(engine, taken, environment)?;
    Ok(repository.arrival(&report)?)
}

/// Lands the run as it was `shown`, and deletes its branch.
pub fn land(engine: &Engine, taken: &Taken, shown: Arrival, squash: bool, environment: &Environment) -> Result<Landed> {
    let (repository, report) = ready(engine, taken, environment)?;
    let lock = taken.folder(environment).lock()?;
    // A runner may have died between finishing and freeing the branch.
    owed_runner::tidy(load_progress(engine, taken)?, &lock, &StoredLog::new(engine, taken, &|_| {}))?;
    if repository.arrival(&report)? != shown {
        return Err(RunRefusal::MovedOn.into());
    }
    let units = report.units.iter().map(|unit| format!("- {}", one_line(&unit.text))).join("\n");
    let landing = repository.land(&report, squash, &format!("{}\n\n{units}", one_line(&report.goal)))?;
    record_event(engine, taken, &Event::Landed(landing.clone()), None)?;
    let left = repository.clear_away(&report).err().map(|error| error.to_string());
    Ok(Landed { plan: report.plan, landing, summary: shown.summary, left })
}

fn ready(engine: &Engine, taken: &Taken, environment: &Environment) -> Result<(Repository, Report)> {
    taken.check_is_here(environment)?;
    let report = run_report(engine, taken, environment)?;
    if report.landed.is_some() {
        return Err(RunRefusal::AlreadyLanded.into());
    }
    if report.verdict != Some(Verdict::Passed) {
        return Err(RunRefusal::NotPassed { state: headline(&report), branch: report.branch }.into());
    }
    Ok((Repository::around(report.repository.as_ref())?, report))
}
