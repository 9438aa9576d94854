//! Which store wrote what, and whose that store is.

use owed_ledger::ConversationId;
use serde::{Deserialize, Serialize};

use crate::body::json;
use crate::{Error, Store};

/// Drawn at random when a store is created.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct StoreId(pub(crate) i64);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    pub machine: String,
    pub person: String,
}

/// The best recording of a conversation that another store has made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Elsewhere {
    pub store: StoreId,
    pub turns: u32,
    /// The caches show that recording, because this store's own is shorter or missing.
    pub leads: bool,
    /// This store has a recording too.
    pub is_also_here: bool,
}

impl From<StoreId> for String {
    fn from(id: StoreId) -> Self {
        format!("{:016x}", id.0)
    }
}

impl TryFrom<String> for StoreId {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(|id| Self(id.cast_signed()))
    }
}

impl Store {
    pub fn id(&self) -> StoreId {
        self.id
    }

    /// Whose another store is, by the newest record that has arrived from it.
    pub fn owner(&self, store: StoreId) -> Result<Option<Owner>, Error> {
        let sql = "SELECT machine, person FROM stores WHERE id = ?1";
        Ok(self.select(sql, [store.0], |row| Ok(Owner { machine: row.get(0)?, person: row.get(1)? }))?.pop())
    }

    /// Whether any conversation has a recording of another store's.
    pub fn has_any_elsewhere(&self) -> Result<bool, Error> {
        Ok(self.connection.prepare_cached("SELECT 1 FROM conversations WHERE elsewhere <> 'null'")?.exists([])?)
    }

    pub fn elsewhere(&self, conversation: &ConversationId) -> Result<Option<Elsewhere>, Error> {
        let sql = "SELECT elsewhere FROM conversations WHERE id = ?1";
        Ok(self.select(sql, [conversation.as_str()], |row| json(row, 0))?.pop().flatten())
    }
}
