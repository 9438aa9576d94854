//! OpenCode's SQLite database, which is only ever read.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use owed_ledger::Conversation;
use owed_transcripts::database::{column, connect, tables};
use owed_transcripts::json::{self, Raw};
use owed_transcripts::{Batch, Batches, Cursor, Error, Fork, LINE_BYTES_MAX, Sink, SkipReason, Skipped, text};
use rusqlite::Connection;

use super::info::Info;
use super::session::{Message, Session};

/// Version 2 keeps version 1's table, with the sessions that it has moved out of it.
const SESSION_TABLES: [&str; 2] = ["session_v2", "session"];

struct Database {
    name: String,
    connection: Connection,
    /// The sessions still to read, newest first.
    pending: Vec<ListedSession>,
    /// The revisions of the sessions that have been read and were at rest.
    read: BTreeSet<u64>,
    bytes: u64,
}

struct ListedSession {
    /// This id is not redacted, since queries need it as the database has it.
    id: String,
    conversation: Conversation,
    is_flat: bool,
    /// A hash that changes with the session's messages.
    revision: u64,
}

/// Whether a file of this name, in lower case, is the database. Preview releases add their channel to it.
pub(super) fn is_named(name: &str) -> bool {
    name.starts_with("opencode") && name.ends_with(".db")
}

pub(super) fn open(path: &Path, read: &BTreeSet<u64>) -> Result<Option<Box<dyn Batches>>, Error> {
    let name = path.display().to_string();
    let failed = |cause| Error::Database { name: name.clone(), cause };
    let connection = connect(path).map_err(failed)?;
    let tables = tables(&connection).map_err(failed)?;
    let has = |table: &str| tables.contains(table);
    if !(has("session_message") || has("message") && has("part")) || !SESSION_TABLES.into_iter().any(has) {
        return Ok(None);
    }
    let sessions = list(&connection, &tables).map_err(failed)?;
    let (unchanged, pending): (Vec<_>, _) = sessions.into_iter().partition(|session| read.contains(&session.revision));
    let read = unchanged.iter().map(|session| session.revision).collect();
    let bytes = fs::metadata(path).map_or(0, |file| file.len());
    Ok(Some(Box::new(Database { name, connection, pending, read, bytes })))
}

impl Batches for Database {
    /// A batch holds whole sessions, so that it may end any of them with provisional turns.
    fn next_batch(&mut self, _: Fork) -> Result<Batch, Error> {
        let (mut sink, mut skipped, before) = (Sink::default(), Vec::new(), self.pending.len() as u64);
        while !sink.is_full()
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
        let is_last = self.pending.is_empty();
        let left = self.bytes / before.max(1) * self.pending.len() as u64;
        let bytes = std::mem::replace(&mut self.bytes, left) - left;
        let cursor = Cursor::of_sessions(self.read.clone());
        Ok(Batch { parts: sink.into_parts(is_last), skipped, cursor, bytes, is_last })
    }
}

impl Database {
    /// Calls `read` with each message's row number, the message, and its parts.
    fn read_messages(
        &self,
        session: &ListedSession,
        mut read: impl FnMut(u64, Result<&Message, SkipReason>, &[Raw]),
    ) -> rusqlite::Result<()> {
        // One transaction keeps a message and its parts consistent while the host writes.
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

/// Every session, newest first. Columns come and go between releases, so they are asked for by name.
fn list(connection: &Connection, tables: &BTreeSet<String>) -> rusqlite::Result<Vec<ListedSession>> {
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

fn listed(connection: &Connection, tables: &BTreeSet<String>, info: &Info) -> rusqlite::Result<ListedSession> {
    let has_prompt = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user'";
    let is_flat = !tables.contains("message")
        || tables.contains("session_message") && connection.prepare(has_prompt)?.exists([&*info.id])?;
    let table = if is_flat { "session_message" } else { "message" };
    let state = format!("SELECT concat_ws(' ', count(*), max(id)) FROM {table} WHERE session_id = ?");
    let state: String = connection.query_row(&state, [&*info.id], |row| row.get(0))?;
    let revision = [&*info.id, &info.title, table, &state].into_iter().fold(0, text::hash);
    // The hash is cut to 48 bits, which any JSON reader of a cursor holds exactly.
    Ok(ListedSession { id: info.id.to_string(), conversation: info.conversation(), is_flat, revision: revision >> 16 })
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
