//! Running a taken plan: its events go into the store, and what it needs of the person into the ledger.

mod asks;
mod refusal;
pub mod report;
mod seen;

use std::process::{Command as Process, Stdio};
use std::time::Duration;
use std::{fs, thread};

use owed_engine::{Book, Command, Engine, Result};
use owed_runner::{Error as RunError, Event, Progress, Report, State};
use owed_store::Record;
use serde::{Deserialize, Serialize};

pub(crate) use self::asks::latest_run_answer;
pub use self::asks::{Answerer, answer_run};
use self::asks::{item_of, opening_asks};
use self::refusal::RunRefusal;
pub use self::seen::{check_is_unanswered, check_run_is_as_seen, run_version};
use crate::environment::Environment;
use crate::items;
use crate::plan::{self, Taken};

const START_POLL: Duration = Duration::from_millis(50);
/// A large checkout takes a while, and a runner that is still at it has not failed.
const START_POLLS_MAX: usize = 200;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RunEvent {
    plan: String,
    event: Event,
}

impl Record for RunEvent {
    const KIND: &'static str = "run-event";
}

/// Starts the run, or takes it up where it stopped. A run with nothing left to do only reports.
pub fn run_plan(
    engine: &Engine,
    taken: &Taken,
    environment: &Environment,
    on_event: &dyn Fn(&Event),
) -> Result<Report> {
    if taken.plan.emission.units.is_empty() {
        return Err(RunRefusal::NoUnits.into());
    }
    plan::check_stands(engine, taken, environment)?;
    let lock = taken.folder(environment).lock()?;
    let mut progress = load_progress(engine, taken)?;
    let record = &mut |event: &Event| {
        let asks = if *event == Event::Finished { opening_asks(engine, taken)? } else { None };
        record_event(engine, taken, event, asks).map(|()| on_event(event))
    };
    if progress.has_work_left() {
        owed_runner::run(&mut progress, &lock, record)?;
    } else {
        // Its runner may have died between finishing and freeing the branch.
        owed_runner::tidy(&mut progress, &lock, record)?;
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
    // In this order, a runner that ends meanwhile is never taken for one that died.
    let has_runner = taken.folder(environment).is_running();
    let mut report = load_progress(engine, taken)?.report(has_runner);
    for ask in &mut report.asks {
        ask.item =
            items::find_view(engine, &item_of(&taken.id, &ask.key).to_string()).ok().map(|item| item.id.to_string());
    }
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
        let (lock, record) = (folder.lock()?, &mut |event: &Event| record_event(engine, taken, event, None));
        owed_runner::tidy(&mut load_progress(engine, taken)?, &lock, record)?;
        record(&Event::Cancelled)?;
    } else {
        return Err(RunRefusal::NotRunning { plan: taken.id.clone() }.into());
    }
    run_report(engine, taken, environment)
}

fn load_progress<'a>(engine: &Engine, taken: &'a Taken) -> Result<Progress<'a>> {
    Ok(Progress::replay(&taken.id, &taken.plan, events(engine, taken)?))
}

fn events(engine: &Engine, taken: &Taken) -> Result<Vec<Event>> {
    let records = engine.store().records::<RunEvent>(&taken.conversation)?.into_iter().map(|stored| stored.record);
    Ok(records.filter(|record| record.plan == taken.id).map(|record| record.event).collect())
}

fn record_event(engine: &Engine, taken: &Taken, event: &Event, command: Option<Command>) -> Result<()> {
    let record = RunEvent { plan: taken.id.clone(), event: event.clone() };
    let edit = |book: &mut Book<'_>| {
        book.append(&record)?;
        command.iter().try_for_each(|command| book.command(command.clone()))
    };
    let forgotten = || RunRefusal::Forgotten.into();
    engine.amend(&[taken.conversation.clone()].into(), edit, |ledgers| ledgers.first().map(drop).ok_or_else(forgotten))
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
