//! Tells a damaged store from a sound one, a newer one and somebody else's file.

use std::fs::File;
use std::path::Path;

use rusqlite::ErrorCode;
use rusqlite::types::ValueRef;
use serde::de::IgnoredAny;

use crate::open::{APPLICATION_ID, MIGRATIONS};
use crate::salvage::layout::Layout;
use crate::salvage::pages::{Pages, word};
use crate::salvage::scan;
use crate::{Error, Finding, Inspect, Route, Select, Store};

/// A store's name, unless the person gives it another.
pub const FILE_NAME: &str = "owed.db";

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
const VERSION_AT: usize = 60;
const APPLICATION_ID_AT: usize = 68;
/// How far into a file to look for signs that it is a store.
const PAGES_SEARCHED: u32 = 256;

impl Store {
    /// Checks every page, and then reads every record and cache as a command would. It changes nothing.
    pub fn examine(&self, inspect: Inspect) -> Result<(), Error> {
        self.check().and_then(|()| self.read_everything(inspect)).map_err(as_damage)
    }

    /// It also takes the write lock, and gives it back.
    fn check(&self) -> Result<(), Error> {
        let verdict: String = self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(Error::Damaged(verdict.lines().last().unwrap_or_default().to_owned()));
        }
        Ok(self.connection.execute_batch("BEGIN IMMEDIATE; ROLLBACK")?)
    }

    fn read_everything(&self, inspect: Inspect) -> Result<(), Error> {
        let own = Layout::of(self)?.trees;
        if let Some(tree) = Layout::of(&Self::in_memory()?)?.trees.iter().find(|tree| !own.contains(tree)) {
            return Err(Error::Damaged(format!("the definition of {} is wrong or missing", tree.name)));
        }
        self.select("SELECT seq, kind, body, route FROM records", [], |row| {
            let (seq, kind): (i64, String) = (row.get(0)?, row.get(1)?);
            let found = inspect_record(&kind, row.get_ref(2)?, row.get::<_, i64>(3)? == Route::Written as i64, inspect);
            found.map(drop).map_err(|_| Error::Damaged(format!("record {seq}, of the kind `{kind}`, does not parse")))
        })?;
        for head in self.heads()? {
            self.items(Select::In(&head.conversation.id))?;
            self.standings(Select::In(&head.conversation.id))?;
        }
        self.tombstones(0)?;
        self.stamps()?;
        self.skipped_lines().map(drop)
    }
}

/// An error if the record is damaged. One from another store may have the shape that a newer release gave it.
pub(crate) fn inspect_record(
    kind: &str,
    body: ValueRef<'_>,
    is_local: bool,
    inspect: Inspect,
) -> Result<Finding, Error> {
    let json = &crate::body::unpack(body)?;
    serde_json::from_str::<IgnoredAny>(json)?;
    match inspect(kind, json) {
        Finding::Misshapen if is_local => Err(Error::Damaged(format!("a `{kind}` record has the wrong shape"))),
        finding => Ok(finding),
    }
}

/// Why the file at `path` could not be opened, given what SQLite said.
pub(crate) fn explain(path: &Path, error: Error) -> Error {
    let error = as_damage(error);
    if !matches!(error, Error::Foreign | Error::Damaged(_)) {
        return error;
    }
    match (check_is_ours(path), error) {
        (Err(refusal), _) => refusal,
        (Ok(()), Error::Foreign) => Error::Damaged("its header is destroyed".to_owned()),
        (Ok(()), error) => error,
    }
}

/// Fails unless the file is a store, however damaged, of a version that we know. It only reads.
pub(crate) fn check_is_ours(path: &Path) -> Result<(), Error> {
    let (file, layout) = (File::open(path)?, Layout::of(&Store::in_memory()?)?);
    let pages = Pages::new(&file, path, layout.page_size)?;
    let header = pages.get(1).unwrap_or_default();
    let is_sqlite = header.starts_with(SQLITE_MAGIC);
    if word(&header, APPLICATION_ID_AT).map(i64::from) == Some(APPLICATION_ID) {
        let (found, known) = (word(&header, VERSION_AT).unwrap_or_default() as usize, MIGRATIONS.len());
        return if found > known { Err(Error::Newer { found, known }) } else { Ok(()) };
    }
    let roots = scan::roots(&pages, 1..=PAGES_SEARCHED);
    let has_our_schema = layout.trees.iter().all(|tree| roots.contains_key(&tree.name));
    let has_our_name = path.file_name().is_some_and(|name| name == FILE_NAME);
    let has_a_record = scan::cells(&pages, 1..=PAGES_SEARCHED)
        .any(|cell| layout.tree_shaped_like(&cell).is_some_and(|tree| tree.name == "records"));
    // Another program's database has a schema of its own, or none yet and so a single page.
    let is_anothers = is_sqlite && (pages.count == 1 || !roots.is_empty() && !roots.contains_key("tombstones"));
    if has_our_schema || !is_anothers && (has_our_name || has_a_record) { Ok(()) } else { Err(Error::Foreign) }
}

/// Our statements are fixed, so if SQLite cannot make sense of one, the schema or the header has changed under them.
fn as_damage(error: Error) -> Error {
    match error {
        Error::Sqlite(cause) if matches!(cause.sqlite_error_code(), None | Some(ErrorCode::Unknown)) => {
            Error::Damaged(cause.to_string())
        }
        error => error,
    }
}
