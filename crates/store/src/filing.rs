//! Filed conversations, whose listed items can be counted and ordered without reading them.
//!
//! The caller decides what may be filed. Any write to a conversation, or of a copy of its listed items, unfiles it.

use std::collections::{BTreeMap, BTreeSet};

use owed_ledger::{ConversationId, Item, ItemId, SaidAt, Side};
use rusqlite::{OptionalExtension, TransactionBehavior, params};

use crate::heads::{HEAD_COLUMNS, head_of};
use crate::{Error, Head, Held, Select, Store};

/// A conversation as it was when it was found unfiled.
#[derive(Debug)]
pub struct Unfiled {
    pub head: Head,
    key: i64,
    stamp: i64,
}

/// A listed item's place in the list.
#[derive(Debug)]
pub struct FiledItem {
    pub id: ItemId,
    pub waits_on: Side,
    /// The lowest comes first, and among equals the latest.
    pub gravity: u8,
    pub order: (SaidAt, u32),
}

/// Enough of the list to draw its start.
#[derive(Debug)]
pub struct Front {
    /// As [`Store::items_worth_raising`] gives them.
    pub copies: Vec<Held<Item>>,
    /// How many more listed items there are.
    pub more_on_person: usize,
    pub more_on_agents: usize,
}

impl Store {
    pub fn unfiled(&self) -> Result<Vec<Unfiled>, Error> {
        let sql =
            format!("SELECT {HEAD_COLUMNS}, key, stamp FROM unfiled CROSS JOIN conversations ON key = conversation");
        self.select(&sql, [], |row| Ok(Unfiled { head: head_of(row)?, key: row.get(5)?, stamp: row.get(6)? }))
    }

    /// Files each conversation with its listed items, unless it has been written to since it was found unfiled.
    pub fn file(&mut self, conversations: &[(&Unfiled, Vec<FiledItem>)]) -> Result<(), Error> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        {
            let mut file = transaction.prepare_cached("DELETE FROM unfiled WHERE conversation = ?1 AND stamp = ?2")?;
            let mut insert =
                transaction.prepare_cached("INSERT INTO filed_items VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)")?;
            for (Unfiled { head, key, stamp }, items) in conversations {
                if file.execute([key, stamp])? == 0 {
                    continue;
                }
                for FiledItem { id, waits_on, gravity, order: (said, rank) } in items {
                    let (on_person, project) = (*waits_on == Side::Person, head.conversation.project());
                    insert.execute(params![on_person, gravity, said.0, rank, id.to_string(), key, project])?;
                }
            }
        }
        Ok(transaction.commit()?)
    }

    /// The items of the unfiled conversations, and of the first `count` filed ones for each side and gravity.
    ///
    /// `project` narrows only what is filed.
    pub fn front(&self, count: usize, project: Option<&str>) -> Result<Front, Error> {
        let _snapshot = self.connection.unchecked_transaction()?;
        let keys = self.first_filed(count, project)?;
        let ids = self.select(
            "SELECT id FROM conversations WHERE key IN (SELECT value FROM json_each(?1))",
            [serde_json::to_string(&keys)?],
            |row| Ok(ConversationId(row.get(0)?)),
        )?;
        let mut copies = self.items_worth_raising(Select::Unfiled)?;
        let filed = self.items_worth_raising(Select::Among(&ids))?;
        let more = |side: Side| -> Result<usize, Error> {
            let read = filed.iter().filter(|held| held.value.waits_on() == side).count();
            Ok(self.count_filed(side, project)?.saturating_sub(read))
        };
        let (more_on_person, more_on_agents) = (more(Side::Person)?, more(Side::Agent)?);
        copies.extend(filed);
        Ok(Front { copies, more_on_person, more_on_agents })
    }

    /// How many filed items each project has. Those of no project are under `None`.
    pub fn filed_by_project(&self) -> Result<BTreeMap<Option<String>, usize>, Error> {
        let mut counts = BTreeMap::new();
        self.select("SELECT project FROM filed_items", [], |row| {
            *counts.entry(row.get(0)?).or_default() += 1;
            Ok(())
        })?;
        Ok(counts)
    }

    fn count_filed(&self, side: Side, project: Option<&str>) -> Result<usize, Error> {
        let on_person = side == Side::Person;
        let count: u32 = match project {
            None => {
                self.connection
                    .query_row("SELECT count(*) FROM filed_items WHERE on_person = ?1", [on_person], |row| row.get(0))
            }
            Some(project) => self.connection.query_row(
                "SELECT count(*) FROM filed_items WHERE on_person = ?1 AND project = ?2",
                params![on_person, project],
                |row| row.get(0),
            ),
        }?;
        Ok(count as usize)
    }

    fn first_filed(&self, count: usize, project: Option<&str>) -> Result<BTreeSet<i64>, Error> {
        let mut keys = BTreeSet::new();
        if count == 0 {
            return Ok(keys);
        }
        let mut next_gravity = self.connection.prepare_cached(
            "SELECT gravity FROM filed_items WHERE on_person = ?1 AND gravity > ?2 ORDER BY gravity LIMIT 1",
        )?;
        let mut in_order = self.connection.prepare_cached(
            "SELECT conversation FROM filed_items WHERE on_person = ?1 AND gravity = ?2 AND (?3 IS NULL OR project = ?3)
             ORDER BY said DESC, rank DESC, id DESC",
        )?;
        for on_person in [true, false] {
            let mut gravity = -1;
            while let Some(next) = next_gravity.query_row(params![on_person, gravity], |row| row.get(0)).optional()? {
                gravity = next;
                let (mut rows, mut first) = (in_order.query(params![on_person, gravity, project])?, BTreeSet::new());
                while first.len() < count
                    && let Some(row) = rows.next()?
                {
                    first.insert(row.get::<_, i64>(0)?);
                }
                keys.extend(first);
            }
        }
        Ok(keys)
    }
}
