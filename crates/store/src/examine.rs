//! Tells a damaged store from a sound one.

use owed_ledger::ConversationId;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde::de::IgnoredAny;

use crate::{Error, Route, Select, Store};

/// What the caller, who knows the kinds of record, makes of one.
#[derive(Debug)]
pub enum Inspection {
    Sound,
    /// Sound, and it names its conversation.
    About(ConversationId),
    /// JSON, but not that of its kind.
    Misshapen,
}

/// Takes a record's kind and its JSON.
pub type Inspect = fn(&str, &str) -> Inspection;

impl Store {
    /// Checks every page, and then reads every record and cache as a command would. It changes nothing.
    pub fn examine(&self, inspect: Inspect) -> Result<(), Error> {
        self.check_pages_and_lock().and_then(|()| self.read_everything(inspect)).map_err(Error::or_damage)
    }

    fn check_pages_and_lock(&self) -> Result<(), Error> {
        check_pages(&self.connection)?;
        Ok(self.connection.execute_batch("BEGIN IMMEDIATE; ROLLBACK")?)
    }

    fn read_everything(&self, inspect: Inspect) -> Result<(), Error> {
        let own = self.definitions()?;
        if let Some((name, ..)) = Self::in_memory()?.definitions()?.iter().find(|sound| !own.contains(sound)) {
            return Err(Error::Damaged(format!("the definition of {name} is wrong or missing")));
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
        self.stamps("")?;
        self.unfiled()?;
        self.skipped_lines().map(drop)
    }

    /// The name of each table and index, its declared columns, and the columns that it is ordered by.
    fn definitions(&self) -> Result<Vec<(String, String, String)>, Error> {
        let sql = r#"
            SELECT s.name,
                   (SELECT json_group_array(json_array(name, type, "notnull", pk)) FROM pragma_table_info(s.name)),
                   (SELECT json_group_array(name) FROM pragma_index_xinfo(s.name))
            FROM sqlite_schema s WHERE rootpage > 0 AND tbl_name NOT GLOB 'sqlite_*'"#;
        self.select(sql, [], |row| Ok(row.try_into()?))
    }
}

pub(crate) fn check_pages(connection: &Connection) -> Result<(), Error> {
    let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(Error::Damaged(verdict.lines().last().unwrap_or_default().to_owned())) }
}

/// An error if the record is damaged. One from another store may have the shape that a newer release gave it.
pub(crate) fn inspect_record(
    kind: &str,
    body: ValueRef<'_>,
    is_local: bool,
    inspect: Inspect,
) -> Result<Inspection, Error> {
    let json = &crate::body::unpack(body)?;
    serde_json::from_str::<IgnoredAny>(json)?;
    match inspect(kind, json) {
        Inspection::Misshapen if is_local => Err(Error::Damaged(format!("a `{kind}` record has the wrong shape"))),
        inspection => Ok(inspection),
    }
}
