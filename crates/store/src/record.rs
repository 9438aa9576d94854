//! Reading records back.

use owed_ledger::{ConversationId, RecordedAt};
use rusqlite::{Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Store, StoreId};

/// Something that the store keeps for good, as JSON. Every later release must be able to read it, so a field may be
/// added with a default, and none may be renamed.
pub trait Record: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Stored<R> {
    pub conversation: ConversationId,
    pub recorded: RecordedAt,
    pub record: R,
    /// The store that wrote it.
    pub store: StoreId,
    /// Sorting by this and `store` gives one order in every store: a record comes after all that its writer had seen.
    pub tick: i64,
    /// Rises with each record that this store takes in, whatever the clock says.
    pub seq: i64,
    /// It was written here, and neither imported nor pulled.
    pub is_local: bool,
}

/// How a record came to be in this store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Written = 0,
    Imported = 1,
    Pulled = 2,
}

impl Store {
    /// One conversation's records of one kind, oldest first.
    pub fn records<R: Record>(&self, conversation: &ConversationId) -> Result<Vec<Stored<R>>, Error> {
        self.select_records("AND c.id = ?2", params![R::KIND, conversation.as_str()])
    }

    /// Those of [`Self::records`] that one store wrote.
    pub fn records_by<R: Record>(
        &self,
        conversation: &ConversationId,
        store: StoreId,
    ) -> Result<Vec<Stored<R>>, Error> {
        self.select_records("AND c.id = ?2 AND r.store = ?3", params![R::KIND, conversation.as_str(), store.0])
    }

    /// The one of [`Self::records_by`] that has this tick.
    pub fn record_by<R: Record>(
        &self,
        conversation: &ConversationId,
        store: StoreId,
        tick: i64,
    ) -> Result<Option<Stored<R>>, Error> {
        let condition = "AND c.id = ?2 AND r.store = ?3 AND r.tick = ?4";
        Ok(self.select_records(condition, params![R::KIND, conversation.as_str(), store.0, tick])?.pop())
    }

    /// Each store's newest record of one kind in a conversation, among those recorded by `known_at`.
    pub fn newest_records<R: Record>(
        &self,
        conversation: &ConversationId,
        known_at: RecordedAt,
    ) -> Result<Vec<Stored<R>>, Error> {
        let condition = "AND c.id = ?2 AND (r.tick, r.store) IN (
            SELECT max(tick), store FROM records
            WHERE kind = ?1 AND conversation = (SELECT key FROM conversations WHERE id = ?2) AND recorded_at <= ?3
            GROUP BY store)";
        self.select_records(condition, params![R::KIND, conversation.as_str(), known_at.0])
    }

    /// Every conversation's records of one kind, oldest first.
    pub fn all_records<R: Record>(&self) -> Result<Vec<Stored<R>>, Error> {
        self.select_records("", [R::KIND])
    }

    /// The stores from which records of one kind were imported or pulled into a conversation. It reads no body.
    pub fn senders<R: Record>(&self, conversation: &ConversationId) -> Result<Vec<StoreId>, Error> {
        let sql = "SELECT DISTINCT store FROM records
                   WHERE kind = ?1 AND conversation = (SELECT key FROM conversations WHERE id = ?2) AND route <> ?3";
        self.select(sql, params![R::KIND, conversation.as_str(), Route::Written as i64], |row| Ok(StoreId(row.get(0)?)))
    }

    /// Rises whenever a record arrives, or a conversation is forgotten.
    pub fn version(&self) -> Result<i64, Error> {
        let sql = "SELECT ifnull((SELECT seq FROM sqlite_sequence WHERE name = 'records'), 0)
                        + ifnull((SELECT max(seq) FROM tombstones), 0)";
        Ok(self.connection.query_row(sql, [], |row| row.get(0))?)
    }

    /// The conversations that records have arrived for after `mark`, and the mark to ask with next time.
    pub fn written_since(&self, mark: i64) -> Result<(Vec<ConversationId>, i64), Error> {
        let sql =
            "SELECT c.id, max(r.seq) FROM records r NOT INDEXED CROSS JOIN conversations c ON c.key = r.conversation
                   WHERE r.seq > ?1 GROUP BY r.conversation";
        let written: Vec<(_, i64)> = self.select(sql, [mark], |row| Ok((ConversationId(row.get(0)?), row.get(1)?)))?;
        let mark = written.iter().map(|&(_, seq)| seq).fold(mark, i64::max);
        Ok((written.into_iter().map(|(id, _)| id).collect(), mark))
    }

    /// How many records of any kind there are.
    pub fn record_count(&self) -> Result<i64, Error> {
        Ok(self.connection.query_row("SELECT count(*) FROM records", [], |row| row.get(0))?)
    }

    fn select_records<R: Record>(&self, condition: &str, params: impl Params) -> Result<Vec<Stored<R>>, Error> {
        let sql = format!(
            "SELECT c.id, r.recorded_at, r.body, r.store, r.tick, r.route, r.seq
             FROM records r JOIN conversations c ON c.key = r.conversation
             WHERE r.kind = ?1 {condition} ORDER BY r.tick, r.store"
        );
        let records = self.select(&sql, params, |row| {
            let is_local = row.get::<_, i64>(5)? == Route::Written as i64;
            let record = match crate::body::json(row, 2) {
                // A newer release may have written it. It is kept, and must not cost the records around it.
                Err(_) if !is_local => return Ok(None),
                record => record?,
            };
            let (conversation, recorded) = (ConversationId(row.get(0)?), RecordedAt(row.get(1)?));
            Ok(Some(Stored {
                conversation,
                recorded,
                record,
                store: StoreId(row.get(3)?),
                tick: row.get(4)?,
                seq: row.get(6)?,
                is_local,
            }))
        })?;
        Ok(records.into_iter().flatten().collect())
    }
}
