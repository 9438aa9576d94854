//! Writing. An update is encoded before the store is locked, so that threads do that work in parallel.

use std::collections::BTreeSet;

use owed_ledger::{Attendance, Conversation, ConversationId, Item, ItemId, RecordedAt, SaidAt, Standing, TurnId};
use rusqlite::{OptionalExtension, Transaction, TransactionBehavior, params};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::body::Body;
use crate::bundle::{self, Bundle};
use crate::{Elsewhere, Error, Progress, Record, Store, StoreId, files, rank};

/// New records for one conversation, with the changes to its caches that follow from them.
#[derive(Debug)]
pub struct Update {
    conversation: ConversationId,
    /// The revision that it was computed from: 0 for a new conversation.
    revision: i64,
    recorded: RecordedAt,
    records: Vec<(&'static str, Body)>,
    /// Sorted, so that they are written as the table is ordered.
    turn_hashes: BTreeSet<i64>,
    cut_turn_hashes: Vec<i64>,
    head: Option<NewHead>,
    checkpoints: Vec<(&'static str, Body)>,
    clears_caches: bool,
    items: Vec<(ItemId, bool, String)>,
    bundles: Vec<Bundle>,
    standings: Vec<(ItemId, Option<i64>, String)>,
    removed: Vec<(&'static str, ItemId)>,
}

#[derive(Debug)]
struct NewHead {
    about: String,
    /// None for a subagent, whose conversation nobody would come back to.
    folder: Option<String>,
    reader: u32,
    last_at: SaidAt,
    elsewhere: Option<Elsewhere>,
}

impl Update {
    pub fn new(conversation: ConversationId, revision: i64, recorded: RecordedAt) -> Self {
        Self {
            conversation,
            revision,
            recorded,
            records: Vec::new(),
            turn_hashes: BTreeSet::new(),
            cut_turn_hashes: Vec::new(),
            head: None,
            checkpoints: Vec::new(),
            clears_caches: false,
            items: Vec::new(),
            bundles: Vec::new(),
            standings: Vec::new(),
            removed: Vec::new(),
        }
    }

    pub fn append<R: Record>(&mut self, record: &R) -> Result<(), Error> {
        self.records.push((R::KIND, Body::of(record)?));
        Ok(())
    }

    pub fn confirm_turn(&mut self, turn: &TurnId) {
        self.turn_hashes.insert(turn_hash(turn));
    }

    /// Makes the turn count as new if it comes again, even later in this update.
    pub fn unconfirm_turn(&mut self, turn: &TurnId) {
        self.turn_hashes.remove(&turn_hash(turn));
        self.cut_turn_hashes.push(turn_hash(turn));
    }

    /// Sets what [`Store::head`] will return. The first update of a conversation must call it.
    pub fn set_head(&mut self, about: &Conversation, reader: u32, last_at: SaidAt) -> Result<(), Error> {
        let folder = about.folder.clone().filter(|_| about.attendance != Attendance::Subagent);
        self.head = Some(NewHead { about: serde_json::to_string(about)?, folder, reader, last_at, elsewhere: None });
        Ok(())
    }

    /// Replaces one named part of the conversation's checkpoint.
    pub fn put_checkpoint(&mut self, part: &'static str, state: &impl Serialize) -> Result<(), Error> {
        self.checkpoints.push((part, Body::of(state)?));
        Ok(())
    }

    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        let bodies = self.records.iter().chain(&self.checkpoints).map(|(_, body)| body.bytes());
        let bodies = bodies.chain(self.bundles.iter().map(|bundle| bundle.body.bytes()));
        bodies.chain(self.items.iter().map(|(.., body)| body.capacity())).sum()
    }

    pub fn appends<R: Record>(&self) -> bool {
        self.records.iter().any(|&(kind, _)| kind == R::KIND)
    }

    /// Notes another store's recording of the conversation. Call it after [`Self::set_head`].
    pub fn set_elsewhere(&mut self, elsewhere: Elsewhere) {
        if let Some(head) = &mut self.head {
            head.folder.take_if(|_| !elsewhere.is_also_here);
            head.elsewhere = Some(elsewhere);
        }
    }

    /// Empties the caches for another store's recording, whose items and standings are put next.
    pub fn yield_caches(&mut self, about: &Conversation, last_at: SaidAt) -> Result<(), Error> {
        if let Some(head) = &mut self.head {
            (head.about, head.last_at) = (serde_json::to_string(about)?, last_at);
        }
        (self.items, self.bundles, self.standings, self.removed) = Default::default();
        self.clear_caches();
        Ok(())
    }

    /// Drops the conversation's cached items and standings before this update's are written.
    pub fn clear_caches(&mut self) {
        self.clears_caches = true;
    }

    pub fn put_item(&mut self, item: &Item) -> Result<(), Error> {
        self.items.push((item.id, item.is_worth_raising(), serde_json::to_string(item)?));
        Ok(())
    }

    /// As [`Self::put_item`], but packs settled items into bundles. A bundle keeps the old copy of an item that is put
    /// again, so do not use this for items that provisional turns may still change.
    pub fn put_lasting_items<'a>(&mut self, items: impl IntoIterator<Item = &'a Item>) -> Result<(), Error> {
        let (open, mut settled): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| item.is_open());
        // Items that were opened together share words, and so pack better together.
        settled.sort_by_key(|item| item.rank);
        for items in settled.chunks(bundle::ITEMS_MAX) {
            match items {
                [only] => self.put_item(only)?,
                _ => self.bundles.push(Bundle::of(items)?),
            }
        }
        open.into_iter().try_for_each(|item| self.put_item(item))
    }

    /// Packs them all into bundles, so that whatever is put later takes their place.
    pub fn put_settled_items(&mut self, mut items: Vec<&Item>) -> Result<(), Error> {
        items.sort_by_key(|item| item.rank);
        items.chunks(bundle::ITEMS_MAX).try_for_each(|items| Bundle::of(items).map(|bundle| self.bundles.push(bundle)))
    }

    /// An empty update, for records and [settled items](Self::put_settled_items) that this one may then absorb.
    #[must_use]
    pub fn annex(&self) -> Self {
        Self::new(self.conversation.clone(), self.revision, self.recorded)
    }

    pub fn absorb(&mut self, annex: Self) {
        self.records.extend(annex.records);
        self.bundles.extend(annex.bundles);
    }

    pub fn put_standing(&mut self, standing: &Standing) -> Result<(), Error> {
        self.standings.push((standing.id, rank::rank(standing), serde_json::to_string(standing)?));
        Ok(())
    }

    pub fn remove_item(&mut self, id: ItemId) {
        self.removed.push(("items", id));
    }

    pub fn remove_standing(&mut self, id: ItemId) {
        self.removed.push(("standings", id));
    }

    fn write(&self, transaction: &Transaction<'_>, store: StoreId, source: Option<&str>) -> Result<(), Error> {
        let (key, last_tick) = self.write_head(transaction)?;
        let mut insert = transaction.prepare_cached(
            "INSERT INTO records (conversation, kind, tick, store, recorded_at, body) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        )?;
        for (tick, (kind, body)) in (last_tick + 1 - self.records.len() as i64..).zip(&self.records) {
            insert.execute(params![key, kind, tick, store.0, self.recorded.0, body])?;
        }
        if let Some(path) = source {
            let sql = "INSERT OR IGNORE INTO conversation_sources VALUES (?1, ?2)";
            transaction.prepare_cached(sql)?.execute(params![key, path])?;
        }
        if !self.cut_turn_hashes.is_empty() {
            let sql = "DELETE FROM turn_ids WHERE conversation = ?1 AND hash IN (SELECT value FROM json_each(?2))";
            transaction.prepare_cached(sql)?.execute(params![key, serde_json::to_string(&self.cut_turn_hashes)?])?;
        }
        if !self.turn_hashes.is_empty() {
            let sql = "INSERT OR IGNORE INTO turn_ids SELECT ?1, value FROM json_each(?2)";
            transaction.prepare_cached(sql)?.execute(params![key, serde_json::to_string(&self.turn_hashes)?])?;
        }
        if self.clears_caches {
            for table in ["items", "bundles", "standings"] {
                transaction.execute(&format!("DELETE FROM {table} WHERE conversation = ?1"), [key])?;
            }
        }
        for (table, id) in &self.removed {
            let sql = format!("DELETE FROM {table} WHERE conversation = ?1 AND id = ?2");
            transaction.prepare_cached(&sql)?.execute(params![key, id.to_string()])?;
        }
        self.bundles.iter().try_for_each(|bundle| bundle.write(transaction, key))?;
        let mut insert =
            transaction.prepare_cached("INSERT OR REPLACE INTO items VALUES (?1, ?2, ?3, ?4, NULL, NULL)")?;
        for (id, worth_raising, body) in &self.items {
            insert.execute(params![key, id.to_string(), worth_raising, body])?;
        }
        if self.standings.iter().any(|(_, rank, _)| rank.is_some_and(rank::is_of_rule)) {
            files::drop_rule_cache(transaction)?;
        }
        for (id, rank, body) in &self.standings {
            let mut insert = transaction.prepare_cached("INSERT OR REPLACE INTO standings VALUES (?1, ?2, ?3, ?4)")?;
            insert.execute(params![key, id.to_string(), rank, body])?;
        }
        Ok(())
    }

    /// Takes the next revision, and a tick for each record. Returns the conversation's key and its last tick.
    fn write_head(&self, transaction: &Transaction<'_>) -> Result<(i64, i64), Error> {
        let id = self.conversation.as_str();
        if self.revision == 0 && self.head.is_some() {
            transaction
                .prepare_cached(
                    "INSERT OR IGNORE INTO conversations (id, about)
                     SELECT ?1, '' WHERE ?1 NOT IN (SELECT conversation FROM tombstones)",
                )?
                .execute([id])?;
        }
        let (key, tick): (i64, i64) = transaction
            .prepare_cached(
                "UPDATE conversations SET revision = ?2 + 1, tick = max(tick, ?3) + ?4
                 WHERE id = ?1 AND revision = ?2 RETURNING key, tick",
            )?
            .query_row(params![id, self.revision, self.recorded.0, self.records.len() as i64], |row| row.try_into())
            .optional()?
            .ok_or(Error::Conflict)?;
        if let Some(head) = &self.head {
            let elsewhere = serde_json::to_string(&head.elsewhere)?;
            transaction
                .prepare_cached(
                    "UPDATE conversations SET about = ?2, reader = ?3, last_at = ?4, folder = ?5, elsewhere = ?6
                     WHERE key = ?1",
                )?
                .execute(params![key, head.about, head.reader, head.last_at.0, head.folder, elsewhere])?;
        }
        for (part, body) in &self.checkpoints {
            transaction
                .prepare_cached("INSERT OR REPLACE INTO checkpoints VALUES (?1, ?2, ?3)")?
                .execute(params![key, part, body])?;
        }
        Ok((key, tick))
    }
}

impl Store {
    /// Writes all of it or none, together with how far the transcript behind it has been read.
    pub fn commit(&mut self, updates: &[Update], progress: Option<&Progress>) -> Result<(), Error> {
        self.commit_all([(updates, progress)])
    }

    /// As [`Self::commit`], for several transcripts at once.
    pub fn commit_all<'a>(
        &mut self,
        steps: impl IntoIterator<Item = (&'a [Update], Option<&'a Progress>)>,
    ) -> Result<(), Error> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (updates, progress) in steps {
            for update in updates {
                update.write(&transaction, self.id, progress.map(|progress| progress.path.as_str()))?;
            }
            progress.map_or(Ok(()), |progress| progress.write(&transaction))?;
        }
        Ok(transaction.commit()?)
    }

    /// Whether the conversation still has the revision that the update was computed from.
    pub fn is_current(&self, update: &Update) -> Result<bool, Error> {
        let mut select =
            self.connection.prepare_cached("SELECT 1 FROM conversations WHERE id = ?1 AND revision = ?2")?;
        Ok(select.exists(params![update.conversation.as_str(), update.revision])?)
    }

    /// Replaces a part of a known conversation's checkpoint that does not follow from its records.
    pub fn set_checkpoint(
        &self,
        conversation: &ConversationId,
        part: &str,
        state: &impl Serialize,
    ) -> Result<(), Error> {
        let sql = "INSERT OR REPLACE INTO checkpoints SELECT key, ?2, ?3 FROM conversations WHERE id = ?1";
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        transaction.execute(sql, params![conversation.as_str(), part, Body::of(state)?])?;
        transaction.execute(
            "INSERT OR REPLACE INTO unfiled SELECT key, random() FROM conversations WHERE id = ?1",
            [conversation.as_str()],
        )?;
        Ok(transaction.commit()?)
    }

    /// Like [`Self::commit`], and on disk when it returns: for records that no transcript could bring back.
    pub fn commit_durably(&mut self, updates: &[Update]) -> Result<(), Error> {
        self.connection.pragma_update(None, "synchronous", "FULL")?;
        let committed = self.commit(updates, None);
        self.connection.pragma_update(None, "synchronous", "NORMAL")?;
        committed
    }
}

pub(crate) fn turn_hash(turn: &TurnId) -> i64 {
    xxh3_64(turn.as_str().as_bytes()).cast_signed()
}
