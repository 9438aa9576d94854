//! A run's own folder: its lock, its worktrees, and the request to cancel it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crate::Error;

const WORKTREE: &str = "worktree";
const NEW: &str = "new";
const JOB_PREFIX: &str = "job-";
const POLL: Duration = Duration::from_millis(20);
/// [`Folder::is_running`] holds the lock for an instant, so a runner tries for this long before it gives up.
const LOCK_PATIENCE: Duration = Duration::from_millis(300);
const ENDING_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub struct Folder(PathBuf);

/// Holds one worktree, and the files that go with it. Job 0 has the run's folder itself.
pub(crate) struct JobFolder {
    pub(crate) run: Folder,
    pub(crate) number: usize,
    path: PathBuf,
}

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
        let job = path.parent().filter(|parent| parent.ends_with(WORKTREE)).and_then(Path::parent);
        job.is_some_and(|job| job.ancestors().take(2).any(|run| Self(run.to_owned()).was_taken_here()))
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

    pub(crate) fn job(&self, number: usize) -> JobFolder {
        let path = if number == 0 { self.0.clone() } else { self.0.join(format!("{JOB_PREFIX}{number}")) };
        JobFolder { run: self.clone(), number, path }
    }

    /// The jobs that any runner has had.
    pub(crate) fn jobs(&self) -> Result<Vec<JobFolder>, Error> {
        let number = |entry: fs::DirEntry| entry.file_name().to_str()?.strip_prefix(JOB_PREFIX)?.parse().ok();
        let others = fs::read_dir(&self.0)?.flatten().filter_map(number);
        Ok([0].into_iter().chain(others).map(|number| self.job(number)).collect())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    fn create(&self, name: &str) -> io::Result<File> {
        fs::create_dir_all(&self.0)?;
        File::create(self.0.join(name))
    }
}

impl JobFolder {
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Notes whether the worktree is new, and so has nothing of a stretch that an earlier runner began.
    pub(crate) fn mark_new(&self, is_new: bool) -> io::Result<()> {
        fs::create_dir_all(&self.path)?;
        match (is_new, self.is_new()) {
            (true, _) => File::create(self.path.join(NEW)).map(drop),
            (false, true) => fs::remove_file(self.path.join(NEW)),
            (false, false) => Ok(()),
        }
    }

    pub(crate) fn is_new(&self) -> bool {
        self.path.join(NEW).exists()
    }

    /// The worktree has the repository's name, because a conversation is listed under the name of its folder.
    pub(crate) fn worktree(&self, repository: &str) -> PathBuf {
        self.path.join(WORKTREE).join(Path::new(repository).file_name().unwrap_or(WORKTREE.as_ref()))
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
