//! What the jobs of one runner share: the run's state, and the log that keeps it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use owed_protocols::plan::StoredPlan;

use crate::{Error, Event, Lock, Progress, Repository};

/// Where a run's events are kept. The person adds to it while the run goes on.
pub trait Log<E>: Sync {
    /// Makes the event durable. `after` is the run's state with it.
    fn append(&self, event: &Event, after: &Progress<'_>) -> Result<(), E>;

    /// All events, unless nothing has been added since the last call.
    fn read_if_changed(&self) -> Result<Option<Vec<Event>>, E>;
}

pub(crate) struct Journal<'a, E> {
    pub(crate) id: &'a str,
    pub(crate) plan: &'a StoredPlan,
    pub(crate) lock: &'a Lock,
    pub(crate) repository: Repository,
    progress: Mutex<Progress<'a>>,
    log: &'a dyn Log<E>,
    is_stopping: AtomicBool,
    worktrees: Mutex<()>,
}

/// Why the work stopped early.
pub(crate) enum Halt<E> {
    Ended(Box<Event>),
    Failed(E),
}

impl<E: From<Error>> From<Error> for Halt<E> {
    fn from(error: Error) -> Self {
        Self::Failed(error.into())
    }
}

impl<'a, E> Journal<'a, E> {
    pub(crate) fn new(progress: Progress<'a>, lock: &'a Lock, log: &'a dyn Log<E>) -> Self {
        let Progress { id, plan, .. } = progress;
        let repository = Repository::at(plan.start.repository.clone().into()).under(lock);
        let (progress, is_stopping, worktrees) = (Mutex::new(progress), AtomicBool::new(false), Mutex::new(()));
        Self { id, plan, lock, repository, progress, log, is_stopping, worktrees }
    }

    /// The state is locked only while `look` runs.
    pub(crate) fn read<T>(&self, look: impl FnOnce(&Progress<'a>) -> T) -> T {
        look(&locked(&self.progress))
    }

    pub(crate) fn head(&self) -> String {
        self.read(|progress| progress.head().to_owned())
    }

    pub(crate) fn record(&self, event: Event) -> Result<(), E> {
        let mut progress = locked(&self.progress);
        progress.apply(event.clone());
        self.log.append(&event, &progress)
    }

    /// Takes in what the person has said meanwhile.
    pub(crate) fn catch_up(&self) -> Result<(), E> {
        let mut progress = locked(&self.progress);
        if let Some(events) = self.log.read_if_changed()? {
            *progress = Progress::replay(self.id, self.plan, events);
        }
        Ok(())
    }

    /// Git fails if it meets a worktree that is half made, so only one is added or removed at a time.
    pub(crate) fn changing_worktrees<T>(&self, change: impl FnOnce() -> T) -> T {
        let _alone = locked(&self.worktrees);
        change()
    }

    /// Has every job stop.
    pub(crate) fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed) || self.lock.folder.is_cancelled()
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
