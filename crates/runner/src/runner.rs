//! Does what the run's state calls for. One thread decides, checks and merges; with several jobs, each stretch has its own.

use std::panic::resume_unwind;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use owed_protocols::plan::contract::UnitEntry;

use crate::job::Job;
use crate::journal::{Halt, Journal};
use crate::progress::Action;
use crate::{Error, Event, Lock, Log, Progress, Repository, UsageLimit};

const POLL: Duration = Duration::from_millis(20);
/// How long the person's answer may lie unread while agents are at work. Each look at the log costs a query.
const LOG_POLL: Duration = Duration::from_secs(1);

/// Runs until the plan has run or is stopped.
pub fn run<E: From<Error> + Send>(progress: Progress<'_>, lock: &Lock, log: &dyn Log<E>) -> Result<(), E> {
    Repository::around(progress.plan.start.repository.as_ref())?;
    let journal = &Journal::new(progress, lock, log);
    clear(journal)?;
    let lead = Job::create(journal, 0, &journal.head())?;
    journal.record(Event::Started)?;
    let ended = thread::scope(|scope| {
        let ended = Runner { journal, scope, lead, busy: Vec::new(), idle: Vec::new() }.work_through();
        journal.stop();
        ended
    });
    match ended {
        Ok(()) => journal.record(Event::Finished)?,
        Err(Halt::Ended(event)) => journal.record(*event)?,
        Err(Halt::Failed(error)) => return Err(error),
    }
    clear(journal)
}

/// Sets aside what an interrupted runner left, and frees the branch.
pub fn tidy<E: From<Error>>(progress: Progress<'_>, lock: &Lock, log: &dyn Log<E>) -> Result<(), E> {
    clear(&Journal::new(progress, lock, log))
}

fn clear<'a, E: From<Error>>(journal: &'a Journal<'a, E>) -> Result<(), E> {
    journal.lock.folder.jobs()?.into_iter().try_for_each(|folder| Job::tidy(journal, folder))
}

struct Runner<'scope, 'a, E> {
    journal: &'a Journal<'a, E>,
    scope: &'scope Scope<'scope, 'a>,
    lead: Job<'a, E>,
    busy: Vec<Busy<'scope, 'a, E>>,
    /// The other jobs whose worktrees are ready.
    idle: Vec<Job<'a, E>>,
}

struct Busy<'scope, 'a, E> {
    unit: &'a str,
    thread: ScopedJoinHandle<'scope, Result<Job<'a, E>, Halt<E>>>,
}

impl<'a, E: From<Error> + Send> Runner<'_, 'a, E> {
    fn work_through(&mut self) -> Result<(), Halt<E>> {
        let journal = self.journal;
        let jobs = journal.read(Progress::jobs);
        self.lead.set_up(&journal.head())?;
        loop {
            for Busy { thread, .. } in self.busy.extract_if(.., |busy| busy.thread.is_finished()) {
                self.idle.push(thread.join().unwrap_or_else(|panic| resume_unwind(panic))?);
            }
            journal.catch_up().map_err(Halt::Failed)?;
            let busy: Vec<_> = self.busy.iter().map(|busy| busy.unit).collect();
            match journal.read(|progress| progress.next(&busy, busy.len() < jobs)) {
                Action::Check(command) => drop(self.lead.check(command, &journal.head())?),
                Action::Merge(work) => self.lead.merge(*work)?,
                Action::Work(unit) if jobs == 1 => self.lead.stretch(unit, &journal.head())?,
                Action::Work(unit) => self.hand_out(unit),
                Action::Await => self.await_news(),
                Action::WaitOut(limit) => self.wait_out(&limit)?,
                Action::Close => self.close()?,
                Action::Finish => return Ok(()),
            }
        }
    }

    fn hand_out(&mut self, unit: &'a UnitEntry) {
        let (journal, base) = (self.journal, self.journal.head());
        // With none idle, the busy jobs are all that there are.
        let (ready, next_number) = (self.idle.pop(), self.busy.len() + 1);
        let thread = self.scope.spawn(move || {
            let create = || {
                let mut job = Job::create(journal, next_number, &base)?;
                job.set_up(&base).map(|()| job)
            };
            let mut job = ready.map_or_else(create, Ok)?;
            job.stretch(unit, &base).map(|()| job)
        });
        self.busy.push(Busy { unit: &unit.name, thread });
    }

    fn await_news(&self) {
        let started = Instant::now();
        while started.elapsed() < LOG_POLL && !self.busy.iter().any(|busy| busy.thread.is_finished()) {
            thread::sleep(POLL);
        }
    }

    /// Goes by the clock, which unlike a sleep runs on while the machine is suspended.
    fn wait_out(&self, limit: &UsageLimit) -> Result<(), Halt<E>> {
        let time_left = self.journal.read(Progress::time_left);
        let wait = |until: Timestamp| Duration::try_from(until.duration_since(Timestamp::now())).unwrap_or_default();
        let Some(until) = limit.resets_at.filter(|&until| wait(until) < time_left) else {
            return Err(Halt::Ended(Box::new(Event::LimitReached)));
        };
        let milliseconds = wait(until).as_millis() as u64;
        self.journal.record(Event::Waiting { until, milliseconds }).map_err(Halt::Failed)?;
        while Timestamp::now() < until {
            if self.journal.is_cancelled() {
                return Err(Halt::Ended(Box::new(Event::Cancelled)));
            }
            thread::sleep(POLL);
        }
        Ok(())
    }

    /// A pass must rest on the branch alone, and not on something that an agent left beside it.
    fn close(&mut self) -> Result<(), Halt<E>> {
        self.idle.iter().chain([&self.lead]).try_for_each(Job::leave).map_err(Halt::Failed)?;
        self.idle.clear();
        let head = self.journal.head();
        self.lead = Job::create(self.journal, 0, &head)?;
        self.lead.set_up(&head)?;
        self.journal.record(Event::Closing).map_err(Halt::Failed)
    }
}
