//! Running a taken plan: its events go into the store, and what it needs of the person into the ledger.

mod asks;
mod land;
mod log;
mod refusal;
pub mod report;
mod seen;

use std::process::{Command as Process, Stdio};
use std::time::Duration;
use std::{fs, thread};

use owed_engine::{Engine, Result};
use owed_runner::{Error as RunError, Event, Log, Report, Stage, State};

pub(crate) use self::asks::latest_run_answer;
pub use self::asks::{Answerer, Change, Reply, answer_run, send_back, takes_yes_or_no};
pub use self::land::{Landed, arrival, land};
pub(crate) use self::log::RunEvent;
use self::log::{StoredLog, ask_item, events, load_progress, record_event};
use self::refusal::RunRefusal;
pub use self::seen::{check_is_unanswered, check_run_is_as_seen, run_version};
use crate::environment::Environment;
use crate::plan::{self, Taken};

const START_POLL: Duration = Duration::from_millis(50);
/// A large checkout takes a while, and a runner that is still at it has not failed.
const START_POLLS_MAX: usize = 200;

/// Has this run, from its next start on, work on `count` units at once.
pub fn set_jobs(engine: &Engine, taken: &Taken, count: usize, environment: &Environment) -> Result<()> {
    plan::check_stands(engine, taken, environment)?;
    let _lock = taken.folder(environment).lock()?;
    record_event(engine, taken, &Event::Jobs { count }, None)
}

/// Starts the run, or takes it up where it stopped. A run with nothing left to do only reports.
pub fn run_plan(
    engine: &Engine,
    taken: &Taken,
    environment: &Environment,
    on_event: &(dyn Fn(&Event) + Sync),
) -> Result<Report> {
    if taken.plan.emission.units.is_empty() {
        return Err(RunRefusal::NoUnits.into());
    }
    plan::check_stands(engine, taken, environment)?;
    let lock = taken.folder(environment).lock()?;
    let (progress, log) = (load_progress(engine, taken)?, &StoredLog::new(engine, taken, on_event));
    if progress.has_work_left() {
        owed_runner::run(progress, &lock, log)?;
    } else {
        // Its runner may have died between finishing and freeing the branch.
        owed_runner::tidy(progress, &lock, log)?;
    }
    // An answer that came as the runner was finishing was told that the run takes it up.
    while let progress = load_progress(engine, taken)?
        && let report = progress.report(false)
        && report.state == State::Finished
        && report.can_resume
        && report.units.iter().any(|unit| unit.stage == Stage::Ready)
    {
        owed_runner::run(progress, &lock, log)?;
    }
    drop(lock);
    run_report(engine, taken, environment)
}

/// Has `runner`, a command that runs the plan, go on in the background. Fails with what it said if it cannot start.
pub fn start_plan(engine: &Engine, taken: &Taken, environment: &Environment, mut runner: Process) -> Result<()> {
    let folder = taken.folder(environment);
    plan::check_stands(engine, taken, environment)?;
    drop(folder.lock()?);
    let ((log_path, log), events_before) = (folder.log()?, events(engine, taken)?.len());
    detach(&mut runner);
    let mut child = runner.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn().map_err(RunError::Io)?;
    for _ in 0..START_POLLS_MAX {
        thread::sleep(START_POLL);
        let status = child.try_wait().map_err(RunError::Io)?;
        if status.is_some_and(|status| status.code() == Some(1)) {
            let said = fs::read_to_string(log_path).unwrap_or_default();
            return Err(RunRefusal::DidNotStart { plan: taken.id.clone(), said: said.trim().to_owned() }.into());
        }
        if status.is_some() || events(engine, taken)?.len() > events_before {
            break;
        }
    }
    thread::spawn(move || child.wait());
    Ok(())
}

pub fn run_report(engine: &Engine, taken: &Taken, environment: &Environment) -> Result<Report> {
    report_among(engine, taken, &plan::all_taken(engine)?, environment)
}

/// The reports of the latest `count` plans taken on this machine, the latest first.
pub fn latest_reports(engine: &Engine, count: usize, environment: &Environment) -> Result<Vec<Report>> {
    let all = plan::all_taken(engine)?;
    let latest = all.iter().rev().filter(|taken| taken.is_here(environment)).take(count);
    latest.map(|taken| report_among(engine, taken, &all, environment)).collect()
}

fn report_among(engine: &Engine, taken: &Taken, all: &[Taken], environment: &Environment) -> Result<Report> {
    // In this order, a runner that ends meanwhile is never taken for one that died.
    let has_runner = taken.folder(environment).is_running();
    let mut report = load_progress(engine, taken)?.report(has_runner);
    for ask in &mut report.asks {
        ask.item = ask_item(engine, &taken.id, &ask.key).map(|item| item.id.to_string());
    }
    report.replaced_by = taken.successor(all).map(|later| later.id.clone());
    report.can_resume &= report.replaced_by.is_none();
    Ok(report)
}

pub fn cancel_run(engine: &Engine, taken: &Taken, environment: &Environment) -> Result<Report> {
    taken.check_is_here(environment)?;
    let folder = taken.folder(environment);
    if folder.is_running() {
        if !folder.cancel()? {
            return Err(RunRefusal::StillStopping.into());
        }
    } else if run_report(engine, taken, environment)?.state == State::Interrupted {
        let (lock, log) = (folder.lock()?, &StoredLog::new(engine, taken, &|_| {}));
        owed_runner::tidy(load_progress(engine, taken)?, &lock, log)?;
        log.append(&Event::Cancelled, &load_progress(engine, taken)?)?;
    } else {
        return Err(RunRefusal::NotRunning { plan: taken.id.clone() }.into());
    }
    run_report(engine, taken, environment)
}

/// Keeps the terminal's Ctrl-C and its closing from reaching the process.
#[cfg(unix)]
fn detach(process: &mut Process) {
    std::os::unix::process::CommandExt::process_group(process, 0);
}

/// Gives the process a hidden console of its own, so that ours may be interrupted or closed.
#[cfg(windows)]
fn detach(process: &mut Process) {
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    std::os::windows::process::CommandExt::creation_flags(process, CREATE_NO_WINDOW);
}
