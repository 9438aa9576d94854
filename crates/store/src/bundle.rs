//! Nearly all items are settled, and seldom read again. Packed together they take a fifth of the room.

use owed_ledger::{Item, ItemId};
use rusqlite::{Transaction, params};

use crate::body::{Body, unpack};
use crate::{Error, Store};

/// Reading one item unpacks its whole bundle.
pub(crate) const ITEMS_MAX: usize = 64;

#[derive(Debug)]
pub(crate) struct Bundle {
    ids: Vec<ItemId>,
    pub(crate) body: Body,
}

impl Bundle {
    pub(crate) fn of(items: &[&Item]) -> Result<Self, Error> {
        Ok(Self { ids: items.iter().map(|item| item.id).collect(), body: Body::of_lines(items)? })
    }

    pub(crate) fn write(&self, transaction: &Transaction<'_>, conversation: i64) -> Result<(), Error> {
        let mut insert = transaction.prepare_cached("INSERT INTO bundles (conversation, body) VALUES (?1, ?2)")?;
        let bundle = insert.insert(params![conversation, self.body])?;
        let mut insert = transaction.prepare_cached("INSERT OR REPLACE INTO items VALUES (?1, ?2, 0, NULL, ?3, ?4)")?;
        for (id, line) in self.ids.iter().zip(0..) {
            insert.execute(params![conversation, id.to_string(), bundle, line])?;
        }
        Ok(())
    }
}

/// Keeps the bundle that was read last, since its items come one after another.
#[derive(Default)]
pub(crate) struct BundleReader {
    key: Option<i64>,
    lines: Vec<String>,
}

impl BundleReader {
    pub(crate) fn item(&mut self, store: &Store, bundle: i64, line: u32) -> Result<Item, Error> {
        if self.key != Some(bundle) {
            let sql = "SELECT body FROM bundles WHERE key = ?1";
            let found =
                store.select(sql, [bundle], |row| Ok(unpack(row.get_ref(0)?)?.lines().map(str::to_owned).collect()))?;
            *self = Self { key: Some(bundle), lines: found.into_iter().next().unwrap_or_default() };
        }
        let missing = || Error::Damaged(format!("bundle {bundle} lacks an item"));
        Ok(serde_json::from_str(self.lines.get(line as usize).ok_or_else(missing)?)?)
    }
}
