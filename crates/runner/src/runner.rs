//! Does what the run's state calls for, and records each result before the next step.

use owed_protocols::plan::Power;
use owed_protocols::plan::contract::{Kind, UnitEntry};

use crate::brief::{brief, question};
use crate::git::Worktree;
use crate::progress::Action;
use crate::shell::Shell;
use crate::{Error, Event, Lock, Progress, Ran, Repository, SetAside, Stretch, branch};

/// Runs until the plan has run or is stopped. `record` must make each event durable before it returns.
pub fn run<E: From<Error>>(
    progress: &mut Progress<'_>,
    lock: &Lock,
    record: &mut dyn FnMut(&Event) -> Result<(), E>,
) -> Result<(), E> {
    tidy(progress, lock, record)?;
    let repository = Repository::around(progress.plan.start.repository.as_ref())?.under(lock);
    let path = lock.folder.worktree(&progress.plan.start.repository);
    let worktree = Worktree::create(&repository, &path, &branch(progress.id), progress.head())?;
    let mut runner = Runner { progress, lock, worktree, record };
    runner.record(Event::Started)?;
    let ending = match runner.work_through() {
        Ok(()) => Event::Finished,
        Err(Halt::Ended(event)) => *event,
        Err(Halt::Failed(error)) => return Err(error),
    };
    runner.record(ending)?;
    runner.leave()
}

/// Sets aside what an interrupted runner left, and frees the branch.
pub fn tidy<E: From<Error>>(
    progress: &mut Progress<'_>,
    lock: &Lock,
    record: &mut dyn FnMut(&Event) -> Result<(), E>,
) -> Result<(), E> {
    let (path, branch) = (lock.folder.worktree(&progress.plan.start.repository), branch(progress.id));
    if !path.exists() {
        return Ok(());
    }
    let repository = Repository::around(progress.plan.start.repository.as_ref())?.under(lock);
    repository.unlock(&path, &branch)?;
    match Worktree::left_at(&repository, &path, &branch) {
        Some(worktree) => Runner { progress, lock, worktree, record }.leave(),
        None => Ok(repository.remove_worktree(&path)?),
    }
}

struct Runner<'a, 'plan, E> {
    progress: &'a mut Progress<'plan>,
    lock: &'a Lock,
    worktree: Worktree,
    record: &'a mut dyn FnMut(&Event) -> Result<(), E>,
}

/// Why the work stopped early.
enum Halt<E> {
    Ended(Box<Event>),
    Failed(E),
}

impl<E: From<Error>> From<Error> for Halt<E> {
    fn from(error: Error) -> Self {
        Self::Failed(error.into())
    }
}

impl<E: From<Error>> Runner<'_, '_, E> {
    fn work_through(&mut self) -> Result<(), Halt<E>> {
        self.set_up()?;
        loop {
            match self.progress.next() {
                Action::Check(command) => drop(self.check(command, self.progress.head().to_owned())?),
                Action::Work(unit) => self.stretch(unit)?,
                Action::Close => {
                    // A pass must rest on the branch alone, and not on something that an agent left beside it.
                    self.worktree.remove_ignored()?;
                    self.set_up()?;
                    self.record(Event::Closing).map_err(Halt::Failed)?;
                }
                Action::Finish => return Ok(()),
            }
        }
    }

    fn set_up(&mut self) -> Result<(), Halt<E>> {
        let plan = self.progress.plan;
        let Some(setup) = &plan.setup else { return Ok(()) };
        let ran = self.shell(setup, plan.limits.stretch.duration(), None);
        self.worktree.reset(self.progress.head())?;
        let ran = ran?;
        if ran.succeeded() { Ok(()) } else { Err(Halt::Ended(Box::new(Event::SetupFailed { ran }))) }
    }

    fn check(&mut self, command: &str, commit: String) -> Result<Ran, Halt<E>> {
        let ran = self.shell(command, self.progress.plan.limits.check.duration(), None);
        self.worktree.reset(&commit)?;
        let ran = ran?;
        self.record(Event::Checked { command: command.to_owned(), commit, ran: ran.clone() }).map_err(Halt::Failed)?;
        Ok(ran)
    }

    fn stretch(&mut self, unit: &UnitEntry) -> Result<(), Halt<E>> {
        let (plan, attempt) = (self.progress.plan, self.progress.stretches_of(unit).count() + 1);
        self.record(Event::Began { unit: unit.name.clone(), attempt }).map_err(Halt::Failed)?;
        let time = plan.limits.stretch.duration().min(self.progress.time_left());
        let agent = self.shell(&plan.agent, time, Some((&unit.name, &brief(self.progress, unit))))?;

        let message =
            format!("{}\n\nUnit {} of plan {}, attempt {attempt}.", unit.subject, unit.name, self.progress.id);
        let commit = self.worktree.snapshot(self.progress.head(), &message)?;
        let change = commit.as_ref().map(|commit| self.worktree.change(commit)).transpose()?;
        let set_aside = commit.as_ref().map(|commit| self.objection(commit)).transpose()?.flatten();
        if let (Some(commit), Some(_)) = (&commit, &set_aside) {
            self.worktree.set_aside(commit)?;
        }
        let stretch = Stretch { unit: unit.name.clone(), question: question(&agent.output), agent, change, set_aside };
        self.record(Event::Worked(stretch)).map_err(Halt::Failed)?;
        Ok(self.worktree.reset(self.progress.head())?)
    }

    /// Why the commit must stay off the branch, if it must.
    fn objection(&mut self, commit: &str) -> Result<Option<SetAside>, Halt<E>> {
        let files = self.worktree.changed_within(commit, &self.progress.pins())?;
        if !files.is_empty() {
            return Ok(Some(SetAside::ChangedPinned { files }));
        }
        let plan = self.progress.plan;
        let [granted, withheld] = [&plan.authority, &plan.withheld].map(|lines| {
            lines.iter().filter(|line| line.kind == Power::Edit).map(|line| line.target.as_str()).collect::<Vec<_>>()
        });
        let mut files = self.worktree.changed_outside(commit, &granted)?;
        if files.is_empty() {
            files = self.worktree.changed_within(commit, &withheld)?;
        }
        if !files.is_empty() {
            return Ok(Some(SetAside::BeyondAuthority { files }));
        }
        self.worktree.reset(commit)?;
        for invariant in self.progress.checks().filter(|check| check.kind == Kind::Invariant) {
            let command = &invariant.probe.run;
            let ran = match self.progress.result_at(command, commit) {
                Some(ran) => ran.clone(),
                None => self.check(command, commit.to_owned())?,
            };
            // What did not hold before, this work did not break.
            if !ran.succeeded() && self.progress.result(command).is_some_and(Ran::succeeded) {
                let (condition, command) = (invariant.condition.to_owned(), command.clone());
                return Ok(Some(SetAside::BrokeInvariant { condition, command, ran }));
            }
        }
        Ok(None)
    }

    /// Sets aside the work of an unfinished stretch, and removes the worktree.
    fn leave(mut self) -> Result<(), E> {
        let head = self.progress.head().to_owned();
        // Between stretches, what differs is a check's litter or a checkout that was cut short.
        if self.progress.working_on.is_some()
            && let Some(commit) = self.worktree.snapshot(&head, "Work of an interrupted stretch")?
        {
            self.worktree.set_aside(&commit)?;
            self.record(Event::Salvaged { commit })?;
        }
        self.worktree.reset(&head)?;
        Ok(self.worktree.remove()?)
    }

    fn shell(&self, line: &str, time: std::time::Duration, task: Option<(&str, &str)>) -> Result<Ran, Halt<E>> {
        let shell = Shell { plan: self.progress.id, lock: self.lock, worktree: &self.worktree.path };
        shell.run(line, time, task).map_err(Error::Io)?.ok_or_else(|| Halt::Ended(Box::new(Event::Cancelled)))
    }

    fn record(&mut self, event: Event) -> Result<(), E> {
        (self.record)(&event)?;
        self.progress.apply(event);
        Ok(())
    }
}
