//! Small facts about the store itself, by name.

use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Store};

impl Store {
    /// `None` if it is missing or has another shape.
    pub fn note<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        self.select_if_readable("SELECT body FROM notes WHERE name = ?1", [name])
    }

    pub fn set_note(&self, name: &str, note: &impl Serialize) -> Result<(), Error> {
        write(&self.connection, name, note)
    }
}

pub(crate) fn write(connection: &Connection, name: &str, note: &impl Serialize) -> Result<(), Error> {
    connection.execute("INSERT OR REPLACE INTO notes VALUES (?1, ?2)", params![name, serde_json::to_string(note)?])?;
    Ok(())
}
