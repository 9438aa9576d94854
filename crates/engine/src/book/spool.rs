//! Packs what a fold from the first turn has done with, so that its memory does not follow the conversation's length.

use std::collections::BTreeSet;

use owed_ledger::{Entry, ItemId, Ledger, NeedsHistory};
use owed_store::{Error as StoreError, Update};

use crate::records::Entries;
use crate::{Error, Result};

/// The ledger sheds its settled items whenever it has gained this many.
const ITEMS_GAINED_MAX: usize = 1024;
/// Whoever reads a record holds it whole.
const ENTRIES_PER_RECORD_MAX: usize = 1024;

pub(super) struct Spool {
    update: Update,
    /// The items that must stay in the ledger. `None` if all must.
    keep: Option<BTreeSet<ItemId>>,
    /// How many items the ledger held after it last shed any.
    held: usize,
    /// The entries that are yet to be put in a record.
    unrecorded: Option<Entries>,
}

/// Why a fold ended early.
pub(super) enum Halt {
    NeedsHistory,
    Failed(Error),
}

impl From<NeedsHistory> for Halt {
    fn from(_: NeedsHistory) -> Self {
        Self::NeedsHistory
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Spool {
    /// Runs `fold`, and returns its result with what it has spooled for `update`. `keep` are the items that its entries are known to
    /// name. If one names another that was shed, as a turn's own stored reading may, it runs again and sheds nothing.
    pub(super) fn run<T>(
        update: &Update,
        keep: BTreeSet<ItemId>,
        fold: impl Fn(&mut Self) -> Result<T, Halt>,
    ) -> Result<(T, Update)> {
        for keep in [Some(keep), None] {
            let mut spool = Self { update: update.annex(), keep, held: 0, unrecorded: None };
            match fold(&mut spool) {
                Ok(folded) => return spool.flush().map(|()| (folded, spool.update)),
                Err(Halt::Failed(error)) => return Err(error),
                Err(Halt::NeedsHistory) => {}
            }
        }
        // The second run had the whole history, so this would be a defect of ours.
        Err(StoreError::Damaged(NeedsHistory.to_string()).into())
    }

    /// Packs the ledger's settled items, if there may be many.
    pub(super) fn relieve(&mut self, ledger: &mut Ledger) -> Result<()> {
        // Shedding goes through all that is kept, so it waits for at least as many new items.
        let is_due = |keep: &&BTreeSet<_>| ledger.item_count() > 2 * self.held + keep.len() + ITEMS_GAINED_MAX;
        if let Some(keep) = self.keep.as_ref().filter(is_due) {
            self.update.put_settled_items(ledger.shed(keep).iter().collect())?;
            self.held = ledger.item_count();
        }
        Ok(())
    }

    /// Whether [`Self::replace_reading_from`] has been called.
    pub(super) fn replaces_reading(&self) -> bool {
        self.unrecorded.is_some()
    }

    /// The entries that are added from now on take the place of all that was read from `first` on.
    pub(super) fn replace_reading_from(&mut self, first: u32) {
        self.unrecorded = Some(Entries { first, reader: owed_readers::VERSION, entries: Vec::new() });
    }

    /// It is dropped unless the reading is being replaced.
    pub(super) fn add(&mut self, entry: Entry) -> Result<()> {
        if self.unrecorded.as_ref().is_some_and(|record| record.entries.len() >= ENTRIES_PER_RECORD_MAX) {
            self.flush()?;
            self.replace_reading_from(entry.position);
        }
        if let Some(record) = &mut self.unrecorded {
            record.entries.push(entry);
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        Ok(self.unrecorded.take().map_or(Ok(()), |record| self.update.append(&record))?)
    }
}

/// The items that these commands bear on.
pub(super) fn targets<'a>(commands: impl Iterator<Item = &'a Entry>) -> impl Iterator<Item = ItemId> {
    commands.flat_map(|command| &command.acts).flat_map(|act| &act.links).map(|link| link.target)
}
