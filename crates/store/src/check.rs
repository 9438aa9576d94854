//! Whether a store is sound.

use crate::{Error, Store};

impl Store {
    /// Reads every page, then takes the write lock and gives it back. It changes nothing.
    pub fn check(&self) -> Result<(), Error> {
        let verdict: String = self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(Error::Damaged(verdict.lines().last().unwrap_or_default().to_owned()));
        }
        Ok(self.connection.execute_batch("BEGIN IMMEDIATE; ROLLBACK")?)
    }
}
