//! Fills a new store with what can still be read of a damaged one.

pub(crate) mod layout;
mod node;
pub(crate) mod pages;
pub(crate) mod scan;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use owed_ledger::ConversationId;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, params, params_from_iter};

use self::layout::{Layout, Row};
use self::pages::Pages;
use crate::parcel::TICK_MAX;
use crate::{Error, Route, Store, StoreId, note};

/// A higher row id is damage, and would leave later rows no room.
const ROWID_MAX: i64 = 1 << 48;

/// What the caller, who knows the kinds of record, makes of one.
#[derive(Debug)]
pub enum Finding {
    Sound,
    /// Sound, and it names its conversation.
    About(ConversationId),
    /// JSON, but not that of its kind.
    Misshapen,
}

/// Takes a record's kind and its JSON.
pub type Inspect = fn(&str, &str) -> Finding;

#[derive(Debug, Default)]
pub struct Salvaged {
    /// How many records there are of each kind.
    pub saved: BTreeMap<String, usize>,
    pub lost: BTreeMap<String, usize>,
    /// Otherwise more may be lost, of which no trace is left.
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
    /// It must be new. Its conversations then count as read by no reader, until an update builds their caches.
    pub(crate) fn salvage(&mut self, pages: &Pages<'_>, layout: &Layout, inspect: Inspect) -> Result<Salvaged, Error> {
        let mut evidence = Evidence::default();
        let whole = self.rewriting(|connection| {
            let whole = scan::rows(pages, layout, |row| evidence.take(&row, connection, inspect))?;
            evidence.name_conversations(connection)?;
            Ok(whole)
        })?;
        // Under another id, its own recordings would count as another machine's, and its plans as not taken here.
        if let Some(&id) = evidence.own_id.winner() {
            note::write(&self.connection, "id", &id)?;
            self.id = id;
        }
        let tombstones = Vec::from_iter(evidence.tombstones);
        let mut salvaged = Salvaged { tombstones: tombstones.len(), ..Salvaged::default() };
        self.forget(&tombstones)?;
        self.scrub()?;
        for (seq, kind) in self.select("SELECT seq, kind FROM records", [], |row| Ok(row.try_into()?))? {
            evidence.kinds_by_seq.remove::<i64>(&seq);
            *salvaged.saved.entry(kind).or_default() += 1;
        }
        evidence.kinds_by_seq.into_values().for_each(|kind| *salvaged.lost.entry(kind).or_default() += 1);
        let has_all_of = |table| layout.trees.iter().any(|tree| tree.table == table && whole.contains(&*tree.name));
        (salvaged.is_loss_counted, salvaged.has_every_tombstone) = (has_all_of("records"), has_all_of("tombstones"));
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

    /// One transaction without the triggers that guard records. What it deletes leaves no bytes behind.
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
    /// The other notes are left behind. Without its place on the shared ledger, the store pulls back what it lost.
    fn take(&mut self, row: &Row<'_>, connection: &Connection, inspect: Inspect) -> Result<(), Error> {
        let conversation = |column| row.text(column).map(|id| ConversationId(id.to_owned()));
        match row.tree.table.as_str() {
            "records" if self.take_record(row, inspect).is_some() => copy(row, connection)?,
            "stores" => copy(row, connection)?,
            "tombstones" => self.tombstones.extend(conversation("conversation")),
            "conversations" => {
                if let Some((key, id)) = row.integer("key").zip(conversation("id")) {
                    self.ids_by_key.entry(key).or_default().cast(id);
                }
            }
            "notes" if row.text("name") == Some("id") => {
                let id = row.text("body").and_then(|body| serde_json::from_str(body).ok());
                id.into_iter().for_each(|id| self.own_id.cast(id));
            }
            _ => {}
        }
        Ok(())
    }

    /// `None` if it is not to be copied. An index has no bodies, but tells which records there were.
    fn take_record(&mut self, row: &Row<'_>, inspect: Inspect) -> Option<()> {
        let (seq, kind, key) = (row.integer("seq")?, row.text("kind")?, row.integer("conversation")?);
        self.kinds_by_seq.insert(seq, kind.to_owned());
        let is_plausible = seq < ROWID_MAX && key < ROWID_MAX && (0..=TICK_MAX).contains(&row.integer("tick")?);
        if row.tree.is_index() || !is_plausible {
            return None;
        }
        let is_local = row.integer("route")? == Route::Written as i64;
        match crate::damage::inspect_record(kind, row.value("body")?.into(), is_local, inspect).ok()? {
            Finding::About(id) => self.ids_by_key.entry(key).or_default().cast(id),
            Finding::Sound | Finding::Misshapen => {}
        }
        if is_local {
            self.own_id.cast(StoreId(row.integer("store")?));
        }
        Some(())
    }

    /// A record whose conversation nothing names is of no use.
    fn name_conversations(&self, connection: &Connection) -> Result<(), Error> {
        let mut ticks = connection.prepare("SELECT conversation, max(tick) FROM records GROUP BY conversation")?;
        for found in ticks.query_map([], |row| row.try_into())? {
            let (key, tick): (i64, i64) = found?;
            let Some(id) = self.ids_by_key.get(&key).and_then(Votes::winner) else { continue };
            let about = crate::parcel::unread_about(id)?;
            let sql = "INSERT OR IGNORE INTO conversations (key, id, tick, about) VALUES (?1, ?2, ?3, ?4)";
            connection.prepare_cached(sql)?.execute(params![key, id.as_str(), tick, about])?;
        }
        Ok(connection.execute_batch("DELETE FROM records WHERE conversation NOT IN (SELECT key FROM conversations)")?)
    }
}

fn copy(row: &Row<'_>, connection: &Connection) -> Result<(), Error> {
    let sql = format!("INSERT OR IGNORE INTO {} VALUES ({})", row.tree.table, vec!["?"; row.values.len()].join(", "));
    connection.prepare_cached(&sql)?.execute(params_from_iter(&row.values))?;
    Ok(())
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
