//! One worktree, and what is done in it. Each result is recorded before the next step.

mod merging;
mod saving;
mod stretch;

use std::time::Duration;

use crate::folder::JobFolder;
use crate::git::Worktree;
use crate::journal::{Halt, Journal};
use crate::shell::{Role, Shell};
use crate::{CommandResult, Error, Event, Stray, branch};

/// Job 0 has the branch, and runs the checks. It also runs the agent, unless the run has several jobs.
pub(crate) struct Job<'a, E> {
    journal: &'a Journal<'a, E>,
    folder: JobFolder,
    worktree: Worktree,
    /// The commit that the files are at, if they are known to be at one.
    at: Option<String>,
}

impl<'a, E: From<Error>> Job<'a, E> {
    pub(crate) fn create(journal: &'a Journal<'a, E>, number: usize, commit: &str) -> Result<Self, Error> {
        let folder = journal.lock.folder.job(number);
        folder.forget_ignored();
        folder.mark_new(true)?;
        let path = folder.worktree(&journal.plan.start.repository);
        let create = || Worktree::create(&journal.repository, &path, &branch(journal.id), number == 0, commit);
        Ok(Self { journal, folder, worktree: journal.changing_worktrees(create)?, at: Some(commit.to_owned()) })
    }

    pub(crate) fn set_up(&mut self, commit: &str) -> Result<(), Halt<E>> {
        let plan = self.journal.plan;
        let Some(setup) = &plan.setup else { return Ok(()) };
        let ran = self.run_at(commit, setup, plan.limits.stretch.duration(), Role::Setup)?;
        if ran.succeeded() { Ok(()) } else { Err(Halt::Ended(Box::new(Event::SetupFailed { ran }))) }
    }

    pub(crate) fn check(&mut self, command: &str, commit: &str) -> Result<CommandResult, Halt<E>> {
        let ran = self.run_at(commit, command, self.journal.plan.limits.check.duration(), Role::Check)?;
        self.record(Event::Checked { command: command.to_owned(), commit: commit.to_owned(), ran: ran.clone() })?;
        Ok(ran)
    }

    /// Runs a line whose changes to the files are not wanted.
    fn run_at(&mut self, commit: &str, line: &str, time: Duration, role: Role<'_>) -> Result<CommandResult, Halt<E>> {
        self.go_to(commit)?;
        let ran = self.run_line(line, time, role);
        self.worktree.reset(commit)?;
        self.worktree.clean()?;
        ran
    }

    fn run_line(&self, line: &str, time: Duration, role: Role<'_>) -> Result<CommandResult, Halt<E>> {
        let ran = in_shell(self.journal, &self.folder, |shell| shell.run(line, time, role));
        let (ran, strays) = ran.map_err(Error::Io)?;
        report_strays(self.journal, strays).map_err(Halt::Failed)?;
        ran.ok_or_else(|| Halt::Ended(Box::new(Event::Cancelled)))
    }

    fn record(&self, event: Event) -> Result<(), Halt<E>> {
        self.journal.record(event).map_err(Halt::Failed)
    }
}

fn in_shell<E, T>(journal: &Journal<'_, E>, folder: &JobFolder, act: impl FnOnce(Shell<'_>) -> T) -> T {
    let (worktree, is_cancelled) = (&folder.worktree(&journal.plan.start.repository), &|| journal.is_cancelled());
    act(Shell { plan: journal.id, lock: journal.lock, folder, worktree, is_cancelled })
}

fn report_strays<E>(journal: &Journal<'_, E>, strays: Vec<Stray>) -> Result<(), E> {
    if strays.is_empty() { Ok(()) } else { journal.record(Event::Strays { strays }) }
}
