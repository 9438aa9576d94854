//! Records on their way between stores.

use owed_ledger::{Conversation, ConversationId, Format, RecordedAt};
use rusqlite::{Transaction, TransactionBehavior, params};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::body::{Body, json};
use crate::{Elsewhere, Error, Owner, Store, StoreId};

/// A page of parcels ends with the one that takes it past this size.
const PAGE_BYTES: usize = 1 << 20;
/// The year 9999 in microseconds, which leaves a tick room to rise.
pub(crate) const TICK_MAX: i64 = 253_402_207_200_000_000;

/// One record, whatever its kind. Its conversation, kind, tick and store identify it everywhere.
#[derive(Debug, Serialize, Deserialize)]
pub struct Parcel {
    pub conversation: ConversationId,
    pub kind: String,
    #[serde(deserialize_with = "tick")]
    pub tick: i64,
    pub store: StoreId,
    pub machine: String,
    pub person: String,
    pub recorded_at: RecordedAt,
    pub body: Box<RawValue>,
}

#[derive(Debug)]
pub struct Outgoing {
    /// Its place in this store, for asking what comes after it.
    pub seq: i64,
    pub about: Conversation,
    pub parcel: Parcel,
}

/// How a record came to be in this store.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Written = 0,
    Imported = 1,
    Pulled = 2,
}

impl Store {
    /// The next page of records after `seq`, empty at the end. `owner` is this store's.
    pub fn outgoing(&self, seq: i64, with_pulled: bool, owner: &Owner) -> Result<Vec<Outgoing>, Error> {
        let mut select = self.connection.prepare_cached(
            "SELECT r.seq, c.about, r.kind, r.tick, r.store, coalesce(s.machine, ?4), coalesce(s.person, ?5),
                    r.recorded_at, r.body
             FROM records r CROSS JOIN conversations c ON c.key = r.conversation LEFT JOIN stores s ON s.id = r.store
             WHERE r.seq > ?1 AND (?2 OR r.route <> ?3) ORDER BY r.seq",
        )?;
        let mut rows = select.query(params![seq, with_pulled, Route::Pulled as i64, owner.machine, owner.person])?;
        let (mut page, mut bytes) = (Vec::new(), 0);
        while let Some(row) = rows.next()?.filter(|_| bytes < PAGE_BYTES) {
            let about: Conversation = json(row, 1)?;
            let parcel = Parcel {
                conversation: about.id.clone(),
                kind: row.get(2)?,
                tick: row.get(3)?,
                store: StoreId(row.get(4)?),
                machine: row.get(5)?,
                person: row.get(6)?,
                recorded_at: RecordedAt(row.get(7)?),
                body: json(row, 8)?,
            };
            bytes += parcel.body.get().len();
            page.push(Outgoing { seq: row.get(0)?, about, parcel });
        }
        Ok(page)
    }

    /// Adds the records that are neither here already nor forgotten, and counts them.
    ///
    /// Their conversations then count as read by no reader, until an update brings their caches up to date.
    pub fn receive(&mut self, parcels: &[Parcel], route: Route) -> Result<usize, Error> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut added = 0;
        for parcel in parcels {
            added += usize::from(parcel.write(&transaction, route, self.id)?);
        }
        transaction.commit()?;
        Ok(added)
    }
}

impl Parcel {
    /// Says whether it was added.
    fn write(&self, transaction: &Transaction<'_>, route: Route, own: StoreId) -> Result<bool, Error> {
        let id = self.conversation.as_str();
        let about = unread_about(&self.conversation)?;
        let elsewhere = Elsewhere { store: self.store, turns: 0, leads: true, is_also_here: false };
        transaction
            .prepare_cached(
                "INSERT OR IGNORE INTO conversations (id, about, elsewhere)
                 SELECT ?1, ?2, ?3 WHERE ?1 NOT IN (SELECT conversation FROM tombstones)",
            )?
            .execute([id, &about, &serde_json::to_string(&elsewhere)?])?;
        let added = transaction
            .prepare_cached(
                "INSERT OR IGNORE INTO records (conversation, kind, tick, store, route, recorded_at, body)
                 SELECT key, ?2, ?3, ?4, ?5, ?6, ?7 FROM conversations WHERE id = ?1",
            )?
            .execute(params![
                id,
                self.kind,
                self.tick,
                self.store.0,
                route as i64,
                self.recorded_at.0,
                Body::of(&self.body)?
            ])?;
        if added == 0 {
            return Ok(false);
        }
        let key: i64 = transaction
            .prepare_cached(
                "UPDATE conversations SET revision = revision + 1, reader = 0, tick = max(tick, ?2)
                 WHERE id = ?1 RETURNING key",
            )?
            .query_row(params![id, self.tick], |row| row.get(0))?;
        if self.store == own {
            // This store was restored from a backup, and is getting back what it wrote since.
            transaction.execute("DELETE FROM checkpoints WHERE conversation = ?1", [key])?;
        } else {
            transaction
                .prepare_cached(
                    "INSERT INTO stores VALUES (?1, ?2, ?3, ?4)
                     ON CONFLICT DO UPDATE SET machine = ?2, person = ?3, tick = ?4 WHERE tick < ?4",
                )?
                .execute(params![self.store.0, self.machine, self.person, self.tick])?;
        }
        Ok(true)
    }
}

fn tick<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    let tick = i64::deserialize(deserializer)?;
    if (0..=TICK_MAX).contains(&tick) { Ok(tick) } else { Err(serde::de::Error::custom("its tick is no time")) }
}

/// Stands for what is known of a conversation until its records have been read.
pub(crate) fn unread_about(id: &ConversationId) -> Result<String, Error> {
    Ok(serde_json::to_string(&Conversation::new(id.clone(), Format::NATIVE))?)
}
