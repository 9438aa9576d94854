//! Running a taken plan: its events go into the store, and what it needs of the person into the ledger.

use std::process::{Command as Process, Stdio};
use std::time::Duration;
use std::{fs, thread};

use owed_ledger::{Act, ActId, Anchor, Conversation, Intent, Item, ItemId, Link, Origin, Reason, RecordedAt, Via};
use owed_protocols::ground::{Citation, Moment};
use owed_runner::{Error as RunError, Event, Progress, Report, State};
use owed_store::Record;
use owed_transcripts::redact;
use serde::{Deserialize, Serialize};

use crate::plan::Taken;
use crate::records::Command;
use crate::remind::OWED;
use crate::{App, Caller, Environment, Error, Result};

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

/// Who answers a run's ask.
#[derive(Debug, Clone, Copy)]
pub enum Answerer<'a> {
    /// Whoever ran the command, with words of their own.
    Caller(Caller, &'a str),
    /// The person, as quoted from this conversation.
    Quoted(&'a Conversation, &'a str),
}

impl App {
    /// Starts the run, or takes it up where it stopped. A run with nothing left to do only reports.
    pub fn run_plan(&self, taken: &Taken, environment: &Environment, on_event: &dyn Fn(&Event)) -> Result<Report> {
        if taken.plan.emission.units.is_empty() {
            return Err(Error::refused(
                "this plan has no units, so there is nothing to run",
                "`owed plan --show` shows it",
            ));
        }
        self.check_stands(taken, environment)?;
        let lock = taken.folder(environment).lock()?;
        let mut progress = self.progress(taken)?;
        let record = &mut |event: &Event| {
            let asks = if *event == Event::Finished { self.opening_asks(taken)? } else { None };
            self.record_event(taken, event, asks).map(|()| on_event(event))
        };
        if progress.has_work_left() {
            owed_runner::run(&mut progress, &lock, record)?;
        } else {
            // Its runner may have died between finishing and freeing the branch.
            owed_runner::tidy(&mut progress, &lock, record)?;
        }
        drop(lock);
        self.run_report(taken, environment)
    }

    /// Has `runner`, a command that runs the plan, go on in the background. Fails with what it said if it cannot start.
    pub fn start_plan(&self, taken: &Taken, environment: &Environment, mut runner: Process) -> Result<()> {
        let folder = taken.folder(environment);
        self.check_stands(taken, environment)?;
        drop(folder.lock()?);
        let ((log_path, log), events_before) = (folder.log()?, self.events(taken)?.len());
        detach(&mut runner);
        let mut child = runner.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn().map_err(RunError::Io)?;
        for _ in 0..START_POLLS_MAX {
            thread::sleep(START_POLL);
            let status = child.try_wait().map_err(RunError::Io)?;
            if status.is_some_and(|status| status.code() == Some(1)) {
                let said = fs::read_to_string(log_path).unwrap_or_default();
                let reason = format!("the run did not start:\n{}", said.trim());
                return Err(Error::refused(
                    reason,
                    format!("the plan stays taken; `owed run {}` tries again", taken.id),
                ));
            }
            if status.is_some() || self.events(taken)?.len() > events_before {
                break;
            }
        }
        thread::spawn(move || child.wait());
        Ok(())
    }

    pub fn run_report(&self, taken: &Taken, environment: &Environment) -> Result<Report> {
        // In this order, a runner that ends meanwhile is never taken for one that died.
        let has_runner = taken.folder(environment).is_running();
        let mut report = self.progress(taken)?.report(has_runner);
        for ask in &mut report.asks {
            ask.item = self.item(&item_of(&taken.id, &ask.key).to_string()).ok().map(|item| item.id.to_string());
        }
        Ok(report)
    }

    pub fn cancel_run(&self, taken: &Taken, environment: &Environment) -> Result<Report> {
        taken.check_is_here(environment)?;
        let folder = taken.folder(environment);
        if folder.is_running() {
            if !folder.cancel()? {
                return Err(Error::refused(
                    "the run was asked to stop, and has not yet",
                    "check with `owed run status`",
                ));
            }
        } else if self.run_report(taken, environment)?.state == State::Interrupted {
            let (lock, record) = (folder.lock()?, &mut |event: &Event| self.record_event(taken, event, None));
            owed_runner::tidy(&mut self.progress(taken)?, &lock, record)?;
            record(&Event::Cancelled)?;
        } else {
            return Err(Error::refused(
                format!("plan {} is not running", taken.id),
                "`owed run status` shows where it stands",
            ));
        }
        self.run_report(taken, environment)
    }

    /// Settles a reservation or an agent's question, and returns the plan that it belongs to.
    pub fn answer_run(&self, item: &str, agrees: bool, answerer: Answerer<'_>) -> Result<Taken> {
        let item = self.find(&self.own_item(item)?.id.to_string())?.held.value;
        let words = match answerer {
            Answerer::Caller(Caller::Person, words) => redact(words).into_owned(),
            Answerer::Caller(Caller::Unknown, _) => {
                let hint = "they can reply in the conversation, or run this command themselves";
                return Err(Error::refused("only the person can answer, and this is not their terminal", hint));
            }
            Answerer::Quoted(conversation, quote) => {
                self.check_quoted(&item, conversation, quote)?;
                quote.trim().to_owned()
            }
        };
        for taken in self.all_taken()? {
            let asks = self.progress(&taken)?.report(false).asks;
            let Some(ask) = asks.into_iter().find(|ask| item_of(&taken.id, &ask.key) == item.id) else { continue };
            let (id, said) = (self.new_id(&ask.key), format!("{} {words}", if agrees { "Yes." } else { "No." }));
            let act =
                Act::new(id, Intent::Discharge, Via::Tool, &said).linked(Link::manual(item.id, Reason::PersonAnswered));
            let closing = item.is_open().then(|| own_command(id, vec![act]));
            self.record_event(&taken, &Event::Answered { ask: ask.key, agrees, words }, closing)?;
            return Ok(taken);
        }
        let id = item.id.short();
        Err(Error::refused(format!("{id} does not come from a run"), format!("`owed close {id}` answers it")))
    }

    /// The item that you last answered for a run, and when.
    pub(crate) fn latest_run_answer(&self) -> Result<Option<(ItemId, RecordedAt)>> {
        let events = self.store().all_records::<RunEvent>()?;
        let answers = self.made_by_me(events)?.into_iter().filter_map(|stored| match &stored.record.event {
            Event::Answered { ask, .. } => Some((item_of(&stored.record.plan, ask), stored.recorded)),
            _ => None,
        });
        Ok(answers.max_by_key(|&(_, recorded)| recorded))
    }

    /// An agent passes on only a first answer, and only from the person's latest turn.
    fn check_quoted(&self, item: &Item, conversation: &Conversation, quote: &str) -> Result<()> {
        let id = item.id.short();
        if !item.is_open() {
            let hint = format!("the person can change it with `owed run answer {id}` at a terminal");
            return Err(Error::refused(format!("{id} is already answered"), hint));
        }
        let context = self.context(conversation)?;
        let said = context.person(&Citation::of(quote), Moment { position: 0, at: item.opened.said });
        let said = said.map_err(|unfounded| Error::refused(unfounded.to_string(), "the item stays open"))?;
        if context.has_prompt_after(said.moment()) {
            let reason = "the person has said more since; only their latest turn can answer";
            return Err(Error::refused(reason, "the item stays open; ask them again"));
        }
        Ok(())
    }

    /// Opens an item for each ask that has no answer yet.
    fn opening_asks(&self, taken: &Taken) -> Result<Option<Command>> {
        let asks = self.progress(taken)?.report(true).asks.into_iter().filter(|ask| ask.agrees.is_none());
        let open = |ask: owed_runner::Ask| {
            let id = item_of(&taken.id, &ask.key);
            let text = format!("{} (`owed run answer {} yes`, or `no`)", ask.text, id.short());
            Act::new(id, Intent::Reservation, Via::Tool, &text)
        };
        let acts: Vec<_> = asks.map(open).collect();
        Ok((!acts.is_empty()).then(|| own_command(self.new_id(&taken.id), acts)))
    }

    fn progress<'a>(&self, taken: &'a Taken) -> Result<Progress<'a>> {
        Ok(Progress::replay(&taken.id, &taken.plan, self.events(taken)?))
    }

    fn events(&self, taken: &Taken) -> Result<Vec<Event>> {
        let records = self.store().records::<RunEvent>(&taken.conversation)?.into_iter().map(|stored| stored.record);
        Ok(records.filter(|record| record.plan == taken.id).map(|record| record.event).collect())
    }

    fn record_event(&self, taken: &Taken, event: &Event, command: Option<Command>) -> Result<()> {
        let record = RunEvent { plan: taken.id.clone(), event: event.clone() };
        let edit = |book: &mut crate::book::Book<'_>| {
            book.append(&record)?;
            command.iter().try_for_each(|command| book.command(command.clone()))
        };
        let forgotten = || Error::refused("the plan's conversation is no longer in the store", "take the plan again");
        self.amend(&[taken.conversation.clone()].into(), edit, |ledgers| {
            ledgers.first().map(drop).ok_or_else(forgotten)
        })
    }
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

fn item_of(plan: &str, ask: &str) -> ItemId {
    ActId::of(Anchor::of(&[plan]), &[ask])
}

/// Its origin is ours and not the person's, so `owed undo` leaves it alone.
fn own_command(id: ActId, acts: Vec<Act>) -> Command {
    Command::new(id, "run".to_owned(), Origin::Injected, OWED, acts)
}
