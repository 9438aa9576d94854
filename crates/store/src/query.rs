//! Reading the caches.

use std::collections::HashSet;

use owed_ledger::{Conversation, ConversationId, Item, SaidAt, Standing, Turn};
use rusqlite::{Params, Row, params, params_from_iter};
use serde::de::DeserializeOwned;

use crate::body::json;
use crate::bundle::BundleReader;
use crate::update::turn_hash;
use crate::{Elsewhere, Error, Store};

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

/// An item or a standing as one conversation has it. Resumed and forked conversations each hold a copy.
#[derive(Debug, Clone, PartialEq)]
pub struct Held<T> {
    pub value: T,
    pub conversation: Conversation,
    /// When that conversation was last spoken in.
    pub last_at: SaidAt,
}

/// Which ids to fetch. Every copy of a selected id is returned, whichever conversation holds it.
#[derive(Debug, Clone, Copy)]
pub enum Select<'a> {
    All,
    IdPrefix(&'a str),
    In(&'a ConversationId),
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
        self.select("SELECT DISTINCT folder FROM conversations WHERE folder NOT NULL", [], |row| Ok(row.get(0)?))
    }

    pub fn is_empty(&self) -> Result<bool, Error> {
        Ok(!self.connection.prepare("SELECT 1 FROM conversations")?.exists([])?)
    }

    /// The conversations whose caches are stale, or come from a reader older than `reader`.
    pub fn read_before(&self, reader: u32) -> Result<Vec<ConversationId>, Error> {
        self.select("SELECT id FROM conversations WHERE reader < ?1", [reader], |row| Ok(ConversationId(row.get(0)?)))
    }

    /// One part of the saved state of a conversation's fold, unless it is missing or has another shape.
    pub fn checkpoint<T: DeserializeOwned>(
        &self,
        conversation: &ConversationId,
        part: &str,
    ) -> Result<Option<T>, Error> {
        let sql = "SELECT p.body FROM checkpoints p JOIN conversations c ON c.key = p.conversation
                   WHERE c.id = ?1 AND p.part = ?2";
        self.select_if_readable(sql, [conversation.as_str(), part])
    }

    /// Leaves out the turns that the conversation has confirmed.
    pub fn retain_unconfirmed(&self, conversation: &ConversationId, turns: &mut Vec<&Turn>) -> Result<(), Error> {
        let sql = "SELECT hash FROM turn_ids WHERE conversation = (SELECT key FROM conversations WHERE id = ?1)
                   AND hash IN (SELECT value FROM json_each(?2))";
        let hashes = serde_json::to_string(&turns.iter().map(|turn| turn_hash(&turn.id)).collect::<Vec<_>>())?;
        let known = self.select(sql, [conversation.as_str(), &hashes], |row| Ok(row.get(0)?))?;
        let known: HashSet<i64> = known.into_iter().collect();
        turns.retain(|turn| !known.contains(&turn_hash(&turn.id)));
        Ok(())
    }

    pub fn items(&self, select: Select<'_>) -> Result<Vec<Held<Item>>, Error> {
        self.item_copies(select, "")
    }

    /// The items that at least one selected copy holds worth raising.
    pub fn items_worth_raising(&self, select: Select<'_>) -> Result<Vec<Held<Item>>, Error> {
        self.item_copies(select, "AND worth_raising = 1")
    }

    /// The items that at least one selected copy holds open.
    pub fn open_items(&self, select: Select<'_>) -> Result<Vec<Held<Item>>, Error> {
        self.item_copies(select, "AND body ->> 'state' = 'open'")
    }

    pub fn standings(&self, select: Select<'_>) -> Result<Vec<Held<Standing>>, Error> {
        self.standing_copies(select, "")
    }

    /// Up to `count` of the standings in force in the conversation: rules before others, and later before earlier.
    pub fn foremost_standings(
        &self,
        conversation: &ConversationId,
        count: usize,
    ) -> Result<Vec<Held<Standing>>, Error> {
        let foremost = format!("AND rank >= 0 ORDER BY rank DESC LIMIT {count}");
        self.standing_copies(Select::In(conversation), &foremost)
    }

    pub(crate) fn standing_copies(&self, select: Select<'_>, also: &str) -> Result<Vec<Held<Standing>>, Error> {
        self.copies("standings", "t.body", select, also, |row| json(row, 3))
    }

    fn item_copies(&self, select: Select<'_>, also: &str) -> Result<Vec<Held<Item>>, Error> {
        let mut bundles = BundleReader::default();
        self.copies("items", "t.body, t.bundle, t.line", select, also, |row| match row.get(4)? {
            Some(bundle) => bundles.item(self, bundle, row.get(5)?),
            None => json(row, 3),
        })
    }

    /// The copies are ordered by id, and then by conversation. In the row that `value` gets, `columns` start at index 3.
    fn copies<T>(
        &self,
        table: &str,
        columns: &str,
        select: Select<'_>,
        also: &str,
        mut value: impl FnMut(&Row<'_>) -> Result<T, Error>,
    ) -> Result<Vec<Held<T>>, Error> {
        let (condition, parameter) = match select {
            Select::All => ("true", None),
            Select::IdPrefix(prefix) => ("id >= ?1 AND id < ?1 || '~'", Some(prefix)),
            Select::In(id) => ("conversation = (SELECT key FROM conversations WHERE id = ?1)", Some(id.as_str())),
        };
        // Rows are fetched in the order of their row ids, so that no page is read twice.
        let sql = format!(
            "SELECT t.id, c.about, c.last_at, {columns}
             FROM {table} t CROSS JOIN conversations c ON c.key = t.conversation
             WHERE t.rowid IN (SELECT rowid FROM {table} WHERE id IN (SELECT id FROM {table} WHERE {condition} {also}))"
        );
        let mut copies: Vec<(String, Held<T>)> = self.select(&sql, params_from_iter(parameter), |row| {
            Ok((row.get(0)?, Held { value: value(row)?, conversation: json(row, 1)?, last_at: SaidAt(row.get(2)?) }))
        })?;
        copies.sort_by_cached_key(|(id, held)| (id.clone(), held.conversation.id.clone()));
        Ok(copies.into_iter().map(|(_, held)| held).collect())
    }

    fn select_heads(&self, clause: &str, params: impl Params) -> Result<Vec<Head>, Error> {
        self.select(
            &format!("SELECT about, revision, reader, last_at, elsewhere FROM conversations {clause}"),
            params,
            |row| {
                Ok(Head {
                    conversation: json(row, 0)?,
                    revision: row.get(1)?,
                    caches: Caches::from_stored(row.get(2)?),
                    last_at: SaidAt(row.get(3)?),
                    elsewhere: json(row, 4)?,
                })
            },
        )
    }

    /// One JSON value, unless it is missing or has another shape.
    pub(crate) fn select_if_readable<T: DeserializeOwned>(
        &self,
        sql: &str,
        params: impl Params,
    ) -> Result<Option<T>, Error> {
        Ok(self.select(sql, params, |row| Ok(json(row, 0).ok()))?.pop().flatten())
    }

    pub(crate) fn select<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        self.connection.prepare_cached(sql)?.query_and_then(params, read)?.collect()
    }
}
