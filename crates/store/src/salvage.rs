//! Fills a new store with what can still be read of a damaged one.

mod working_copy;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use owed_ledger::ConversationId;
use rusqlite::config::DbConfig;
use rusqlite::types::Value::{Integer, Null, Text};
use rusqlite::{Connection, params};

use self::working_copy::{LeafRow, WorkingCopy};
use crate::examine::inspect_record;
use crate::transfer::{TICK_MAX, placeholder_about};
use crate::{Error, Inspect, Inspection, Route, Store, StoreId, note};

/// A higher row id is damage, and would leave later rows no room.
const ROWID_MAX: i64 = 1 << 48;

#[derive(Debug, Default)]
pub struct Salvaged {
    /// How many records there are of each kind.
    pub saved: BTreeMap<String, usize>,
    pub lost: BTreeMap<String, usize>,
    /// If not, more records may be lost than `lost` counts.
    pub is_loss_counted: bool,
    pub tombstones: usize,
    pub has_every_tombstone: bool,
    /// Every conversation that the damaged store is known to have held.
    pub conversations: BTreeSet<ConversationId>,
}

/// What the rows say. Most facts are stored more than once, as in a table and its index, and each copy has a vote.
#[derive(Default)]
struct Evidence {
    own_id: Votes<StoreId>,
    ids_by_key: HashMap<i64, Votes<ConversationId>>,
    kinds_by_seq: HashMap<i64, String>,
    tombstones: BTreeSet<ConversationId>,
}

struct Votes<T>(BTreeMap<T, usize>);

impl Store {
    /// Fills this new store from a copy of a damaged one, which it spoils. Every conversation's caches are then stale.
    pub(crate) fn salvage(&mut self, copy: &Path, inspect: Inspect) -> Result<Salvaged, Error> {
        let (copy, mut evidence, mut salvaged) = (WorkingCopy::open(copy)?, Evidence::default(), Salvaged::default());
        evidence.query(&copy, &mut salvaged);
        self.rewriting(|connection| {
            copy.scan(|row| evidence.take(&row, connection, inspect))?;
            evidence.name_conversations(connection)
        })?;
        // Under another id, its own recordings would count as another machine's, and its plans as not taken here.
        if let Some(&id) = evidence.own_id.winner() {
            note::write(&self.connection, "id", &id)?;
            self.id = id;
        }
        let tombstones = Vec::from_iter(evidence.tombstones);
        salvaged.tombstones = tombstones.len();
        self.forget(&tombstones)?;
        self.scrub()?;
        for (seq, kind) in self.select("SELECT seq, kind FROM records", [], |row| Ok(row.try_into()?))? {
            evidence.kinds_by_seq.remove::<i64>(&seq);
            *salvaged.saved.entry(kind).or_default() += 1;
        }
        evidence.kinds_by_seq.into_values().for_each(|kind| *salvaged.lost.entry(kind).or_default() += 1);
        salvaged.conversations = evidence.ids_by_key.values().filter_map(Votes::winner).cloned().collect();
        Ok(salvaged)
    }

    /// Makes this store's records of these kinds in a conversation count as another store's, never to be pushed.
    /// It is for a store that has just been salvaged, before its caches are built.
    pub fn disown(&mut self, conversation: &ConversationId, kinds: &[&str]) -> Result<(), Error> {
        let own = self.id.0;
        self.rewriting(|connection| {
            let other: i64 = connection.query_row("SELECT random()", [], |row| row.get(0))?;
            let sql = "UPDATE records SET store = ?4, route = ?5
                       WHERE kind = ?1 AND conversation = (SELECT key FROM conversations WHERE id = ?2) AND store = ?3";
            for kind in kinds {
                connection.execute(sql, params![kind, conversation.as_str(), own, other, Route::Pulled as i64])?;
            }
            Ok(())
        })
    }

    /// Runs one transaction without the triggers that guard records, and overwrites whatever it deletes.
    fn rewriting<T>(&mut self, write: impl FnOnce(&Connection) -> Result<T, Error>) -> Result<T, Error> {
        self.connection.pragma_update(None, "secure_delete", true)?;
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        let transaction = self.connection.transaction()?;
        let written = write(&transaction).and_then(|value| Ok(transaction.commit().map(|()| value)?));
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, true)?;
        written
    }
}

impl Evidence {
    /// Asks through the schema, which alone tells that nothing is missing, and tells apart indexes of one shape.
    fn query(&mut self, copy: &WorkingCopy, salvaged: &mut Salvaged) {
        for way in ["NOT INDEXED", "INDEXED BY records_by_kind"] {
            let take = |(seq, kind)| _ = self.kinds_by_seq.insert(seq, kind);
            salvaged.is_loss_counted |= copy.query(&format!("SELECT seq, kind FROM records {way}"), take);
        }
        for way in ["NOT INDEXED", "INDEXED BY sqlite_autoindex_tombstones_1"] {
            let take = |(id,)| _ = self.tombstones.insert(ConversationId(id));
            salvaged.has_every_tombstone |= copy.query(&format!("SELECT conversation FROM tombstones {way}"), take);
        }
        let sql = "SELECT key, id FROM conversations INDEXED BY sqlite_autoindex_conversations_1";
        copy.query(sql, |(key, id)| self.vote_for_id(key, ConversationId(id)));
    }

    /// Knows a row's table by the types of its columns. A column that is the row's id is stored as null.
    ///
    /// Of the notes only the id is kept. Without its place on the shared ledger, the store pulls back what it lost.
    fn take(&mut self, row: &LeafRow, connection: &Connection, inspect: Inspect) -> Result<(), Error> {
        match row {
            // `records`
            [
                Integer(seq),
                Null,
                Integer(key),
                Text(kind),
                Integer(tick),
                Integer(store),
                Integer(route),
                Integer(at),
                body,
                Null,
            ] => {
                self.kinds_by_seq.insert(*seq, kind.clone());
                let is_plausible = *seq < ROWID_MAX && *key < ROWID_MAX && (0..=TICK_MAX).contains(tick);
                let is_local = *route == Route::Written as i64;
                match inspect_record(kind, body.into(), is_local, inspect).ok().filter(|_| is_plausible) {
                    None => return Ok(()),
                    Some(Inspection::About(id)) => self.vote_for_id(*key, id),
                    Some(Inspection::Sound | Inspection::Misshapen) => {}
                }
                if is_local {
                    self.own_id.cast(StoreId(*store));
                }
                let sql = "INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
                connection.prepare_cached(sql)?.execute(params![seq, key, kind, tick, store, route, at, body])?;
            }
            // `records_by_kind` has no bodies, but tells which records there were.
            [Null, Text(kind), Integer(_), Integer(_), Integer(_), Integer(seq), Null, ..] => {
                self.kinds_by_seq.insert(*seq, kind.clone());
            }
            // `stores`
            [Integer(id), Null, Text(machine), Text(person), Integer(tick), Null, ..] => {
                let sql = "INSERT OR IGNORE INTO stores VALUES (?, ?, ?, ?)";
                connection.execute(sql, params![id, machine, person, tick])?;
            }
            // `tombstones`
            [Integer(_), Null, Text(id), Null, ..] => _ = self.tombstones.insert(ConversationId(id.clone())),
            // `conversations`
            [Integer(key), Null, Text(id), .., Text(_), Text(_)] => self.vote_for_id(*key, ConversationId(id.clone())),
            // `notes`
            [Null, Text(name), Text(body), Null, ..] if name == "id" => {
                serde_json::from_str(body).into_iter().for_each(|id| self.own_id.cast(id));
            }
            _ => {}
        }
        Ok(())
    }

    fn vote_for_id(&mut self, key: i64, id: ConversationId) {
        self.ids_by_key.entry(key).or_default().cast(id);
    }

    /// Adds a row for each conversation whose id is known, and drops the records of the others.
    fn name_conversations(&self, connection: &Connection) -> Result<(), Error> {
        let mut ticks = connection.prepare("SELECT conversation, max(tick) FROM records GROUP BY conversation")?;
        for found in ticks.query_map([], |row| row.try_into())? {
            let (key, tick): (i64, i64) = found?;
            let Some(id) = self.ids_by_key.get(&key).and_then(Votes::winner) else { continue };
            let about = placeholder_about(id)?;
            let sql = "INSERT OR IGNORE INTO conversations (key, id, tick, about) VALUES (?1, ?2, ?3, ?4)";
            connection.prepare_cached(sql)?.execute(params![key, id.as_str(), tick, about])?;
        }
        Ok(connection.execute_batch("DELETE FROM records WHERE conversation NOT IN (SELECT key FROM conversations)")?)
    }
}

impl<T> Default for Votes<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Ord> Votes<T> {
    fn cast(&mut self, value: T) {
        *self.0.entry(value).or_default() += 1;
    }

    fn winner(&self) -> Option<&T> {
        self.0.iter().max_by_key(|&(_, count)| count).map(|(value, _)| value)
    }
}
