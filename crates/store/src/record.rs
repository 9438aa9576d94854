//! Reading records back.

use owed_ledger::{ConversationId, RecordedAt};
use rusqlite::{Params, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Store};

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
}

impl Store {
    /// One conversation's records of one kind, oldest first.
    pub fn records<R: Record>(&self, conversation: &ConversationId) -> Result<Vec<Stored<R>>, Error> {
        self.select_records("AND c.id = ?2", params![R::KIND, conversation.as_str()])
    }

    /// Every conversation's records of one kind, oldest first.
    pub fn all_records<R: Record>(&self) -> Result<Vec<Stored<R>>, Error> {
        self.select_records("", [R::KIND])
    }

    /// How many records of any kind there are.
    pub fn record_count(&self) -> Result<i64, Error> {
        Ok(self.connection.query_row("SELECT count(*) FROM records", [], |row| row.get(0))?)
    }

    fn select_records<R: Record>(&self, condition: &str, params: impl Params) -> Result<Vec<Stored<R>>, Error> {
        let sql = format!(
            "SELECT c.id, r.recorded_at, r.body FROM records r JOIN conversations c ON c.key = r.conversation
             WHERE r.kind = ?1 {condition} ORDER BY r.seq"
        );
        self.select(&sql, params, |row| {
            let record = crate::query::json(row, 2)?;
            Ok(Stored { conversation: ConversationId(row.get(0)?), recorded: RecordedAt(row.get(1)?), record })
        })
    }
}
