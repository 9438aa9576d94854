//! Runs the readers and the kernel over what a change added.

use std::collections::HashMap;

use owed_ledger::{NeedsHistory, ReadBy, Reading, RecordedAt, Turn, TurnId, undone_positions};
use owed_store::Error as StoreError;

use super::checkpoint::Checkpoint;
use super::{Book, Start};
use crate::Result;
use crate::fold::Fold;
use crate::overlay::{NamedIds, Overlay};
use crate::records::{Bracket, Brackets, Entries};

/// A book that takes no more changes, with the result of folding it.
pub(super) struct FoldedBook<'a> {
    pub(super) book: Book<'a>,
    pub(super) pass: Pass,
    pub(super) change: Change,
}

/// The result of folding on from a checkpoint.
pub(super) struct Pass {
    /// Moved on to the last confirmed turn.
    pub(super) checkpoint: Checkpoint,
    /// A copy of its fold, carried to the very end.
    pub(super) preview: Fold,
    pub(super) entries: Entries,
    pub(super) brackets: Brackets,
}

/// How a pass relates to what is stored.
pub(super) enum Change {
    /// It went on from the checkpoint.
    CarriedOn,
    /// It began at the first turn, and so replaces the caches. `differing` is what it reads otherwise than before.
    Refolded { differing: Option<Entries> },
}

impl<'a> Book<'a> {
    pub(super) fn fold(mut self) -> Result<FoldedBook<'a>> {
        if self.turns_changed {
            self.tail.recorded = self.recorded;
        }
        let carried_on = match std::mem::replace(&mut self.start, Start::FirstTurn) {
            Start::Checkpoint(checkpoint) => self.fold_from(*checkpoint, &[]),
            Start::FirstTurn => Err(NeedsHistory),
        };
        let (pass, change) = match carried_on {
            Ok(pass) => (pass, Change::CarriedOn),
            Err(NeedsHistory) => self.fold_again()?,
        };
        Ok(FoldedBook { book: self, pass, change })
    }

    fn fold_again(&self) -> Result<(Pass, Change)> {
        let history = self.engine.own_history(&self.about.id);
        let mut start = Checkpoint::new(&self.about);
        let commands = history.commands()?.into_iter().filter(|command| !self.undone.contains(&command.id));
        start.fold.commands.extend(commands.map(|command| command.entry));
        let stored = self.stored_turns()?;
        start.fold.undone = undone_positions(self.turns_after(&stored));
        start.fold.overlay = self.overlay(&start.fold, &stored)?;
        // A fold from the first turn has the whole history, so this error would be a defect of ours.
        let pass = self.fold_from(start, &stored).map_err(|error| StoreError::Damaged(error.to_string()))?;
        let differing = pass.entries.differing_from(&history.entries()?);
        Ok((pass, Change::Refolded { differing }))
    }

    /// What outranks the reader in a fold from the first turn. `start` has the stored commands.
    fn overlay(&self, start: &Fold, stored: &[(Turn, RecordedAt)]) -> Result<Overlay> {
        let history = self.engine.own_history(&self.about.id);
        let named = NamedIds::of(start.commands.iter().chain(&self.commands), &self.verdicts);
        let mut reviews = history.reviews()?;
        reviews.extend(self.reviews.iter().map(|review| (review.clone(), self.recorded)));
        reviews.retain(|(review, _)| review.is_of_live_branch(self.turns_after(stored), &start.undone));
        if named.is_empty() && reviews.is_empty() {
            return Ok(Overlay::default());
        }
        Ok(Overlay::new(named, &reviews, &history.readings()?))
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
}
