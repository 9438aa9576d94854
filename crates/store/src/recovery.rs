//! Puts a new store in the place of a damaged one.
//!
//! Nothing is written to the damaged file or its log. The new store is built from a copy of them, and is renamed in.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;

use crate::files::{LOG, LOG_INDEX, create_private_folder, side_file, sync_folder, unless_missing};
use crate::open::{connection, keep_log_on_close};
use crate::{Error, Inspect, Salvaged, Store, format};

const WORK_FOLDER: &str = ".recovering";
const SET_ASIDE: &str = ".damaged-";
/// A disk fails to read whole blocks, which are no larger than this.
const BLOCK_BYTES: u64 = 4096;

/// A damaged store that no other process is using.
#[derive(Debug)]
pub struct Recovery {
    /// What is wrong with it.
    pub damage: String,
    path: PathBuf,
    /// Keeps other processes out. It is closed before `file`, whose closing would release its lock.
    guard: Connection,
    file: File,
    work: WorkFolder,
}

/// The folder where the new store is built. Its lock keeps a second recovery out.
#[derive(Debug)]
struct WorkFolder {
    folder: PathBuf,
    lock: Option<File>,
}

impl Recovery {
    /// `None` if the store is sound. A newer store, somebody else's file and a store in use are errors.
    pub fn begin(path: &Path, patience: Duration, inspect: Inspect) -> Result<Option<Self>, Error> {
        let path = dunce::canonicalize(path)?;
        if path.metadata()?.len() == 0 {
            return Ok(None);
        }
        format::check_is_ours(&path)?;
        let work = WorkFolder::open(side_file(&path, WORK_FOLDER))?;
        let damage = match examine(&path, patience, inspect) {
            Ok(()) => return Ok(None),
            Err(Error::Damaged(damage)) => damage,
            Err(error) => return Err(error),
        };
        let file = File::open(&path)?;
        Ok(Some(Self { damage, guard: shut_out_others(&path, patience)?, path, file, work }))
    }

    /// The new store, with all that could be read and no caches. Close it before [`Self::finish`].
    pub fn salvage(&self, inspect: Inspect) -> Result<(Store, Salvaged), Error> {
        let mut store = Store::open(&self.work.new_store(), Duration::ZERO)?;
        let folder = self.work.draft().join("working");
        let salvaged = store.salvage(&self.copy_into(&folder)?, inspect)?;
        fs::remove_dir_all(folder)?;
        Ok((store, salvaged))
    }

    /// Sets the damaged store aside, in the folder that it returns, and moves the new one in.
    pub fn finish(self) -> Result<PathBuf, Error> {
        let (new_store, folder) = (self.work.new_store(), self.path.parent().unwrap_or(&self.path));
        // Closing it moved its log into it, unless the disk is full, which closing does not report.
        if side_file(&new_store, LOG).exists() {
            return Err(Error::Full);
        }
        File::options().write(true).open(&new_store)?.sync_all()?;
        log_every_page(&new_store)?;
        let set_aside = self.copy_aside()?;
        // Windows renames nothing over an open file, and so keeps other processes out by itself.
        let _held = cfg!(unix).then_some((self.guard, self.file));
        unless_missing(fs::remove_file(side_file(&self.path, LOG_INDEX)))?;
        // A log with every page overrides the old file, so this rename replaces both at once, whatever follows.
        fs::rename(side_file(&new_store, LOG), side_file(&self.path, LOG))?;
        sync_folder(folder);
        fs::rename(new_store, &self.path)?;
        sync_folder(folder);
        Ok(set_aside)
    }

    /// Copies the damaged file and its log into a new folder, and returns the file's copy.
    fn copy_into(&self, folder: &Path) -> io::Result<PathBuf> {
        create_private_folder(folder)?;
        let copy = folder.join(self.path.file_name().unwrap_or_default());
        copy_readable(&self.file, &copy)?;
        let log = File::open(side_file(&self.path, LOG));
        unless_missing(log.and_then(|log| copy_readable(&log, &side_file(&copy, LOG))))?;
        Ok(copy)
    }

    fn copy_aside(&self) -> io::Result<PathBuf> {
        let copies = self.work.draft().join("damaged");
        self.copy_into(&copies)?;
        sync_folder(&copies);
        let mut names = (1..u32::MAX).map(|number| side_file(&self.path, &format!("{SET_ASIDE}{number}")));
        let folder = names.find(|name| name.symlink_metadata().is_err()).ok_or(io::ErrorKind::AlreadyExists)?;
        fs::rename(copies, &folder)?;
        sync_folder(folder.parent().unwrap_or(&folder));
        Ok(folder)
    }
}

/// The folders in which recoveries, finished or not, have left copies of the store.
pub fn copies_beside(store: &Path) -> Vec<PathBuf> {
    let Ok(store) = dunce::canonicalize(store) else { return Vec::new() };
    let starts = [SET_ASIDE, WORK_FOLDER].map(|suffix| side_file(&store, suffix).to_string_lossy().into_owned());
    let entries = store.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let mut copies: Vec<_> = entries.map(|entry| entry.path()).collect();
    copies.retain(|path| starts.iter().any(|start| path.to_string_lossy().starts_with(start)));
    copies.sort();
    copies
}

impl WorkFolder {
    /// Clears what an interrupted recovery left.
    fn open(folder: PathBuf) -> Result<Self, Error> {
        create_private_folder(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Busy,
            TryLockError::Error(error) => error.into(),
        })?;
        let work = Self { folder, lock: Some(lock) };
        unless_missing(fs::remove_dir_all(work.draft()))?;
        Ok(work)
    }

    fn draft(&self) -> PathBuf {
        self.folder.join("draft")
    }

    fn new_store(&self) -> PathBuf {
        self.draft().join("new.db")
    }
}

impl Drop for WorkFolder {
    fn drop(&mut self) {
        // Windows may remove no folder with an open file in it.
        self.lock.take_if(|_| cfg!(windows));
        // The next recovery clears whatever stays.
        fs::remove_dir_all(&self.folder).ok();
    }
}

/// As [`Store::examine`]. Closing would move the log into the file, so that is allowed only if it is sound.
fn examine(path: &Path, patience: Duration, inspect: Inspect) -> Result<(), Error> {
    let connection = connection(path, patience)?;
    keep_log_on_close(&connection, true)?;
    let store = Store::prepare(connection, patience, None).map_err(|error| format::explain(path, error))?;
    store.examine(inspect)?;
    keep_log_on_close(&store.connection, false)
}

/// Leaves a log on the disk that holds the whole store.
fn log_every_page(store: &Path) -> Result<(), Error> {
    let connection = connection(store, Duration::ZERO)?;
    keep_log_on_close(&connection, true)?;
    Ok(connection.execute_batch("PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = FULL; VACUUM")?)
}

/// Fails while another process has the store open, since that one would go on writing to the old file.
fn shut_out_others(path: &Path, patience: Duration) -> Result<Connection, Error> {
    let connection = connection(path, patience)?;
    keep_log_on_close(&connection, true)?;
    match connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").map_err(Error::from) {
        Err(Error::Busy) => Err(Error::Busy),
        // If damage keeps us from locking it, it also keeps others from writing to it.
        _ => Ok(connection),
    }
}

/// A block that the disk cannot read becomes zeros.
fn copy_readable(mut from: &File, to: &Path) -> io::Result<()> {
    let (mut copy, metadata) = (File::create_new(to)?, from.metadata()?);
    copy.set_permissions(metadata.permissions())?;
    for start in (0..metadata.len()).step_by(BLOCK_BYTES as usize) {
        let mut block = vec![0; BLOCK_BYTES.min(metadata.len() - start) as usize];
        from.seek(SeekFrom::Start(start)).and_then(|_| from.read_exact(&mut block)).ok();
        copy.write_all(&block)?;
    }
    copy.sync_all()
}
