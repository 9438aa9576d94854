//! Brings a stretch's work onto the branch, or sets it aside.

use super::Job;
use crate::journal::Halt;
use crate::progress::Unmerged;
use crate::{CommandResult, Error, Event, SetAside};

impl<E: From<Error>> Job<'_, E> {
    pub(crate) fn merge(&mut self, work: Unmerged<'_>) -> Result<(), Halt<E>> {
        let (Unmerged { unit, attempt, base, mut stretch }, head) = (work, self.journal.head());
        if let Some(change) = stretch.change.as_ref().filter(|_| base != head) {
            self.go_to(&head)?;
            self.at = None;
            let files = self.worktree.apply(&change.commit)?;
            if files.is_empty() {
                let commit = self.worktree.commit_index(&head, &self.message(unit, attempt))?;
                stretch.change = commit.map(|commit| self.worktree.change(&commit)).transpose()?;
            } else {
                stretch.set_aside = Some(SetAside::Conflict { files });
            }
        }
        if let Some(change) = &stretch.change {
            if stretch.set_aside.is_none() {
                stretch.set_aside = self.breakage(&change.commit, &base)?;
            }
            if stretch.set_aside.is_some() {
                self.worktree.set_aside(&change.commit)?;
            }
        }
        self.record(Event::Worked(stretch))?;
        self.go_to(&self.journal.head())
    }

    /// The first check that the commit breaks, among those that guard work begun at `base`.
    fn breakage(&mut self, commit: &str, base: &str) -> Result<Option<SetAside>, Halt<E>> {
        for guard in self.journal.read(|progress| progress.guards(base)) {
            let command = &guard.probe.run;
            let known = self.journal.read(|progress| progress.result_at(command, commit).cloned());
            let ran = known.map_or_else(|| self.check(command, commit), Ok)?;
            // The work is blamed only for what held before it.
            if !ran.succeeded() && self.journal.read(|it| it.result(command).is_some_and(CommandResult::succeeded)) {
                let (condition, command) = (guard.condition.to_owned(), command.clone());
                return Ok(Some(SetAside::BrokeInvariant { condition, command, ran }));
            }
        }
        Ok(None)
    }
}
