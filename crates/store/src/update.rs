//! Writing. An update is encoded before the store is locked, so that threads do that work in parallel.

use owed_ledger::{Attendance, Conversation, ConversationId, Item, ItemId, RecordedAt, SaidAt, Standing, TurnId};
use rusqlite::{OptionalExtension, Transaction, TransactionBehavior, params};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Progress, Record, Store};

/// New records for one conversation, with the changes to its caches that follow from them.
#[derive(Debug)]
pub struct Update {
    conversation: ConversationId,
    /// The revision that it was computed from: 0 for a new conversation.
    revision: i64,
    recorded: RecordedAt,
    records: Vec<(&'static str, String)>,
    turn_hashes: Vec<i64>,
    head: Option<NewHead>,
    clears_caches: bool,
    items: Vec<(ItemId, bool, String)>,
    standings: Vec<(ItemId, String)>,
    removed: Vec<(&'static str, ItemId)>,
}

#[derive(Debug)]
struct NewHead {
    about: String,
    /// None for a subagent, whose conversation nobody would come back to.
    folder: Option<String>,
    reader: u32,
    last_at: SaidAt,
    checkpoint: String,
}

impl Update {
    pub fn new(conversation: ConversationId, revision: i64, recorded: RecordedAt) -> Self {
        Self {
            conversation,
            revision,
            recorded,
            records: Vec::new(),
            turn_hashes: Vec::new(),
            head: None,
            clears_caches: false,
            items: Vec::new(),
            standings: Vec::new(),
            removed: Vec::new(),
        }
    }

    pub fn append<R: Record>(&mut self, record: &R) -> Result<(), Error> {
        self.records.push((R::KIND, serde_json::to_string(record)?));
        Ok(())
    }

    pub fn confirm_turn(&mut self, turn: &TurnId) {
        self.turn_hashes.push(turn_hash(turn));
    }

    /// A new conversation must have this.
    pub fn set_head(
        &mut self,
        about: &Conversation,
        reader: u32,
        last_at: SaidAt,
        checkpoint: &impl Serialize,
    ) -> Result<(), Error> {
        let folder = about.folder.clone().filter(|_| about.attendance != Attendance::Subagent);
        let (about, checkpoint) = (serde_json::to_string(about)?, serde_json::to_string(checkpoint)?);
        self.head = Some(NewHead { about, folder, reader, last_at, checkpoint });
        Ok(())
    }

    /// Drops the conversation's cached items and standings before this update's are written.
    pub fn clear_caches(&mut self) {
        self.clears_caches = true;
    }

    pub fn put_item(&mut self, item: &Item) -> Result<(), Error> {
        self.items.push((item.id, item.is_worth_raising(), serde_json::to_string(item)?));
        Ok(())
    }

    pub fn put_standing(&mut self, standing: &Standing) -> Result<(), Error> {
        self.standings.push((standing.id, serde_json::to_string(standing)?));
        Ok(())
    }

    pub fn remove_item(&mut self, id: ItemId) {
        self.removed.push(("items", id));
    }

    pub fn remove_standing(&mut self, id: ItemId) {
        self.removed.push(("standings", id));
    }

    fn write(&self, transaction: &Transaction<'_>) -> Result<(), Error> {
        let key = self.write_head(transaction)?;
        let mut insert = transaction
            .prepare_cached("INSERT INTO records (conversation, kind, recorded_at, body) VALUES (?1, ?2, ?3, ?4)")?;
        for (kind, body) in &self.records {
            insert.execute(params![key, kind, self.recorded.0, body])?;
        }
        let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO turn_ids VALUES (?1, ?2)")?;
        for hash in &self.turn_hashes {
            insert.execute([key, *hash])?;
        }
        if self.clears_caches {
            transaction.execute("DELETE FROM items WHERE conversation = ?1", [key])?;
            transaction.execute("DELETE FROM standings WHERE conversation = ?1", [key])?;
        }
        for (table, id) in &self.removed {
            let sql = format!("DELETE FROM {table} WHERE conversation = ?1 AND id = ?2");
            transaction.prepare_cached(&sql)?.execute(params![key, id.to_string()])?;
        }
        for (id, worth_raising, body) in &self.items {
            let mut insert = transaction.prepare_cached("INSERT OR REPLACE INTO items VALUES (?1, ?2, ?3, ?4)")?;
            insert.execute(params![key, id.to_string(), worth_raising, body])?;
        }
        for (id, body) in &self.standings {
            let mut insert = transaction.prepare_cached("INSERT OR REPLACE INTO standings VALUES (?1, ?2, ?3)")?;
            insert.execute(params![key, id.to_string(), body])?;
        }
        Ok(())
    }

    /// Takes the next revision, and returns the conversation's key.
    fn write_head(&self, transaction: &Transaction<'_>) -> Result<i64, Error> {
        let id = self.conversation.as_str();
        if self.revision == 0 && self.head.is_some() {
            transaction
                .prepare_cached("INSERT OR IGNORE INTO conversations VALUES (NULL, ?1, 0, 0, 0, NULL, '')")?
                .execute([id])?;
        }
        let key: i64 = transaction
            .prepare_cached("UPDATE conversations SET revision = ?2 + 1 WHERE id = ?1 AND revision = ?2 RETURNING key")?
            .query_row(params![id, self.revision], |row| row.get(0))
            .optional()?
            .ok_or(Error::Conflict)?;
        if let Some(head) = &self.head {
            transaction
                .prepare_cached(
                    "UPDATE conversations SET about = ?2, reader = ?3, last_at = ?4, folder = ?5 WHERE key = ?1",
                )?
                .execute(params![key, head.about, head.reader, head.last_at.0, head.folder])?;
            transaction
                .prepare_cached("INSERT OR REPLACE INTO checkpoints VALUES (?1, ?2)")?
                .execute(params![key, head.checkpoint])?;
        }
        Ok(key)
    }
}

impl Store {
    /// Writes all of it or none, together with how far the transcript behind it has been read.
    pub fn commit(&mut self, updates: &[Update], progress: Option<&Progress>) -> Result<(), Error> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for update in updates {
            update.write(&transaction)?;
        }
        if let Some(progress) = progress {
            progress.write(&transaction)?;
        }
        Ok(transaction.commit()?)
    }

    /// Like [`Self::commit`], and on disk when it returns: for records that no transcript could bring back.
    pub fn commit_durably(&mut self, updates: &[Update]) -> Result<(), Error> {
        self.connection.pragma_update(None, "synchronous", "FULL")?;
        let committed = self.commit(updates, None);
        self.connection.pragma_update(None, "synchronous", "NORMAL")?;
        committed
    }
}

pub(crate) fn turn_hash(turn: &TurnId) -> i64 {
    xxh3_64(turn.as_str().as_bytes()).cast_signed()
}
