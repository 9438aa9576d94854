//! Filed conversations, whose listed items can be counted and ordered without reading them.
//!
//! The caller decides what may be filed. Any write to a conversation, or of a copy of its listed items, unfiles it.

use std::collections::{BTreeSet, HashSet};

use owed_ledger::{Conversation, ConversationId, Format, Item, ItemId, SaidAt, Side};
use rusqlite::{OptionalExtension, TransactionBehavior, params};

use crate::body::json;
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

/// How many filed items of one folder wait on one side.
#[derive(Debug)]
pub struct FiledCount {
    /// It has only a folder and a repository.
    pub place: Conversation,
    json: String,
    pub waits_on: Side,
    pub items: usize,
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
                let place = serde_json::to_string(&(&head.conversation.folder, &head.conversation.repository))?;
                for FiledItem { id, waits_on, gravity, order: (said, rank) } in items {
                    let on_person = *waits_on == Side::Person;
                    insert.execute(params![on_person, gravity, said.0, rank, id.to_string(), key, place])?;
                }
            }
        }
        Ok(transaction.commit()?)
    }

    /// The items of the unfiled conversations, and of the first `count` filed ones for each side and gravity.
    ///
    /// `admits` narrows what is filed. It gets a conversation that has only a folder and a repository.
    pub fn front(&self, count: usize, admits: impl Fn(&Conversation) -> bool) -> Result<Front, Error> {
        let _snapshot = self.connection.unchecked_transaction()?;
        let mut counts = self.filed_counts()?;
        counts.retain(|count| admits(&count.place));
        let keys = self.first_filed(count, &counts.iter().map(|count| count.json.as_str()).collect())?;
        let ids = self.select(
            "SELECT id FROM conversations WHERE key IN (SELECT value FROM json_each(?1))",
            [serde_json::to_string(&keys)?],
            |row| Ok(ConversationId(row.get(0)?)),
        )?;
        let mut copies = self.items_worth_raising(Select::Unfiled)?;
        let filed = self.items_worth_raising(Select::Among(&ids))?;
        let [more_on_person, more_on_agents] = [Side::Person, Side::Agent].map(|side| {
            let all: usize = counts.iter().filter(|count| count.waits_on == side).map(|count| count.items).sum();
            all.saturating_sub(filed.iter().filter(|held| held.value.waits_on() == side).count())
        });
        copies.extend(filed);
        Ok(Front { copies, more_on_person, more_on_agents })
    }

    pub fn filed_counts(&self) -> Result<Vec<FiledCount>, Error> {
        self.select("SELECT place, on_person, count FROM filed_counts", [], |row| {
            let (folder, repository) = json(row, 0)?;
            Ok(FiledCount {
                place: Conversation { folder, repository, ..Conversation::new("".into(), Format::NATIVE) },
                json: row.get(0)?,
                waits_on: if row.get(1)? { Side::Person } else { Side::Agent },
                items: row.get::<_, u32>(2)? as usize,
            })
        })
    }

    fn first_filed(&self, count: usize, places: &HashSet<&str>) -> Result<BTreeSet<i64>, Error> {
        let mut keys = BTreeSet::new();
        if count == 0 {
            return Ok(keys);
        }
        let mut next_gravity = self.connection.prepare_cached(
            "SELECT gravity FROM filed_items WHERE on_person = ?1 AND gravity > ?2 ORDER BY gravity LIMIT 1",
        )?;
        let mut in_order = self.connection.prepare_cached(
            "SELECT conversation, place FROM filed_items WHERE on_person = ?1 AND gravity = ?2
             ORDER BY said DESC, rank DESC, id DESC",
        )?;
        for on_person in [true, false] {
            let mut gravity = -1;
            while let Some(next) = next_gravity.query_row(params![on_person, gravity], |row| row.get(0)).optional()? {
                gravity = next;
                let (mut rows, mut first) = (in_order.query(params![on_person, gravity])?, BTreeSet::new());
                while first.len() < count
                    && let Some(row) = rows.next()?
                {
                    if places.contains(row.get::<_, String>(1)?.as_str()) {
                        first.insert(row.get::<_, i64>(0)?);
                    }
                }
                keys.extend(first);
            }
        }
        Ok(keys)
    }
}
