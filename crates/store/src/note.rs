//! Small facts about the store itself, by name.

use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::body::json;
use crate::{Error, Store};

impl Store {
    /// `None` if it is missing or has another shape.
    pub fn note<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        Ok(self.select("SELECT body FROM notes WHERE name = ?1", [name], |row| Ok(json(row, 0).ok()))?.pop().flatten())
    }

    pub fn set_note(&self, name: &str, note: &impl Serialize) -> Result<(), Error> {
        write(&self.connection, name, note)
    }
}

pub(crate) fn write(connection: &Connection, name: &str, note: &impl Serialize) -> Result<(), Error> {
    connection.execute("INSERT OR REPLACE INTO notes VALUES (?1, ?2)", params![name, serde_json::to_string(note)?])?;
    Ok(())
}
