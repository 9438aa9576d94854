//! A run's own folder: its lock, its worktree, and the request to cancel it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crate::Error;

const WORKTREE: &str = "worktree";
const POLL: Duration = Duration::from_millis(20);
/// [`Folder::is_running`] holds the lock for an instant, so a runner tries for this long before it gives up.
const LOCK_PATIENCE: Duration = Duration::from_millis(300);
const ENDING_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub struct Folder(PathBuf);

/// The right to run a plan. The system frees it when its holder dies, however that happens.
#[derive(Debug)]
pub struct Lock {
    pub(crate) folder: Folder,
    _file: File,
    /// A second lock, which the runner's programs inherit. They can outlive it for a moment, and the next runner waits.
    pub(crate) programs: Arc<File>,
}

impl Folder {
    pub fn new(data: &Path, plan: &str) -> Self {
        Self(data.join("runs").join(plan))
    }

    /// Notes that the plan was taken on this machine. One that was taken on another may not run commands here.
    pub fn mark_taken_here(&self) -> Result<(), Error> {
        Ok(self.create("taken").map(drop)?)
    }

    pub fn was_taken_here(&self) -> bool {
        self.0.join("taken").exists()
    }

    /// Whether `path` is where the agents of a run on this machine work, or once worked.
    pub fn is_worktree(path: &Path) -> bool {
        let run = path.parent().filter(|parent| parent.ends_with(WORKTREE)).and_then(Path::parent);
        run.is_some_and(|run| Self(run.to_owned()).was_taken_here())
    }

    pub fn lock(&self) -> Result<Lock, Error> {
        let (file, programs) = (self.create("lock")?, self.create("programs")?);
        if !within(LOCK_PATIENCE, || file.try_lock().is_ok()) {
            return Err(Error::AlreadyRunning);
        }
        // A request to cancel that is still there was meant for an earlier runner.
        fs::remove_file(self.0.join("cancel")).ok();
        if !within(ENDING_PATIENCE, || programs.try_lock().is_ok()) {
            return Err(Error::StillEnding);
        }
        Ok(Lock { folder: self.clone(), _file: file, programs: Arc::new(programs) })
    }

    pub fn is_running(&self) -> bool {
        File::open(self.0.join("lock"))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Asks the runner to stop, and waits for it. Returns whether it has.
    pub fn cancel(&self) -> Result<bool, Error> {
        self.create("cancel")?;
        Ok(within(ENDING_PATIENCE, || !self.is_running()))
    }

    /// Where a runner in the background writes its progress.
    pub fn log(&self) -> Result<(PathBuf, File), Error> {
        Ok((self.0.join("log"), self.create("log")?))
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.join("cancel").exists()
    }

    /// The worktree has the repository's name, because a conversation is listed under the name of its folder.
    pub(crate) fn worktree(&self, repository: &str) -> PathBuf {
        self.0.join(WORKTREE).join(Path::new(repository).file_name().unwrap_or(WORKTREE.as_ref()))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    fn create(&self, name: &str) -> io::Result<File> {
        fs::create_dir_all(&self.0)?;
        File::create(self.0.join(name))
    }
}

fn within(patience: Duration, mut holds: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !holds() {
        if started.elapsed() > patience {
            return false;
        }
        thread::sleep(POLL);
    }
    true
}
