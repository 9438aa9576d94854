//! Turns a folded book into records and cache rows.

use std::borrow::Cow;
use std::collections::BTreeSet;

use owed_ledger::{ItemId, Turn};
use owed_store::Update;

use super::Book;
use super::checkpoint::{Checkpoint, FOLD_PART, TAIL_PART};
use super::folding::{FoldedBook, Pass};
use crate::Result;
use crate::activity::ACTIVITY_PART;
use crate::fold::Fold;
use crate::records::Turns;

pub(crate) struct ClosedBook {
    pub(crate) update: Update,
    /// As it will stand once the update is committed, less the items that closed earlier.
    pub(crate) fold: Fold,
}

impl FoldedBook<'_> {
    pub(super) fn save(self) -> Result<ClosedBook> {
        let Self { mut book, pass } = self;
        if book.turns_changed {
            book.record_turns(pass.checkpoint.fold.position)?;
        }
        book.cache(pass)
    }
}

impl Book<'_> {
    /// `confirmed_count` includes the turns that this change confirms.
    fn record_turns(&mut self, confirmed_count: u32) -> Result<()> {
        let mut turns: Vec<Cow<'_, Turn>> = Vec::new();
        for turn in &self.confirmed {
            self.update.confirm_turn(&turn.id);
            turns.push(Cow::Borrowed(turn.as_ref()));
        }
        let first = confirmed_count - turns.len() as u32;
        turns.extend(self.tail.turns().map(Cow::Borrowed));
        Ok(self.update.append(&Turns { first, turns })?)
    }

    fn cache(self, Pass { checkpoint, preview, .. }: Pass) -> Result<ClosedBook> {
        let Checkpoint { mut fold, is_saved, previewed_items, previewed_standings } = checkpoint;
        let (mut update, ledger) = (self.update, &preview.ledger);
        let touched = &fold.touched | &preview.touched;
        let mut lasting = Vec::new();
        for id in &touched | &previewed_items {
            match ledger.item(id) {
                Some(item) if preview.touched.contains(&id) => update.put_item(item)?,
                Some(item) => lasting.push(item),
                None if previewed_items.contains(&id) => update.remove_item(id),
                None => {}
            }
        }
        update.put_lasting_items(lasting)?;
        for id in &touched | &previewed_standings {
            match ledger.standing(id) {
                Some(standing) => update.put_standing(standing)?,
                None if previewed_standings.contains(&id) => update.remove_standing(id),
                None => {}
            }
        }
        let previewed = preview.touched.iter().copied();
        let previewed_items = previewed.clone().filter(|&id| ledger.item(id).is_some()).collect();
        let previewed_standings: BTreeSet<ItemId> = previewed.filter(|&id| ledger.standing(id).is_some()).collect();
        if !is_saved {
            fold.compact(&previewed_items | &previewed_standings);
            update.put_checkpoint(FOLD_PART, &fold)?;
        }
        update.put_checkpoint(TAIL_PART, &(previewed_items, previewed_standings, self.tail))?;
        update.put_checkpoint(ACTIVITY_PART, &preview.saved_activity())?;
        update.set_head(&self.about, owed_readers::VERSION, preview.clock)?;
        Ok(ClosedBook { update, fold: preview })
    }
}
