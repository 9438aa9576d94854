//! OpenCode's SQLite database, which is only ever read.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use owed_ledger::Conversation;
use rusqlite::{Connection, OpenFlags, Row};

use super::Info;
use super::session::{Message, Session};
use crate::batch::{BATCH_BYTES_MAX, Sink};
use crate::json::{self, Raw, Str};
use crate::{Batch, Cursor, Error, LINE_BYTES_MAX, SkipReason, Skipped, text};

const MAGIC: &[u8] = b"SQLite format 3\0";
/// Version 2 keeps version 1's table, with the sessions that it has moved out of it.
const SESSION_TABLES: [&str; 2] = ["session_v2", "session"];

pub(crate) struct Database {
    name: String,
    connection: Connection,
    /// The sessions still to read, newest first.
    pending: Vec<Listed>,
    /// The revisions of the sessions that have been read and were at rest.
    read: BTreeSet<u64>,
    bytes: u64,
    ended: bool,
}

struct Listed {
    /// As the database has it, which is unredacted.
    id: String,
    conversation: Conversation,
    is_flat: bool,
    /// A hash that changes with the session's messages.
    revision: u64,
}

/// Whether a file of this name, in lower case, is the database. Preview releases add their channel to it.
pub(crate) fn is_named(name: &str) -> bool {
    name.starts_with("opencode") && name.ends_with(".db")
}

/// Looks only into a plain file, since what is read from a pipe is gone.
pub(crate) fn is_database(path: &Path) -> bool {
    let mut magic = [0; MAGIC.len()];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == MAGIC
}

/// Where SQLite keeps the changes that it has not yet moved into the database.
pub(crate) fn write_ahead_log(path: &Path) -> PathBuf {
    let mut log = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()).into_os_string();
    log.push("-wal");
    log.into()
}

impl Database {
    pub(crate) fn open(name: String, path: &Path, read: BTreeSet<u64>) -> Result<Self, Error> {
        let failed = |cause| Error::Database { name: name.clone(), cause };
        let connection = connect(path).map_err(failed)?;
        let tables = tables(&connection).map_err(failed)?;
        let has = |table: &str| tables.contains(table);
        if !(has("session_message") || has("message") && has("part")) || !SESSION_TABLES.into_iter().any(has) {
            return Err(Error::NotATranscript { name });
        }
        let (unchanged, pending): (Vec<_>, _) = list(&connection, &tables)
            .map_err(failed)?
            .into_iter()
            .partition(|session| read.contains(&session.revision));
        let read = unchanged.iter().map(|session| session.revision).collect();
        Ok(Self {
            name,
            connection,
            pending,
            read,
            bytes: fs::metadata(path).map_or(0, |file| file.len()),
            ended: false,
        })
    }

    /// Whole sessions, so that each batch may end any of them with provisional turns.
    pub(crate) fn next_batch(&mut self) -> Result<Option<Batch>, Error> {
        if self.ended {
            return Ok(None);
        }
        let (mut sink, mut skipped, before) = (Sink::default(), Vec::new(), self.pending.len() as u64);
        while sink.weight < BATCH_BYTES_MAX
            && let Some(listed) = self.pending.pop()
        {
            let mut session = Session::new(listed.conversation.clone());
            let read = self.read_messages(&listed, |row, message, parts| {
                let outcome = message.and_then(|message| session.read(message, parts, &mut sink));
                skipped.extend(outcome.err().map(|reason| Skipped { line: row, reason }));
            });
            read.map_err(|cause| Error::Database { name: self.name.clone(), cause })?;
            if session.finish(&mut sink) {
                self.read.insert(listed.revision);
            }
        }
        self.ended = self.pending.is_empty();
        let left = self.bytes / before.max(1) * self.pending.len() as u64;
        let bytes = std::mem::replace(&mut self.bytes, left) - left;
        Ok(Some(Batch {
            parts: sink.into_parts(self.ended),
            skipped,
            cursor: Cursor::of_sessions(self.read.clone()),
            bytes,
            is_last: self.ended,
        }))
    }

    /// Calls `read` with each message's row number, the message, and its parts.
    fn read_messages(
        &self,
        session: &Listed,
        mut read: impl FnMut(u64, Result<&Message, SkipReason>, &[Raw]),
    ) -> rusqlite::Result<()> {
        // A message and its parts must be of one moment.
        let snapshot = self.connection.unchecked_transaction()?;
        let (kind, table, order) =
            if session.is_flat { ("type", "session_message", "seq") } else { ("NULL", "message", "time_created, id") };
        let mut messages = snapshot.prepare(&format!(
            "SELECT rowid, id, {kind} AS kind, iif(octet_length(data) <= {LINE_BYTES_MAX}, data, NULL) AS data
             FROM {table} WHERE session_id = ? ORDER BY {order}"
        ))?;
        let mut rows = messages.query([&session.id])?;
        while let Some(row) = rows.next()? {
            let (id, data) = (column(row, "id"), column(row, "data"));
            let parts = if session.is_flat { Vec::new() } else { parts(&snapshot, &id)? };
            let message = match data.0.as_deref() {
                Some(data) => json::first::<Message>(data).ok_or(SkipReason::Malformed),
                None => Err(SkipReason::TooLong),
            };
            let message = message.map(|mut message| {
                message.id = id;
                message.kind.0 = column(row, "kind").0.or(message.kind.0);
                message
            });
            let parts: Vec<Raw> = parts.iter().map(|part| Raw::new(part)).collect();
            read(row.get::<_, i64>(0)?.unsigned_abs(), message.as_ref().map_err(|reason| *reason), &parts);
        }
        Ok(())
    }
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
    // With no log, OpenCode is not running. Even a reader would leave a log and its index behind, unless told so.
    let mode = if write_ahead_log(path).exists() { "mode=ro" } else { "immutable=1" };
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    Connection::open_with_flags(format!("file:{escaped}?{mode}"), flags)
}

fn tables(connection: &Connection) -> rusqlite::Result<BTreeSet<String>> {
    connection
        .prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?
        .query_map([], |row| row.get(0))?
        .collect()
}

/// Every session, newest first. Columns come and go between releases, so they are asked for by name.
fn list(connection: &Connection, tables: &BTreeSet<String>) -> rusqlite::Result<Vec<Listed>> {
    let (mut sessions, mut ids) = (Vec::new(), BTreeSet::new());
    for table in SESSION_TABLES.into_iter().filter(|table| tables.contains(*table)) {
        let mut statement = connection.prepare(&format!("SELECT * FROM {table} ORDER BY rowid DESC"))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let permission = column(row, "permission");
            let info = Info {
                id: column(row, "id"),
                parent: column(row, "parent_id"),
                title: column(row, "title"),
                directory: column(row, "directory"),
                location: Raw::default(),
                permission: Raw::new(&permission),
            };
            if ids.insert(info.id.to_string()) {
                sessions.push(listed(connection, tables, &info)?);
            }
        }
    }
    Ok(sessions)
}

fn listed(connection: &Connection, tables: &BTreeSet<String>, info: &Info) -> rusqlite::Result<Listed> {
    let has_prompt = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user'";
    let is_flat = !tables.contains("message")
        || tables.contains("session_message") && connection.prepare(has_prompt)?.exists([&*info.id])?;
    let table = if is_flat { "session_message" } else { "message" };
    let state = format!("SELECT concat_ws(' ', count(*), max(id)) FROM {table} WHERE session_id = ?");
    let state: String = connection.query_row(&state, [&*info.id], |row| row.get(0))?;
    let revision = [&*info.id, &info.title, table, &state].into_iter().fold(0, text::hash);
    // Any JSON reader holds 48 bits exactly.
    Ok(Listed { id: info.id.to_string(), conversation: info.conversation(), is_flat, revision: revision >> 16 })
}

/// A message's parts, for as long as they fit in one record.
fn parts(connection: &Connection, message: &str) -> rusqlite::Result<Vec<String>> {
    let query =
        format!("SELECT data FROM part WHERE message_id = ? AND octet_length(data) <= {LINE_BYTES_MAX} ORDER BY id");
    let mut statement = connection.prepare(&query)?;
    let mut rows = statement.query([message])?;
    let (mut parts, mut room) = (Vec::new(), LINE_BYTES_MAX);
    while let Some(row) = rows.next()? {
        let data = column(row, "data");
        if let Some(left) = room.checked_sub(data.len()) {
            parts.push(data.to_string());
            room = left;
        }
    }
    Ok(parts)
}

/// A column's text, if the table has it.
fn column<'a>(row: &'a Row, name: &str) -> Str<'a> {
    let bytes = row.get_ref(name).ok().and_then(|value| value.as_bytes().ok());
    Str(bytes.map(|bytes| owed_files::text(bytes.trim_ascii()).text))
}
