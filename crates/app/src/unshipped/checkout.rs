//! A conversation's repository, asked whether work is still uncommitted or unpushed.

use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use owed_evidence::Unshipped;
use owed_ledger::{Conversation, SaidAt};
use owed_runner::Repository;

use crate::current::repository_of;

/// The latest files are asked about, so that git's command line stays short.
const FILES_MAX: usize = 200;
/// A formatter or an editor may write a file again just after the agent has.
const SETTLING_MICROS: i64 = 5 * 60 * 1_000_000;

pub(crate) struct Checkout {
    root: PathBuf,
    /// Where the agent's relative paths start.
    folder: PathBuf,
}

impl Checkout {
    /// `None` unless the conversation's folder is here, and in a repository.
    pub(crate) fn of(conversation: &Conversation) -> Option<Self> {
        let folder = Some(Path::new(conversation.folder.as_ref()?)).filter(|it| it.is_absolute() && it.is_dir())?;
        Some(Self { root: repository_of(folder)?.to_owned(), folder: folder.to_owned() })
    }

    /// Leaves out the files that changed well after `time`. Someone else has taken those up.
    pub(crate) fn untouched_since(&self, mut work: Unshipped, time: SaidAt) -> Unshipped {
        let modified = |path: &str| Timestamp::try_from(self.folder.join(path).metadata().ok()?.modified().ok()?).ok();
        work.uncommitted.retain(|path| modified(path).is_none_or(|at| at.as_microsecond() <= time.0 + SETTLING_MICROS));
        work
    }

    /// What is left of `work`, with whole paths. `None` if git cannot say.
    pub(crate) fn confirm(&self, work: &Unshipped) -> Option<Unshipped> {
        let repository = Repository::at(self.root.clone());
        let files: Vec<String> =
            work.uncommitted.iter().rev().filter_map(|path| self.within(path)).take(FILES_MAX).collect();
        let changed = repository.uncommitted_among(&files).ok()?;
        let uncommitted =
            changed.iter().filter(|file| files.contains(file)).map(|file| self.root.join(file).display().to_string());
        let local = if work.unpushed.is_empty() { Vec::new() } else { repository.unpushed().ok()? };
        let unpushed = work.unpushed.iter().filter(|commit| local.iter().any(|id| id.starts_with(&commit.sha)));
        Some(Unshipped { uncommitted: uncommitted.collect(), unpushed: unpushed.cloned().collect() })
    }

    /// The path from the root, as git writes it.
    fn within(&self, path: &str) -> Option<String> {
        let whole = self.folder.join(path);
        let parts = whole.strip_prefix(&self.root).ok()?.components().map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        });
        Some(parts.collect::<Option<Vec<_>>>()?.join("/")).filter(|path| !path.is_empty())
    }
}
