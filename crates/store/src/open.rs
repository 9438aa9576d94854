//! Creating, checking and migrating a store.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use crate::files::{LOG, create_private, side_file};
use crate::format::{self, APPLICATION_ID, MIGRATIONS};
use crate::{Error, Store};

/// A longer log is not left behind, because the next process to open the store must read all of it.
const LOG_BYTES_LEFT_MAX: u64 = 1 << 20;

/// Room for a whole commit and the indexes, so that no page is written or read twice.
const SECOND_CACHE_KIB: i64 = 8 << 10;

impl Store {
    /// Opens the store, creating or migrating it as needed. Waits up to `patience` whenever another process writes.
    pub fn open(path: &Path, patience: Duration) -> Result<Self, Error> {
        create_private(path)?;
        let file = file_number(path);
        let store = Self::connect(path, patience);
        // A recovery replaced the file while we waited for its lock, and the log at this path is the new one's.
        if file_number(path) != file {
            drop(store);
            return Self::open(path, patience);
        }
        store.map_err(|error| format::explain(path, error))
    }

    fn connect(path: &Path, patience: Duration) -> Result<Self, Error> {
        Self::prepare(connection(path, patience)?, patience)
    }

    /// Checks what the connection leads to, and migrates it as needed.
    pub(crate) fn prepare(mut connection: Connection, patience: Duration) -> Result<Self, Error> {
        if version(&connection)? < MIGRATIONS.len() {
            use_write_ahead_log(&connection, patience)?;
            migrate(&mut connection)?;
        }
        // Transcripts can be read again after a power cut; `commit_durably` is for what cannot.
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        Self::with_stored_id(connection)
    }

    pub fn in_memory() -> Result<Self, Error> {
        let mut connection = Connection::open_in_memory()?;
        migrate(&mut connection)?;
        Self::with_stored_id(connection)
    }

    /// Another connection, which can write and wait for the disk while this one reads. A store in memory has none.
    pub fn second(&self) -> Result<Option<Self>, Error> {
        let patience: u32 = self.connection.pragma_query_value(None, "busy_timeout", |row| row.get(0))?;
        let Some(path) = self.connection.path().filter(|path| !path.is_empty()) else { return Ok(None) };
        let second = Self::connect(Path::new(path), Duration::from_millis(patience.into()))?;
        second.connection.pragma_update(None, "cache_size", -SECOND_CACHE_KIB)?;
        Ok(Some(second))
    }

    /// For a process that must end quickly. Closing normally moves the log into the file, which waits for the disk
    /// several times; this leaves that to a later process, unless the log has grown long.
    pub fn close_in_haste(self) -> Result<(), Error> {
        let log = self.connection.path().and_then(|path| fs::metadata(side_file(path.as_ref(), LOG)).ok());
        let is_short = log.is_some_and(|log| log.len() < LOG_BYTES_LEFT_MAX);
        keep_log_on_close(&self.connection, is_short)
    }

    fn with_stored_id(connection: Connection) -> Result<Self, Error> {
        let id: String = connection.query_row("SELECT body FROM notes WHERE name = 'id'", [], |row| row.get(0))?;
        Ok(Self { connection, id: serde_json::from_str(&id)? })
    }
}

pub(crate) fn connection(path: &Path, patience: Duration) -> Result<Connection, Error> {
    // Without `SQLITE_OPEN_URI`, so that a path is only ever a path.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(patience)?;
    Ok(connection)
}

/// Sets whether closing the connection leaves the log as it is. Otherwise it moves the log into the file.
pub(crate) fn keep_log_on_close(connection: &Connection, keeps: bool) -> Result<(), Error> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keeps)?;
    Ok(())
}

#[cfg(unix)]
fn file_number(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().map(|file| std::os::unix::fs::MetadataExt::ino(&file))
}

/// Elsewhere, a file that is open cannot be replaced.
#[cfg(not(unix))]
fn file_number(_: &Path) -> Option<u64> {
    None
}

/// The format version, or why the file must be left alone.
fn version(connection: &Connection) -> Result<usize, Error> {
    let (owner, found, is_empty): (i64, u32, bool) = connection.query_row(
        "SELECT application_id, user_version, NOT EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    match owner {
        APPLICATION_ID => format::check_version(found),
        0 if is_empty => Ok(0),
        _ => Err(Error::Foreign),
    }
}

/// Changing the journal mode does not wait for a lock as other statements do.
fn use_write_ahead_log(connection: &Connection, patience: Duration) -> Result<(), Error> {
    let deadline = Instant::now() + patience;
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL").map_err(Error::from) {
            Err(Error::Busy) if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
            result => return result,
        }
    }
}

fn migrate(connection: &mut Connection) -> Result<(), Error> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read again under the lock, since hooks race to create the store.
    for migration in &MIGRATIONS[version(&transaction)?..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len() as i64)?;
    Ok(transaction.commit()?)
}
