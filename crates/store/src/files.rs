//! The store's file, and those beside it. Only their owner may read them.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::Connection;

use crate::Store;

/// What SQLite adds to a store's name for its write-ahead log, and for the log's index.
pub(crate) const LOG: &str = "-wal";
pub(crate) const LOG_INDEX: &str = "-shm";
/// What it adds for a database that has no such log.
pub(crate) const JOURNAL: &str = "-journal";
pub(crate) const BACKUP: &str = ".backup";
pub(crate) const RULE_CACHE: &str = ".rules";
pub(crate) const SEARCH_INDEX: &str = "-search";

impl Store {
    /// `None` for a store in memory.
    pub(crate) fn side_file(&self, suffix: &str) -> Option<PathBuf> {
        path_of(&self.connection).map(|path| side_file(&path, suffix))
    }
}

/// `None` for a store in memory.
pub(crate) fn path_of(connection: &Connection) -> Option<PathBuf> {
    connection.path().filter(|path| !path.is_empty()).map(PathBuf::from)
}

pub(crate) fn has_bytes(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > 0)
}

/// Makes the names in it durable, where the system can.
pub(crate) fn sync_folder(folder: &Path) {
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
}

pub(crate) fn side_file(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// SQLite gives its side files the mode of the main one, so only that needs to be made here.
pub(crate) fn create_private(path: &Path) -> io::Result<()> {
    if path.is_file() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create_private_folder)?;
    let mut file = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    file.create(true).append(true).open(path).map(drop)
}

/// With any folders above it that are missing.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

pub(crate) fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// `None` for a store in memory.
pub(crate) fn rule_cache_path(connection: &Connection) -> Option<PathBuf> {
    path_of(connection).map(|path| side_file(&path, RULE_CACHE))
}

pub(crate) fn drop_rule_cache(connection: &Connection) -> io::Result<()> {
    rule_cache_path(connection).map_or(Ok(()), |path| unless_missing(fs::remove_file(path)))
}

/// When the store at this path was last written to. It costs far less than opening it.
pub fn last_written(path: &Path) -> Option<SystemTime> {
    // SQLite keeps the log where the store's links lead, and a reader makes an empty one.
    let path = fs::canonicalize(path).ok()?;
    let files = [side_file(&path, LOG), path].into_iter().filter_map(|file| fs::metadata(file).ok());
    files.filter(|file| file.len() > 0).filter_map(|file| file.modified().ok()).max()
}
