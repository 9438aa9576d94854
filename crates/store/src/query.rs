//! Reading the cached items, standings and checkpoints.

use std::collections::HashSet;

use owed_ledger::{Conversation, ConversationId, Item, SaidAt, Standing, Turn};
use rusqlite::{Params, Row, params_from_iter};
use serde::de::DeserializeOwned;

use crate::body::json;
use crate::bundle::BundleReader;
use crate::update::turn_hash;
use crate::{Error, Store};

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
    Among(&'a [ConversationId]),
    /// Those of the conversations that are not [filed](Store::file).
    Unfiled,
}

impl Store {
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
        let ids;
        let (condition, parameter) = match select {
            Select::All => ("true", None),
            Select::IdPrefix(prefix) => ("id >= ?1 AND id < ?1 || '~'", Some(prefix)),
            Select::In(id) => ("conversation = (SELECT key FROM conversations WHERE id = ?1)", Some(id.as_str())),
            Select::Among(conversations) => {
                ids = serde_json::to_string(conversations)?;
                (
                    "conversation IN (SELECT key FROM conversations WHERE id IN (SELECT value FROM json_each(?1)))",
                    Some(&*ids),
                )
            }
            Select::Unfiled => ("conversation IN (SELECT conversation FROM unfiled)", None),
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
        copies.sort_unstable_by(|(a, one), (b, other)| (a, &one.conversation.id).cmp(&(b, &other.conversation.id)));
        Ok(copies.into_iter().map(|(_, held)| held).collect())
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
