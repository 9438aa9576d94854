//! Opening a store, and creating it.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::files::{LOG, create_private, side_file};
use crate::format::{self, MIGRATIONS};
use crate::migrate::{migrate, version};
use crate::{Error, Store, is_lost, read_only};

/// A longer log is not left behind, because the next process to open the store must read all of it.
const LOG_BYTES_LEFT_MAX: u64 = 1 << 20;

/// Room for a whole commit and the indexes, so that no page is written or read twice.
const SECOND_CACHE_KIB: i64 = 8 << 10;

/// Whoever will wait less than this for a lock has no more time than that for a migration either.
const PATIENCE_FOR_ANY_MIGRATION: Duration = Duration::from_secs(10);

impl Store {
    /// Opens the store, creating or migrating it as needed. Waits up to `patience` whenever another process writes.
    pub fn open(path: &Path, patience: Duration) -> Result<Self, Error> {
        let is_lost = is_lost(path);
        create_private(path)?;
        let file = file_number(path);
        let store = Self::connect(path, patience);
        // A recovery replaced the file while we waited for its lock, and the log at this path is the new one's.
        if file_number(path) != file {
            drop(store);
            return Self::open(path, patience);
        }
        let store = store.map_err(|error| format::explain(path, error))?;
        if is_lost {
            store.set_began_anew(true)?;
        }
        Ok(store)
    }

    fn connect(path: &Path, patience: Duration) -> Result<Self, Error> {
        let time_max = (patience < PATIENCE_FOR_ANY_MIGRATION).then_some(patience);
        let connection = connection(path, patience)?;
        read_only::mend_log_modes(&connection);
        match Self::prepare(connection, patience, time_max) {
            Err(error) if cannot_be_written(&error) => {
                Self::with_stored_id(read_only::connection(path, time_max.is_none())?)
            }
            prepared => prepared,
        }
    }

    /// Checks what the connection leads to, and migrates it if that takes no more than `time_max`.
    pub(crate) fn prepare(
        mut connection: Connection,
        patience: Duration,
        time_max: Option<Duration>,
    ) -> Result<Self, Error> {
        if version(&connection, MIGRATIONS.len())? < MIGRATIONS.len() {
            use_write_ahead_log(&connection, patience)?;
            migrate(&mut connection, MIGRATIONS, time_max)?;
        }
        // Transcripts can be read again after a power cut; `commit_durably` is for what cannot.
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        Self::with_stored_id(connection)
    }

    pub fn in_memory() -> Result<Self, Error> {
        let mut connection = Connection::open_in_memory()?;
        migrate(&mut connection, MIGRATIONS, None)?;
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

/// SQLite says the second where it cannot make its log, as on a disk that is read-only.
fn cannot_be_written(error: &Error) -> bool {
    matches!(error, Error::ReadOnly)
        || matches!(error, Error::Sqlite(cause) if cause.sqlite_error_code() == Some(ErrorCode::CannotOpen))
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
