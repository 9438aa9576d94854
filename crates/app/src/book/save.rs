//! Folds what a change added, and turns the result into records and cache rows.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use owed_ledger::{
    Conversation, ConversationId, Entry, ItemId, NeedsHistory, ReadBy, Reading, RecordedAt, SaidAt, Turn, TurnId,
    undone_positions,
};
use owed_readers::Mode;
use owed_store::{Error as StoreError, Store, Update};

use super::{Book, Tail};
use crate::Result;
use crate::fold::Fold;
use crate::overlay::{Named, Overlay, named_by};
use crate::records::{Bracket, Brackets, Entries, Turns};

/// A checkpoint is saved in two parts, since a hook's turn changes only the small one.
const FOLD_PART: &str = "fold";
const TAIL_PART: &str = "tail";

pub(super) struct Checkpoint {
    fold: Fold,
    /// The store already has this very fold.
    is_saved: bool,
    /// The cached items and standings that show the effect of something beyond the checkpoint.
    previewed_items: BTreeSet<ItemId>,
    previewed_standings: BTreeSet<ItemId>,
}

impl Checkpoint {
    pub(super) fn new(about: &Conversation) -> Self {
        let fold = Fold::new(Mode::Full, about.attendance);
        Self { fold, is_saved: false, previewed_items: BTreeSet::new(), previewed_standings: BTreeSet::new() }
    }

    /// The fold of an earlier release may no longer load. Its tail still must, since only the tail knows which turns
    /// came from a hook and are yet to be replaced.
    pub(super) fn load(store: &Store, conversation: &ConversationId) -> Result<Option<(Option<Self>, Tail)>> {
        let fold = store.checkpoint(conversation, FOLD_PART)?;
        Ok(store.checkpoint(conversation, TAIL_PART)?.map(|(previewed_items, previewed_standings, tail)| {
            (fold.map(|fold| Self { fold, is_saved: true, previewed_items, previewed_standings }), tail)
        }))
    }

    pub(super) fn end(&self) -> (u32, SaidAt) {
        (self.fold.position, self.fold.clock)
    }

    /// Leaves in the overlay what the next reading of the provisional turns needs, and no more.
    fn keep_for(&mut self, tail: &Tail, provisional: &[Entry]) {
        let before = self.fold.overlay.clone();
        self.fold.overlay.keep(&self.fold.commands.iter().flat_map(named_by).collect(), provisional);
        self.fold.overlay.retain_turns(|id| tail.turns().any(|turn| turn.id == *id));
        self.is_saved &= self.fold.overlay == before;
    }
}

/// The result of folding on from a checkpoint.
struct Pass {
    /// Moved on to the last confirmed turn.
    checkpoint: Checkpoint,
    /// A copy of its fold, carried to the very end.
    preview: Fold,
    entries: Entries,
    brackets: Brackets,
}

impl Book<'_> {
    /// Closes the book on this store's own recording.
    pub(super) fn close_own(mut self) -> Result<(Update, Fold)> {
        if self.turns_changed {
            self.tail.recorded = self.recorded;
        }
        let pass = match self.checkpoint.take().map(|checkpoint| self.fold_from(checkpoint, &[])) {
            Some(Ok(pass)) if self.turns_changed => {
                self.record_readings(&pass.entries, &pass.brackets)?;
                pass
            }
            Some(Ok(pass)) => pass,
            None | Some(Err(NeedsHistory)) => self.fold_again()?,
        };
        if self.turns_changed {
            self.record_turns(pass.checkpoint.fold.position)?;
        }
        self.cache(pass)
    }

    fn fold_again(&mut self) -> Result<Pass> {
        let id = self.about.id.clone();
        let history = self.app.own_history(&id);
        let mut start = Checkpoint::new(&self.about);
        let commands = history.commands()?.into_iter().filter(|command| !self.undone.contains(&command.id));
        start.fold.commands.extend(commands.map(|command| command.entry));
        let stored = self.stored_turns()?;
        start.fold.undone = undone_positions(self.turns_after(&stored));
        start.fold.overlay = self.overlay(&start.fold, &stored)?;
        // A fold from the first turn has the whole history, so this error would be a defect of ours.
        let pass = self.fold_from(start, &stored).map_err(|error| StoreError::Damaged(error.to_string()))?;
        if let Some(changed) = pass.entries.differing_from(&history.entries()?) {
            self.record_readings(&changed, &pass.brackets)?;
        }
        self.update.clear_caches();
        Ok(pass)
    }

    /// What outranks the reader in a fold from the first turn. `start` has the stored commands.
    fn overlay(&self, start: &Fold, stored: &[(Turn, RecordedAt)]) -> Result<Overlay> {
        let history = self.app.own_history(&self.about.id);
        let named = Named::of(start.commands.iter().chain(&self.commands), &self.verdicts);
        let mut reviews = history.reviews()?;
        reviews.extend(self.reviews.iter().map(|review| (review.clone(), self.recorded)));
        reviews.retain(|(review, _)| review.is_of_live_branch(self.turns_after(stored), &start.undone));
        if named.is_empty() && reviews.is_empty() {
            return Ok(Overlay::default());
        }
        Ok(Overlay::new(named, &reviews, &history.readings()?))
    }

    fn record_readings(&mut self, entries: &Entries, brackets: &Brackets) -> Result<()> {
        if !brackets.0.is_empty() {
            self.update.append(brackets)?;
        }
        Ok(self.update.append(entries)?)
    }

    fn fold_from(&self, mut checkpoint: Checkpoint, stored: &[(Turn, RecordedAt)]) -> Result<Pass, NeedsHistory> {
        let verdicts = self.verdicts_by_turn();
        let (mut entries, mut brackets) = (Vec::new(), Vec::new());
        let mut fold_turn = |fold: &mut Fold, turn: &Turn, recorded: RecordedAt| {
            let judged = verdicts.get(&turn.id).map(|&reading| Turn { reading: Some(reading.clone()), ..turn.clone() });
            let read = judged.as_ref().unwrap_or(turn);
            let is_unproven = self.tail.is_unproven_prompt(turn);
            let folded = if is_unproven { fold.unproven_prompt(read, recorded) } else { fold.turn(read, recorded) }?;
            let (anchor, said, found) = (turn.anchor, fold.clock, folded.reading.brackets.into_iter());
            brackets.extend(found.map(|found| Bracket { anchor, said, text: found.text, quotes: found.quotes }));
            entries.extend(folded.entry);
            Ok(())
        };
        let first = checkpoint.fold.position;
        checkpoint.fold.commands.extend(self.commands.iter().cloned());
        let stored = stored.iter().map(|(turn, recorded)| (turn, *recorded));
        for (turn, recorded) in stored.chain(self.newly_confirmed().map(|turn| (turn, self.recorded))) {
            fold_turn(&mut checkpoint.fold, turn, recorded)?;
        }
        checkpoint.is_saved &= checkpoint.fold.position == first && self.commands.is_empty();
        let mut preview = checkpoint.fold.clone();
        preview.touched.clear();
        for turn in self.tail.turns() {
            fold_turn(&mut preview, turn, self.tail.recorded)?;
        }
        preview.apply_remaining_commands()?;
        let provisional = &entries[entries.partition_point(|entry| entry.position < checkpoint.fold.position)..];
        checkpoint.keep_for(&self.tail, provisional);
        let entries = Entries { first, reader: owed_readers::VERSION, entries };
        Ok(Pass { checkpoint, preview, entries, brackets: Brackets(brackets) })
    }

    /// The person's latest correction of a turn, or else the model's latest reading.
    fn verdicts_by_turn(&self) -> HashMap<&TurnId, &Reading> {
        let (corrections, others): (Vec<_>, Vec<_>) =
            self.verdicts.iter().map(|(verdict, _)| verdict).partition(|verdict| verdict.reading.by == ReadBy::Person);
        others.into_iter().chain(corrections).map(|verdict| (&verdict.turn, &verdict.reading)).collect()
    }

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

    fn cache(self, Pass { checkpoint, preview, .. }: Pass) -> Result<(Update, Fold)> {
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
        update.set_head(&self.about, owed_readers::VERSION, preview.clock)?;
        Ok((update, preview))
    }
}
