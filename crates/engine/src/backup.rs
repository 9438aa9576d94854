//! Keeps the backup of what transcripts cannot rebuild, and puts its records back.

use owed_store::{Lacking, PortableRecord, Record, Route, backup_beside};

use crate::records::{About, Brackets, Entries, Turns};
use crate::{Engine, Result};

const REBUILT_KINDS: [&str; 4] = [About::KIND, Turns::KIND, Entries::KIND, Brackets::KIND];

impl Engine {
    /// Brings the backup up to date after each durable change. A hook has no time for that.
    #[must_use]
    pub fn with_backups(mut self) -> Self {
        self.keeps_backup = true;
        self
    }

    pub fn back_up(&self) -> Result<()> {
        Ok(self.store().back_up(&REBUILT_KINDS)?)
    }

    /// The change is stored, so a failure here is not the command's. `owed doctor` reports it.
    pub(crate) fn back_up_change(&self) {
        if self.keeps_backup {
            self.back_up().ok();
        }
    }

    /// What the backup holds and the store does not, but for the conversations that are barred.
    pub fn lacking(&self) -> Result<Lacking> {
        let Some(backup) = self.store_path().and_then(backup_beside) else { return Ok(Lacking::default()) };
        let mut lacking = self.store().lacking(&backup, self.owner())?;
        for conversation in std::mem::take(&mut lacking.conversations) {
            if self.is_barred(&conversation)? && self.store().head(&conversation.id)?.is_none() {
                lacking.records.retain(|record| record.conversation != conversation.id);
            } else {
                lacking.conversations.push(conversation);
            }
        }
        Ok(lacking)
    }

    /// Adds records of the backup. They were written on this machine, and count so again.
    pub fn put_back(&self, records: &[PortableRecord]) -> Result<()> {
        self.store().receive(records, Route::Written)?;
        self.read_again_if_outdated()
    }
}
