//! Every store that reads a transcript makes its own recording of it: its `about`, `turns` and `entries` records.
//!
//! One recording speaks for the conversation, chosen from the records alone so that all stores choose alike: the one
//! with the most turns, and among those the newest.

use std::collections::BTreeMap;

use owed_ledger::{ConversationId, RecordedAt, SaidAt};
use owed_store::{Elsewhere, Record, StoreId};
use serde::{Deserialize, Serialize};

use crate::records::{About, Entries, Turns};
use crate::{Engine, Result};

/// A `turns` record without its words.
#[derive(Serialize, Deserialize)]
pub(super) struct Times {
    pub(super) first: u32,
    pub(super) turns: Vec<Time>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Time {
    pub(super) at: Option<SaidAt>,
}

impl Record for Times {
    const KIND: &'static str = Turns::KIND;
}

impl Engine {
    /// Whether this store has a recording, all of whose turns it read or heard itself.
    pub fn is_first_hand(&self, conversation: &ConversationId) -> Result<bool> {
        let store = self.store();
        let records = store.records_by::<Times>(conversation, store.id())?;
        let is_only_elsewhere = records.is_empty() && store.elsewhere(conversation)?.is_some();
        Ok(!is_only_elsewhere && records.iter().all(|stored| stored.is_local))
    }

    /// The best recording by another store, and how this store's compares.
    pub(crate) fn survey(&self, conversation: &ConversationId, known_at: RecordedAt) -> Result<Option<Elsewhere>> {
        let store = self.store();
        let started = store.newest_records::<About>(conversation, known_at)?;
        let mut ranks: BTreeMap<StoreId, (u32, i64)> = started.iter().map(|about| (about.store, (0, 0))).collect();
        for newest in store.newest_records::<Times>(conversation, known_at)? {
            let turns = newest.record.first.saturating_add(newest.record.turns.len() as u32);
            ranks.insert(newest.store, (turns, newest.tick));
        }
        if ranks.len() > 1 {
            for newest in store.newest_records::<Entries>(conversation, known_at)? {
                ranks.entry(newest.store).and_modify(|(_, tick)| *tick = newest.tick.max(*tick));
            }
        }
        let own = ranks.remove(&store.id()).map(|rank| (rank, store.id()));
        Ok(ranks.into_iter().map(|(store, rank)| (rank, store)).max().map(|best @ ((turns, _), store)| Elsewhere {
            store,
            turns,
            leads: Some(best) > own,
            is_also_here: own.is_some(),
        }))
    }
}
