//! Finding conversations.

use std::collections::HashMap;

use owed_ledger::{Conversation, ConversationId, SaidAt};
use rusqlite::{Params, Row, params};

use crate::body::json;
use crate::{Elsewhere, Error, Store};

pub(crate) const HEAD_COLUMNS: &str = "about, revision, reader, last_at, elsewhere";

/// What the store knows of a conversation without reading its records.
#[derive(Debug, Clone, PartialEq)]
pub struct Head {
    pub conversation: Conversation,
    pub revision: i64,
    pub caches: Caches,
    pub last_at: SaidAt,
    pub elsewhere: Option<Elsewhere>,
}

/// Whether a conversation's cached items and checkpoint follow from its records.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caches {
    /// They do, as this version of the reader read them.
    ReadBy(u32),
    /// They must be rebuilt from the records.
    Stale,
}

impl Caches {
    /// How [`Self::Stale`] is stored in the column `reader`, whose default it is. Versions start above it.
    pub(crate) const STALE: u32 = 0;

    fn from_stored(reader: u32) -> Self {
        if reader == Self::STALE { Self::Stale } else { Self::ReadBy(reader) }
    }
}

impl Head {
    /// Whether the caches show this store's recording of it, and not another store's.
    pub fn leads_here(&self) -> bool {
        self.elsewhere.is_none_or(|elsewhere| !elsewhere.leads)
    }

    /// Whether this store has a recording of it, and not only other stores' recordings.
    pub fn is_here(&self) -> bool {
        self.elsewhere.is_none_or(|elsewhere| elsewhere.is_also_here)
    }
}

impl Store {
    pub fn head(&self, conversation: &ConversationId) -> Result<Option<Head>, Error> {
        Ok(self.select_heads("WHERE id = ?1", [conversation.as_str()])?.pop())
    }

    /// Every conversation, the latest last.
    pub fn heads(&self) -> Result<Vec<Head>, Error> {
        self.select_heads("ORDER BY last_at, id", [])
    }

    /// The conversations last spoken in at `since` or later, the latest last.
    pub fn heads_since(&self, since: SaidAt) -> Result<Vec<Head>, Error> {
        self.select_heads("WHERE last_at >= ?1 ORDER BY last_at, id", [since.0])
    }

    /// Each conversation's revision and when it was last spoken in, which cost far less than its head.
    pub fn revisions(&self) -> Result<HashMap<ConversationId, (i64, SaidAt)>, Error> {
        let read = |row: &Row<'_>| Ok((ConversationId(row.get(0)?), (row.get(1)?, SaidAt(row.get(2)?))));
        Ok(self.select("SELECT id, revision, last_at FROM conversations", [], read)?.into_iter().collect())
    }

    /// The subagents and the forks of a conversation.
    pub fn children_of(&self, parent: &ConversationId) -> Result<Vec<Head>, Error> {
        self.select_heads(r#"WHERE about ->> 'parent' = ?1 AND instr(about, '"parent":"')"#, [parent.as_str()])
    }

    /// When the latest conversation was last spoken in, leaving out any that is dated after `now`.
    pub fn latest_time_until(&self, now: SaidAt) -> Result<Option<SaidAt>, Error> {
        let sql = "SELECT max(last_at) FROM conversations WHERE last_at <= ?1";
        Ok(self.select(sql, [now.0], |row| Ok(row.get::<_, Option<i64>>(0)?))?.pop().flatten().map(SaidAt))
    }

    /// The latest conversations that started in `folder`, the latest first.
    pub fn latest_in(&self, folder: &str, count: u32) -> Result<Vec<Head>, Error> {
        self.select_heads("WHERE folder = ?1 ORDER BY last_at DESC LIMIT ?2", params![folder, count])
    }

    /// The files that the conversation was read from.
    pub fn files_of(&self, conversation: &ConversationId) -> Result<Vec<String>, Error> {
        let sql =
            "SELECT path FROM conversation_sources WHERE conversation = (SELECT key FROM conversations WHERE id = ?1)";
        self.select(sql, [conversation.as_str()], |row| Ok(row.get(0)?))
    }

    /// Every folder that a conversation started in.
    pub fn folders(&self) -> Result<Vec<String>, Error> {
        // It leaps from folder to folder, where `DISTINCT` would read every conversation's.
        let sql = "WITH RECURSIVE folders (name) AS (
                       SELECT min(folder) FROM conversations
                       UNION ALL
                       SELECT (SELECT min(folder) FROM conversations WHERE folder > name) FROM folders WHERE name NOT NULL)
                   SELECT name FROM folders WHERE name NOT NULL";
        self.select(sql, [], |row| Ok(row.get(0)?))
    }

    pub fn is_empty(&self) -> Result<bool, Error> {
        Ok(!self.connection.prepare("SELECT 1 FROM conversations")?.exists([])?)
    }

    /// The conversations whose caches are stale, or come from a reader older than `reader`.
    pub fn read_before(&self, reader: u32) -> Result<Vec<ConversationId>, Error> {
        self.select("SELECT id FROM conversations WHERE reader < ?1", [reader], |row| Ok(ConversationId(row.get(0)?)))
    }

    fn select_heads(&self, clause: &str, params: impl Params) -> Result<Vec<Head>, Error> {
        self.select(&format!("SELECT {HEAD_COLUMNS} FROM conversations {clause}"), params, head_of)
    }
}

/// The row starts with [`HEAD_COLUMNS`].
pub(crate) fn head_of(row: &Row<'_>) -> Result<Head, Error> {
    Ok(Head {
        conversation: json(row, 0)?,
        revision: row.get(1)?,
        caches: Caches::from_stored(row.get(2)?),
        last_at: SaidAt(row.get(3)?),
        elsewhere: json(row, 4)?,
    })
}
