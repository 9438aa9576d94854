//! A host's SQLite database, which is only ever read.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, Row};

use crate::json::Str;

const MAGIC: &[u8] = b"SQLite format 3\0";

/// The file beside a transcript that may hold its latest changes: a database's write-ahead log.
pub fn companion(path: &Path) -> Option<PathBuf> {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("db")).then(|| write_ahead_log(path))
}

/// Looks only into a plain file, since what is read from a pipe is gone.
pub(crate) fn is_database(path: &Path) -> bool {
    let mut magic = [0; MAGIC.len()];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == MAGIC
}

/// Where SQLite keeps the changes that it has not yet moved into the database.
fn write_ahead_log(path: &Path) -> PathBuf {
    let mut log = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()).into_os_string();
    log.push("-wal");
    log.into()
}

pub fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
    // With no log, the host is not running. Only an immutable connection then leaves no log and index behind.
    let mode = if write_ahead_log(path).exists() { "mode=ro" } else { "immutable=1" };
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    Connection::open_with_flags(format!("file:{escaped}?{mode}"), flags)
}

pub fn tables(connection: &Connection) -> rusqlite::Result<BTreeSet<String>> {
    connection
        .prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?
        .query_map([], |row| row.get(0))?
        .collect()
}

/// A column's text, if the table has it.
pub fn column<'a>(row: &'a Row, name: &str) -> Str<'a> {
    let bytes = row.get_ref(name).ok().and_then(|value| value.as_bytes().ok());
    Str(bytes.map(|bytes| owed_files::text(bytes.trim_ascii()).text))
}
