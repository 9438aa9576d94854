//! The one way in which records leave a store.

use owed_ledger::ConversationId;
use rusqlite::{Transaction, TransactionBehavior};

use crate::{Error, Store, files, note};

/// Every table with a `conversation` column that holds the conversation's key.
const TABLES: [&str; 7] =
    ["records", "checkpoints", "turn_ids", "items", "bundles", "standings", "conversation_sources"];
/// True while the file may still hold the bytes of something that was removed.
const NEEDS_SCRUBBING: &str = "needs-scrubbing";

impl Store {
    /// Leaves a tombstone for each conversation, removes those that are here, and counts them.
    ///
    /// Their bytes stay in the file until [`Self::scrub`].
    pub fn forget(&mut self, conversations: &[ConversationId]) -> Result<usize, Error> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let removed = remove(&transaction, &serde_json::to_string(conversations)?)?;
        if removed > 0 {
            note::write(&transaction, NEEDS_SCRUBBING, &true)?;
            files::drop_rule_cache(&transaction)?;
        }
        transaction.commit()?;
        Ok(removed)
    }

    /// If anything was removed, writes the file anew and empties its log, so that no free page keeps a copy.
    /// The search index goes too, and no copy beside the store keeps anything.
    pub fn scrub(&self) -> Result<(), Error> {
        if self.note(NEEDS_SCRUBBING)? != Some(true) {
            return Ok(());
        }
        self.drop_search_index()?;
        self.scrub_copies()?;
        self.connection.execute_batch("VACUUM")?;
        if self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            return Err(Error::Busy);
        }
        self.set_note(NEEDS_SCRUBBING, &false)
    }

    pub fn is_forgotten(&self, conversation: &ConversationId) -> Result<bool, Error> {
        let sql = "SELECT 1 FROM tombstones WHERE conversation = ?1";
        Ok(self.connection.prepare_cached(sql)?.exists([conversation.as_str()])?)
    }

    /// The forgotten conversations, oldest first, less the first `skip` of them.
    pub fn tombstones(&self, skip: usize) -> Result<Vec<ConversationId>, Error> {
        let sql = "SELECT conversation FROM tombstones ORDER BY seq LIMIT -1 OFFSET ?1";
        self.select(sql, [skip as i64], |row| Ok(ConversationId(row.get(0)?)))
    }
}

/// `ids` is a JSON array. They go in one statement for each table, since no index finds a conversation's records.
fn remove(transaction: &Transaction<'_>, ids: &str) -> Result<usize, Error> {
    const KEYS: &str = "SELECT key FROM conversations WHERE id IN (SELECT value FROM json_each(?1))";
    transaction.execute(
        "INSERT OR IGNORE INTO tombstones (conversation) SELECT value FROM json_each(?1) ORDER BY key",
        [ids],
    )?;
    if !transaction.prepare(KEYS)?.exists([ids])? {
        return Ok(0);
    }
    // Their transcripts' cursors go too, because a cursor holds the words of an unfinished reply.
    for table in ["sources", "skipped_lines"] {
        let paths = format!("SELECT path FROM conversation_sources WHERE conversation IN ({KEYS})");
        transaction.execute(&format!("DELETE FROM {table} WHERE path IN ({paths})"), [ids])?;
    }
    for table in TABLES {
        transaction.execute(&format!("DELETE FROM {table} WHERE conversation IN ({KEYS})"), [ids])?;
    }
    Ok(transaction.execute(&format!("DELETE FROM conversations WHERE key IN ({KEYS})"), [ids])?)
}
