//! Saves an agent's work before anything in the worktree is removed: in a commit, or else in a folder of its own.

use std::path::PathBuf;

use super::{Job, in_shell, report_strays};
use crate::folder::JobFolder;
use crate::git::Worktree;
use crate::ignored::Ignored;
use crate::journal::{Halt, Journal};
use crate::kept::move_to;
use crate::{Error, Event, branch};

impl<'a, E: From<Error>> Job<'a, E> {
    /// Sets aside what an interrupted runner left in the folder, and removes its worktree.
    pub(crate) fn tidy(journal: &'a Journal<'a, E>, folder: JobFolder) -> Result<(), E> {
        let (path, branch) = (folder.worktree(&journal.plan.start.repository), branch(journal.id));
        if !path.exists() {
            return Ok(());
        }
        journal.repository.unlock(&path, &branch)?;
        if let Some(worktree) = Worktree::left_at(&journal.repository, &path, &branch, folder.number == 0) {
            return Self { journal, folder, worktree, at: None }.leave();
        }
        end_strays(journal, &folder)?;
        // Git no longer knows the folder, so it cannot tell an agent's work from the rest, and all of it is kept.
        if folder.has_had_an_agent() {
            let name = PathBuf::from(path.file_name().unwrap_or_default());
            let (place, kept) = folder.place_for(std::slice::from_ref(&name));
            journal.record(Event::Kept(kept))?;
            move_to(&path, &place.join(name)).map_err(Error::Io)?;
            folder.forget_ignored();
        }
        Ok(journal.repository.remove_worktree(&path)?)
    }

    pub(super) fn ignored(&self) -> Result<Ignored<'_>, Error> {
        Ok(Ignored { folder: &self.folder, worktree: &self.worktree.path, paths: self.worktree.ignored()? })
    }

    /// Commits a stretch's files on top of `base`, those of nested repositories as any others, and notes the
    /// ignored ones that it wrote. `None` if there is nothing to commit.
    pub(super) fn commit_work(&self, base: &str, message: &str) -> Result<Option<String>, E> {
        while let nested = self.worktree.nested_repositories(base)?
            && !nested.is_empty()
        {
            self.keep(&nested)?;
        }
        let commit = self.worktree.snapshot(base, message)?;
        self.ignored()?.note_after_stretch().map_err(Error::Io)?;
        Ok(commit)
    }

    /// Puts the files at `commit`. What is then untracked was in no commit: it could not be read, or only the agent's
    /// own rules ignored it.
    pub(super) fn go_to(&mut self, commit: &str) -> Result<(), Halt<E>> {
        if self.at.as_deref() != Some(commit) {
            self.worktree.reset(commit)?;
            self.keep(&self.worktree.untracked()?).map_err(Halt::Failed)?;
            self.worktree.clean()?;
            self.at = Some(commit.to_owned());
        }
        Ok(())
    }

    /// Ends what the job started, saves what its agents left, and removes the worktree.
    pub(crate) fn leave(&self) -> Result<(), E> {
        end_strays(self.journal, &self.folder)?;
        let job = self.folder.number;
        // Between stretches, what differs is a check's litter or a checkout that was cut short.
        if let Some(base) = self.journal.read(|progress| progress.base_under_way(job))
            && !self.folder.is_new()
            && let Some(commit) = self.commit_work(&base, "Work of an interrupted attempt")?
        {
            self.worktree.set_aside(&commit)?;
            self.journal.record(Event::Salvaged { commit, job })?;
        }
        let head = self.journal.head();
        self.worktree.reset(&head)?;
        if self.folder.has_had_an_agent() {
            let mut unsaved = self.ignored()?.written().map_err(Error::Io)?;
            unsaved.extend(self.worktree.untracked()?);
            unsaved.extend(self.worktree.detach_edited_submodules(&head)?);
            self.keep(&unsaved)?;
            self.folder.forget_ignored();
        }
        Ok(self.journal.changing_worktrees(|| self.worktree.remove())?)
    }

    /// Moves the paths out of the worktree. Their new place is recorded first, so that a report names it after a crash.
    fn keep(&self, paths: &[PathBuf]) -> Result<(), E> {
        if paths.is_empty() {
            return Ok(());
        }
        let (place, kept) = self.folder.place_for(paths);
        self.journal.record(Event::Kept(kept))?;
        // A path may already have been moved with a folder that holds it.
        let mut left = paths.iter().filter(|path| self.worktree.path.join(path).symlink_metadata().is_ok());
        Ok(left.try_for_each(|path| move_to(&self.worktree.path.join(path), &place.join(path))).map_err(Error::Io)?)
    }
}

fn end_strays<E: From<Error>>(journal: &Journal<'_, E>, folder: &JobFolder) -> Result<(), E> {
    report_strays(journal, in_shell(journal, folder, |shell| shell.end_strays()).map_err(Error::Io)?)
}
