//! A small database beside the store, with the records that no transcript can bring back, and the tombstones.
//!
//! It takes from whichever store lies at that path, and loses only what is forgotten, so it outlives a store that is
//! emptied, damaged or replaced.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use owed_ledger::{Conversation, ConversationId, RecordedAt};
use rusqlite::types::Value;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior, params, params_from_iter};
use serde::{Deserialize, Serialize};

use crate::body::json;
use crate::files::{BACKUP, JOURNAL, create_private, has_bytes, path_of, side_file, unless_missing};
use crate::open::connection;
use crate::transfer::TICK_MAX;
use crate::{Error, Owner, PortableRecord, Store, StoreId};

const PATIENCE: Duration = Duration::from_secs(10);
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS records (
        conversation TEXT NOT NULL, kind TEXT NOT NULL, tick INTEGER NOT NULL, store INTEGER NOT NULL,
        recorded_at INTEGER NOT NULL, body ANY NOT NULL, UNIQUE (conversation, kind, tick, store)
    ) STRICT;
    CREATE TABLE IF NOT EXISTS conversations (id TEXT PRIMARY KEY, about TEXT NOT NULL) STRICT;
    CREATE TABLE IF NOT EXISTS tombstones (conversation TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;";
/// The records after the place ?1 whose kinds are not in ?2. It leaps through the index from kind to kind, so the
/// number of turns does not matter.
const NEW_RECORDS: &str = "
    WITH RECURSIVE kinds (kind) AS (
        SELECT min(kind) FROM records
        UNION ALL SELECT (SELECT min(kind) FROM records WHERE kind > kinds.kind) FROM kinds WHERE kind NOT NULL)
    SELECT r.seq, c.id, r.kind, r.tick, r.store, r.recorded_at, r.body,
           iif(c.elsewhere = 'null' OR c.elsewhere ->> 'is_also_here', c.about, NULL)
    FROM kinds CROSS JOIN records r INDEXED BY records_by_kind ON r.kind = kinds.kind
    CROSS JOIN conversations c ON c.key = r.conversation
    WHERE kinds.kind NOT IN (SELECT value FROM json_each(?2)) AND r.seq > ?1 AND r.route = 0";

/// The note of how far the backup has come. It lies in the store, so an older copy of the store has an older one.
const BACKED_UP: &str = "backed-up";

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct BackedUp {
    seq: i64,
    tombstones: usize,
}

/// What the backup holds and the store does not.
#[derive(Debug, Default)]
pub struct Lacking {
    pub records: Vec<PortableRecord>,
    /// Those conversations of the records that were read on this machine.
    pub conversations: Vec<Conversation>,
    pub tombstones: Vec<ConversationId>,
}

/// The backup of the store at this path, if it has one.
pub fn backup_beside(store: &Path) -> Option<PathBuf> {
    let store = dunce::canonicalize(store).unwrap_or_else(|_| store.to_owned());
    Some(side_file(&store, BACKUP)).filter(|backup| has_bytes(backup))
}

impl Store {
    /// Adds what has been written here since the last time, but for the records of the `rebuilt` kinds.
    /// With nothing to add, it neither opens nor creates the backup.
    pub fn back_up(&self, rebuilt: &[&str]) -> Result<(), Error> {
        let Some(path) = self.side_file(BACKUP) else { return Ok(()) };
        let (mut done, rebuilt) = (self.backed_up(&path)?, serde_json::to_string(rebuilt)?);
        let mut new_records = self.connection.prepare_cached(NEW_RECORDS)?;
        if !new_records.exists(params![done.seq, rebuilt])? && self.tombstones(done.tombstones)?.is_empty() {
            return Ok(());
        }
        // The store is read under the backup's lock, so a conversation cannot be cleared between reading and writing.
        let mut backup = open(&path)?;
        let transaction = begin(&mut backup)?;
        let mut rows = new_records.query(params![done.seq, rebuilt])?;
        while let Some(row) = rows.next()? {
            let sql = "INSERT OR IGNORE INTO records VALUES (?, ?, ?, ?, ?, ?)";
            transaction.prepare_cached(sql)?.execute(columns(row, &[1, 2, 3, 4, 5, 6])?)?;
            let sql = "INSERT OR REPLACE INTO conversations SELECT ?1, ?2 WHERE ?2 NOT NULL";
            transaction.prepare_cached(sql)?.execute(columns(row, &[1, 7])?)?;
            done.seq = done.seq.max(row.get(0)?);
        }
        drop(rows);
        let tombstones = self.tombstones(done.tombstones)?;
        let removed = bury(&transaction, &tombstones)?;
        transaction.commit()?;
        if removed > 0 {
            backup.execute_batch("VACUUM")?;
        }
        self.set_note(BACKED_UP, &BackedUp { tombstones: done.tombstones + tombstones.len(), ..done })
    }

    /// Leaves no byte of a forgotten conversation in the backup, or in a copy from before a migration.
    /// A damaged backup may hide some, and so is removed.
    pub(crate) fn scrub_copies(&self) -> Result<(), Error> {
        path_of(&self.connection).map_or(Ok(()), |store| crate::migrate::remove_copy(&store))?;
        let Some(path) = self.side_file(BACKUP).filter(|path| path.exists()) else { return Ok(()) };
        let scrubbed = open(&path).and_then(|mut backup| {
            let transaction = begin(&mut backup)?;
            bury(&transaction, &self.tombstones(0)?)?;
            transaction.commit()?;
            Ok(backup.execute_batch("VACUUM")?)
        });
        match scrubbed {
            Err(Error::Foreign | Error::Damaged(_)) => {
                unless_missing(fs::remove_file(side_file(&path, JOURNAL)))?;
                Ok(fs::remove_file(path)?)
            }
            scrubbed => scrubbed,
        }
    }

    /// Compares the store with a backup, and checks every page of that. `owner` is this store's.
    pub fn lacking(&self, backup: &Path, owner: &Owner) -> Result<Lacking, Error> {
        let (backup, mut lacking) = (connection(backup, PATIENCE)?, Lacking::default());
        crate::examine::check_pages(&backup)?;
        let mut has = self.connection.prepare(
            "SELECT 1 FROM records WHERE conversation = (SELECT key FROM conversations WHERE id = ?1)
             AND kind = ?2 AND tick = ?3 AND store = ?4
             UNION ALL SELECT 1 FROM tombstones WHERE conversation = ?1",
        )?;
        let mut select = backup.prepare(
            "SELECT r.*, coalesce(c.about, 'null') FROM records r LEFT JOIN conversations c ON c.id = r.conversation
             ORDER BY r.conversation, r.tick",
        )?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            if has.exists(columns(row, &[0, 1, 2, 3])?)? {
                continue;
            }
            let (conversation, tick) = (ConversationId(row.get(0)?), row.get(2)?);
            if !(0..=TICK_MAX).contains(&tick) {
                return Err(Error::Damaged("a record's tick is no time".to_owned()));
            }
            if lacking.records.last().is_none_or(|last| last.conversation != conversation) {
                lacking.conversations.extend(json::<Option<Conversation>>(row, 6)?);
            }
            lacking.records.push(PortableRecord {
                conversation,
                kind: row.get(1)?,
                tick,
                store: StoreId(row.get(3)?),
                machine: owner.machine.clone(),
                person: owner.person.clone(),
                recorded_at: RecordedAt(row.get(4)?),
                body: json(row, 5)?,
            });
        }
        for id in backup.prepare("SELECT conversation FROM tombstones")?.query_map([], |row| row.get(0))? {
            let id = ConversationId(id?);
            lacking.tombstones.extend((!self.is_forgotten(&id)?).then_some(id));
        }
        Ok(lacking)
    }

    /// A backup that was deleted is begun again. The note goes first, in case that is cut short.
    fn backed_up(&self, backup: &Path) -> Result<BackedUp, Error> {
        let noted = self.note(BACKED_UP)?.unwrap_or_default();
        if has_bytes(backup) || noted == BackedUp::default() {
            return Ok(noted);
        }
        self.set_note(BACKED_UP, &BackedUp::default()).map(|()| BackedUp::default())
    }
}

/// Some of a row's values, to be passed on as they are.
fn columns(row: &Row<'_>, places: &[usize]) -> Result<impl Params + use<>, Error> {
    Ok(params_from_iter(places.iter().map(|&place| row.get(place)).collect::<Result<Vec<Value>, _>>()?))
}

fn open(path: &Path) -> Result<Connection, Error> {
    create_private(path)?;
    let backup = connection(path, PATIENCE)?;
    backup.pragma_update(None, "secure_delete", true)?;
    Ok(backup)
}

fn begin(backup: &mut Connection) -> Result<Transaction<'_>, Error> {
    let transaction = backup.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute_batch(SCHEMA)?;
    Ok(transaction)
}

/// Puts tombstones in the place of conversations, and counts the rows that go.
fn bury(backup: &Transaction<'_>, conversations: &[ConversationId]) -> Result<usize, Error> {
    let mut removed = 0;
    for id in conversations.iter().map(ConversationId::as_str) {
        backup.prepare_cached("INSERT OR IGNORE INTO tombstones VALUES (?)")?.execute([id])?;
        for sql in ["DELETE FROM records WHERE conversation = ?", "DELETE FROM conversations WHERE id = ?"] {
            removed += backup.prepare_cached(sql)?.execute([id])?;
        }
    }
    Ok(removed)
}
