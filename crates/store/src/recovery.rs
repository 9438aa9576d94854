//! Puts a new store in the place of a damaged one.
//!
//! The new one is built apart and arrives by one rename, so that until then the damaged one says all that it did.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::files::{create_private_folder, side_file};
use crate::salvage::layout::Layout;
use crate::salvage::pages::Pages;
use crate::{Error, Inspect, Salvaged, Store, damage};

const WORKSHOP: &str = ".recovering";
const SET_ASIDE: &str = ".damaged-";
const SIDE_FILES: [&str; 2] = ["-wal", "-shm"];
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
    page_size: usize,
    workshop: Workshop,
}

/// The folder where the new store is built. Its lock keeps a second recovery out.
#[derive(Debug)]
struct Workshop {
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
        damage::check_is_ours(&path)?;
        let workshop = Workshop::open(side_file(&path, WORKSHOP))?;
        let damage = match Store::open(&path, patience).and_then(|store| store.examine(inspect)) {
            Ok(()) => return Ok(None),
            Err(Error::Damaged(damage)) => damage,
            Err(error) => return Err(error),
        };
        let file = OpenOptions::new().read(true).write(true).open(&path)?;
        let page_size = Layout::of(&Store::in_memory()?)?.page_size;
        Ok(Some(Self { damage, guard: shut_out_others(&path, patience)?, path, file, page_size, workshop }))
    }

    /// The new store, with all that could be read and no caches. Close it before [`Self::finish`].
    pub fn salvage(&self, inspect: Inspect) -> Result<(Store, Salvaged), Error> {
        let mut store = Store::open(&self.workshop.new_store(), Duration::ZERO)?;
        let layout = Layout::of(&store)?;
        let salvaged = store.salvage(&Pages::new(&self.file, &self.path, self.page_size)?, &layout, inspect)?;
        Ok((store, salvaged))
    }

    /// Sets the damaged store aside, in the folder that it returns, and moves the new one in.
    pub fn finish(self) -> Result<PathBuf, Error> {
        let new_store = self.workshop.new_store();
        // Closing it moved its log into it, unless the disk is full, which closing does not report.
        if side_file(&new_store, "-wal").exists() {
            return Err(Error::Full);
        }
        OpenOptions::new().write(true).open(&new_store)?.sync_all()?;
        let set_aside = self.copy_aside()?;
        // The old log must be gone before the new store arrives, and what it holds must not go with it.
        Pages::new(&self.file, &self.path, self.page_size)?.checkpoint()?;
        // Windows renames nothing over an open file, and so keeps other processes out by itself.
        let _held = cfg!(unix).then_some((self.guard, self.file));
        for suffix in SIDE_FILES {
            unless_missing(fs::remove_file(side_file(&self.path, suffix)))?;
        }
        fs::rename(new_store, &self.path)?;
        sync_folder(self.path.parent().unwrap_or(&self.path));
        Ok(set_aside)
    }

    fn copy_aside(&self) -> io::Result<PathBuf> {
        let copies = self.workshop.draft().join("damaged");
        create_private_folder(&copies)?;
        let copy = copies.join(self.path.file_name().unwrap_or_default());
        copy_readable(&self.file, &copy)?;
        for suffix in SIDE_FILES {
            let original = File::open(side_file(&self.path, suffix));
            unless_missing(original.and_then(|file| copy_readable(&file, &side_file(&copy, suffix))))?;
        }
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
    let starts = [SET_ASIDE, WORKSHOP].map(|suffix| side_file(&store, suffix).to_string_lossy().into_owned());
    let entries = store.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let mut copies: Vec<_> = entries.map(|entry| entry.path()).collect();
    copies.retain(|path| starts.iter().any(|start| path.to_string_lossy().starts_with(start)));
    copies.sort();
    copies
}

impl Workshop {
    /// Clears what an interrupted recovery left.
    fn open(folder: PathBuf) -> Result<Self, Error> {
        create_private_folder(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Busy,
            TryLockError::Error(error) => error.into(),
        })?;
        let workshop = Self { folder, lock: Some(lock) };
        unless_missing(fs::remove_dir_all(workshop.draft()))?;
        Ok(workshop)
    }

    fn draft(&self) -> PathBuf {
        self.folder.join("draft")
    }

    fn new_store(&self) -> PathBuf {
        self.draft().join("new.db")
    }
}

impl Drop for Workshop {
    fn drop(&mut self) {
        // Windows may remove no folder with an open file in it.
        self.lock.take_if(|_| cfg!(windows));
        // The next recovery clears whatever stays.
        fs::remove_dir_all(&self.folder).ok();
    }
}

/// Fails while another process has the store open, since that one would go on writing to the old file.
fn shut_out_others(path: &Path, patience: Duration) -> Result<Connection, Error> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(patience)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    match connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").map_err(Error::from) {
        Err(Error::Busy) => Err(Error::Busy),
        // What is too damaged to lock is too damaged for others to write to.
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

/// Makes the names in it durable, where the system can.
fn sync_folder(folder: &Path) {
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
