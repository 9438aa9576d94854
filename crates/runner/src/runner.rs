//! Does what the run's state calls for, and records each result before the next step.

mod saving;

use std::time::Duration;

use owed_protocols::plan::Power;
use owed_protocols::plan::contract::{Kind, UnitEntry};

use crate::brief::{brief, question};
use crate::git::Worktree;
use crate::progress::Action;
use crate::shell::{Role, Shell};
use crate::{CommandResult, Error, Event, Lock, Progress, Repository, SetAside, Stray, Stretch, branch};

/// Runs until the plan has run or is stopped. `record` must make each event durable before it returns.
pub fn run<E: From<Error>>(
    progress: &mut Progress<'_>,
    lock: &Lock,
    record: &mut dyn FnMut(&Event) -> Result<(), E>,
) -> Result<(), E> {
    tidy(progress, lock, record)?;
    let repository = Repository::around(progress.plan.start.repository.as_ref())?.under(lock);
    let path = lock.folder.worktree(&progress.plan.start.repository);
    lock.folder.forget_ignored();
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
    let strays = Shell { plan: progress.id, lock, worktree: &path }.end_strays().map_err(Error::Io)?;
    if !strays.is_empty() {
        let event = Event::Strays { strays };
        record(&event)?;
        progress.apply(event);
    }
    if let Some(worktree) = Worktree::left_at(&repository, &path, &branch) {
        return Runner { progress, lock, worktree, record }.leave();
    }
    // Git no longer knows the folder, so it cannot tell an agent's work from the rest, and all of it is kept.
    if lock.folder.has_had_an_agent() {
        let event = saving::keep_whole(&lock.folder, &path, record)?;
        progress.apply(event);
    }
    Ok(repository.remove_worktree(&path)?)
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
                    self.leave().map_err(Halt::Failed)?;
                    self.worktree.create_again(self.progress.head())?;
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
        let ran = self.run_line(setup, plan.limits.stretch.duration(), Role::Setup);
        self.worktree.reset(self.progress.head())?;
        self.worktree.clean()?;
        let ran = ran?;
        if ran.succeeded() { Ok(()) } else { Err(Halt::Ended(Box::new(Event::SetupFailed { ran }))) }
    }

    fn check(&mut self, command: &str, commit: String) -> Result<CommandResult, Halt<E>> {
        let ran = self.run_line(command, self.progress.plan.limits.check.duration(), Role::Check);
        self.worktree.reset(&commit)?;
        self.worktree.clean()?;
        let ran = ran?;
        self.record(Event::Checked { command: command.to_owned(), commit, ran: ran.clone() }).map_err(Halt::Failed)?;
        Ok(ran)
    }

    fn stretch(&mut self, unit: &UnitEntry) -> Result<(), Halt<E>> {
        let (plan, attempt) = (self.progress.plan, self.progress.stretches_of(unit).count() + 1);
        self.ignored()?.note_before_stretch().map_err(Error::Io)?;
        self.record(Event::Began { unit: unit.name.clone(), attempt }).map_err(Halt::Failed)?;
        let time = plan.limits.stretch.duration().min(self.progress.time_left());
        let brief = brief(self.progress, unit);
        let agent = self.run_line(&plan.agent, time, Role::Agent { unit: &unit.name, brief: &brief })?;

        let message =
            format!("{}\n\nUnit {} of plan {}, attempt {attempt}.", unit.subject, unit.name, self.progress.id);
        let commit = self.commit_work(&message).map_err(Halt::Failed)?;
        let change = commit.as_ref().map(|commit| self.worktree.change(commit)).transpose()?;
        let set_aside = commit.as_ref().map(|commit| self.objection(commit)).transpose()?.flatten();
        if let (Some(commit), Some(_)) = (&commit, &set_aside) {
            self.worktree.set_aside(commit)?;
        }
        let stretch = Stretch { unit: unit.name.clone(), question: question(&agent.output), agent, change, set_aside };
        self.record(Event::Worked(stretch)).map_err(Halt::Failed)?;
        let head = self.progress.head().to_owned();
        self.reset_keeping(&head).map_err(Halt::Failed)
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
        self.reset_keeping(commit).map_err(Halt::Failed)?;
        for invariant in self.progress.checks().filter(|check| check.kind == Kind::Invariant) {
            let command = &invariant.probe.run;
            let ran = match self.progress.result_at(command, commit) {
                Some(ran) => ran.clone(),
                None => self.check(command, commit.to_owned())?,
            };
            // The work is blamed only for an invariant that held before it.
            if !ran.succeeded() && self.progress.result(command).is_some_and(CommandResult::succeeded) {
                let (condition, command) = (invariant.condition.to_owned(), command.clone());
                return Ok(Some(SetAside::BrokeInvariant { condition, command, ran }));
            }
        }
        Ok(None)
    }

    fn run_line(&mut self, line: &str, time: Duration, role: Role<'_>) -> Result<CommandResult, Halt<E>> {
        let (ran, strays) = self.shell().run(line, time, role).map_err(Error::Io)?;
        self.report_strays(strays).map_err(Halt::Failed)?;
        ran.ok_or_else(|| Halt::Ended(Box::new(Event::Cancelled)))
    }

    fn shell(&self) -> Shell<'_> {
        Shell { plan: self.progress.id, lock: self.lock, worktree: &self.worktree.path }
    }

    fn report_strays(&mut self, strays: Vec<Stray>) -> Result<(), E> {
        if strays.is_empty() { Ok(()) } else { self.record(Event::Strays { strays }) }
    }

    fn record(&mut self, event: Event) -> Result<(), E> {
        (self.record)(&event)?;
        self.progress.apply(event);
        Ok(())
    }
}
