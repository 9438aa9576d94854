//! How far each transcript has been read.

use std::collections::HashMap;

use rusqlite::{Transaction, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Store};

/// One step through a transcript.
#[derive(Debug)]
pub struct Progress {
    pub path: String,
    /// Something that changes whenever the file does; `None` until it has been read to its end.
    pub stamp: Option<String>,
    /// Where to go on from, as JSON.
    pub cursor: Option<String>,
    /// The step began at the file's first byte, so earlier reports of skipped lines no longer hold.
    pub from_start: bool,
    pub skipped: Vec<SkippedLine>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SkippedLine {
    pub path: String,
    pub line: u64,
    pub reason: String,
}

impl Progress {
    /// An unfinished step from the file's start, which clears its earlier reports of skipped lines.
    pub fn at(path: &str, cursor: Option<&impl Serialize>) -> Result<Self, Error> {
        let cursor = cursor.map(serde_json::to_string).transpose()?;
        Ok(Self { path: path.to_owned(), stamp: None, cursor, from_start: true, skipped: Vec::new() })
    }

    pub(crate) fn write(&self, transaction: &Transaction<'_>) -> Result<(), Error> {
        transaction.prepare_cached("INSERT OR REPLACE INTO sources VALUES (?1, ?2, ?3)")?.execute(params![
            self.path,
            self.stamp,
            self.cursor
        ])?;
        if self.from_start {
            transaction.prepare_cached("DELETE FROM skipped_lines WHERE path = ?1")?.execute([&self.path])?;
        }
        for skipped in &self.skipped {
            transaction
                .prepare_cached("INSERT OR REPLACE INTO skipped_lines VALUES (?1, ?2, ?3)")?
                .execute(params![skipped.path, skipped.line.cast_signed(), skipped.reason])?;
        }
        Ok(())
    }
}

impl Store {
    /// The stamp of every file that has been read to its end and whose path starts with `start`, by path.
    pub fn stamps(&self, start: &str) -> Result<HashMap<String, String>, Error> {
        let sql = "SELECT path, stamp FROM sources WHERE path >= ?1 AND path < ?1 || char(1114111) AND stamp NOT NULL";
        Ok(self.select(sql, [start], |row| Ok(row.try_into()?))?.into_iter().collect())
    }

    pub fn stamp(&self, path: &str) -> Result<Option<String>, Error> {
        Ok(self.select("SELECT stamp FROM sources WHERE path = ?1", [path], |row| Ok(row.get(0)?))?.pop().flatten())
    }

    /// Where to go on from in a file, unless the cursor is missing or has another shape.
    pub fn cursor<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Error> {
        self.select_if_readable("SELECT cursor FROM sources WHERE path = ?1", [path])
    }

    /// Makes the next sync open the files that were passed over, which are those without a cursor.
    pub fn reconsider_sources(&self) -> Result<(), Error> {
        Ok(self.connection.execute_batch("DELETE FROM sources WHERE cursor IS NULL")?)
    }

    pub fn skipped_lines(&self) -> Result<Vec<SkippedLine>, Error> {
        self.select("SELECT path, line, reason FROM skipped_lines ORDER BY path, line", [], |row| {
            Ok(SkippedLine { path: row.get(0)?, line: row.get::<_, i64>(1)?.cast_unsigned(), reason: row.get(2)? })
        })
    }
}
