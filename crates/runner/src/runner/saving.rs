//! Saves an agent's work before anything in the worktree is removed: in a commit, or else in a folder of its own.

use std::path::{Path, PathBuf};

use super::Runner;
use crate::ignored::Ignored;
use crate::kept::move_to;
use crate::{Error, Event, Folder};

impl<E: From<Error>> Runner<'_, '_, E> {
    pub(super) fn ignored(&self) -> Result<Ignored<'_>, Error> {
        Ok(Ignored { folder: &self.lock.folder, worktree: &self.worktree.path, paths: self.worktree.ignored()? })
    }

    /// Commits a stretch's files on top of the branch, those of nested repositories as any others, and notes the
    /// ignored ones that it wrote. `None` if there is nothing to commit.
    pub(super) fn commit_work(&mut self, message: &str) -> Result<Option<String>, E> {
        let head = self.progress.head().to_owned();
        while let nested = self.worktree.nested_repositories(&head)?
            && !nested.is_empty()
        {
            self.keep(&nested)?;
        }
        let commit = self.worktree.snapshot(&head, message)?;
        self.ignored()?.note_after_stretch().map_err(Error::Io)?;
        Ok(commit)
    }

    /// Puts the files at `commit`. What is then untracked was in no commit: it could not be read, or only the agent's
    /// own rules ignored it.
    pub(super) fn reset_keeping(&mut self, commit: &str) -> Result<(), E> {
        self.worktree.reset(commit)?;
        self.keep(&self.worktree.untracked()?)?;
        Ok(self.worktree.clean()?)
    }

    /// Ends what the run started, saves what its agents left, and removes the worktree.
    pub(super) fn leave(&mut self) -> Result<(), E> {
        let strays = self.shell().end_strays().map_err(Error::Io)?;
        self.report_strays(strays)?;
        // Between stretches, what differs is a check's litter or a checkout that was cut short.
        if self.progress.working_on.is_some()
            && let Some(commit) = self.commit_work("Work of an interrupted stretch")?
        {
            self.worktree.set_aside(&commit)?;
            self.record(Event::Salvaged { commit })?;
        }
        let head = self.progress.head().to_owned();
        self.worktree.reset(&head)?;
        if self.lock.folder.has_had_an_agent() {
            let mut unsaved = self.ignored()?.written().map_err(Error::Io)?;
            unsaved.extend(self.worktree.untracked()?);
            unsaved.extend(self.worktree.detach_edited_submodules(&head)?);
            self.keep(&unsaved)?;
            self.lock.folder.forget_ignored();
        }
        Ok(self.worktree.remove()?)
    }

    /// Moves the paths out of the worktree. Their new place is recorded first, so that a report names it after a crash.
    fn keep(&mut self, paths: &[PathBuf]) -> Result<(), E> {
        if paths.is_empty() {
            return Ok(());
        }
        let (place, kept) = self.lock.folder.place_for(paths);
        self.record(Event::Kept(kept))?;
        // A path may already have been moved with a folder that holds it.
        let mut left = paths.iter().filter(|path| self.worktree.path.join(path).symlink_metadata().is_ok());
        Ok(left.try_for_each(|path| move_to(&self.worktree.path.join(path), &place.join(path))).map_err(Error::Io)?)
    }
}

/// Moves a whole worktree away, and returns the event that it has recorded.
pub(super) fn keep_whole<E: From<Error>>(
    folder: &Folder,
    worktree: &Path,
    record: &mut dyn FnMut(&Event) -> Result<(), E>,
) -> Result<Event, E> {
    let name = PathBuf::from(worktree.file_name().unwrap_or_default());
    let (place, kept) = folder.place_for(std::slice::from_ref(&name));
    let event = Event::Kept(kept);
    record(&event)?;
    move_to(worktree, &place.join(name)).map_err(Error::Io)?;
    folder.forget_ignored();
    Ok(event)
}
