//! Runs the readers and the kernel over what a change added.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use owed_ledger::{Entry, ItemId, Ledger, ReadBy, Reading, RecordedAt, Turn, TurnId, undone_positions};

use super::checkpoint::Checkpoint;
use super::spool::{Halt, Spool, targets};
use super::{Book, Start};
use crate::Result;
use crate::fold::Fold;
use crate::overlay::{NamedIds, Overlay, bears_on};
use crate::records::{Bracket, Brackets, Entries};

/// A book that takes no more changes, with the result of folding it. Its update has the new reading.
pub(super) struct FoldedBook<'a> {
    pub(super) book: Book<'a>,
    pub(super) pass: Pass,
}

/// The result of folding on from a checkpoint.
pub(super) struct Pass {
    /// Moved on to the last confirmed turn.
    pub(super) checkpoint: Checkpoint,
    /// A copy of its fold, carried to the very end.
    pub(super) preview: Fold,
    brackets: Brackets,
}

impl<'a> Book<'a> {
    pub(super) fn fold(mut self) -> Result<FoldedBook<'a>> {
        if self.turns_changed {
            self.tail.recorded = self.recorded;
        }
        let carried_on = match std::mem::replace(&mut self.start, Start::FirstTurn) {
            Start::Checkpoint(checkpoint) => self.carry_on(*checkpoint),
            Start::FirstTurn => Err(Halt::NeedsHistory),
        };
        let pass = match carried_on {
            Ok(pass) => pass,
            Err(Halt::NeedsHistory) => self.fold_again()?,
            Err(Halt::Failed(error)) => return Err(error),
        };
        if self.update.appends::<Entries>() && !pass.brackets.0.is_empty() {
            self.append(&pass.brackets)?;
        }
        Ok(FoldedBook { book: self, pass })
    }

    fn carry_on(&mut self, checkpoint: Checkpoint) -> Result<Pass, Halt> {
        let (first, mut entries) = (checkpoint.fold.position, Vec::new());
        let pass = self.fold_from(checkpoint, std::iter::empty(), |entry, _| {
            entries.push(entry);
            Ok(())
        })?;
        if self.turns_changed {
            self.append(&Entries { first, reader: owed_readers::VERSION, entries })?;
        }
        Ok(pass)
    }

    /// Begins at the first turn, and so replaces the caches. It records the reading from where that first differs.
    fn fold_again(&mut self) -> Result<Pass> {
        let history = self.engine.own_history(&self.about.id);
        let (start, named) = self.first_fold()?;
        let keep = targets(start.commands.iter().chain(&self.commands)).chain(named).collect();
        let (pass, spooled) = Spool::run(&self.update, keep, |spool| {
            let stored = history.each_turn()?.filter(|turn| !matches!(turn, Ok((turn, _)) if turn.provisional));
            let mut earlier = history.each_entry()?;
            let checkpoint = Checkpoint { fold: start.clone(), ..Checkpoint::new(&self.about) };
            let pass = self.fold_from(checkpoint, stored, |entry, ledger| {
                if !spool.replaces_reading() {
                    match earlier.next().transpose()? {
                        Some(old) if old == entry => {}
                        old => spool.replace_reading_from(old.map_or(u32::MAX, |old| old.position).min(entry.position)),
                    }
                }
                spool.add(entry)?;
                ledger.map_or(Ok(()), |ledger| spool.relieve(ledger))
            })?;
            if !spool.replaces_reading()
                && let Some(gone) = earlier.next().transpose()?
            {
                spool.replace_reading_from(gone.position);
            }
            Ok(pass)
        })?;
        self.update.clear_caches();
        self.update.absorb(spooled);
        Ok(pass)
    }

    /// The fold before the first turn, with the stored commands and all that outranks the reader. Also returns the ids
    /// that the person has acted on.
    fn first_fold(&self) -> Result<(Fold, BTreeSet<ItemId>)> {
        let history = self.engine.own_history(&self.about.id);
        let mut fold = Checkpoint::new(&self.about).fold;
        let commands = history.commands()?.into_iter().filter(|command| !self.undone.contains(&command.id));
        fold.commands.extend(commands.map(|command| command.entry));
        let mut reviews = history.reviews()?;
        reviews.extend(self.reviews.iter().map(|review| (review.clone(), self.recorded)));
        let stored = self.stored_outline()?;
        fold.undone = undone_positions(self.turns_after(&stored));
        reviews.retain(|(review, _)| review.is_of_live_branch(self.turns_after(&stored), &fold.undone));
        drop(stored);
        let named = NamedIds::of(fold.commands.iter().chain(&self.commands), &self.verdicts);
        let persons = named.ids();
        if !persons.is_empty() || !reviews.is_empty() {
            let reviewed = reviews.iter().flat_map(|(review, _)| &review.findings).map(|finding| finding.item);
            let ids = reviewed.chain(persons.iter().copied()).collect();
            fold.overlay = Overlay::new(named, &reviews, &history.readings(|entry| bears_on(entry, &ids))?);
        }
        Ok((fold, persons))
    }

    /// Gives each turn's entry to `take`, with the ledger after it if that may shed its settled items.
    fn fold_from(
        &self,
        mut checkpoint: Checkpoint,
        stored: impl Iterator<Item = Result<(Turn, RecordedAt)>>,
        mut take: impl FnMut(Entry, Option<&mut Ledger>) -> Result<()>,
    ) -> Result<Pass, Halt> {
        let (verdicts, mut brackets) = (self.verdicts_by_turn(), Vec::new());
        let mut read = |fold: &mut Fold, turn: &Turn, recorded: RecordedAt| -> Result<Option<Entry>, Halt> {
            let judged = verdicts.get(&turn.id).map(|&reading| Turn { reading: Some(reading.clone()), ..turn.clone() });
            let read = judged.as_ref().unwrap_or(turn);
            let is_unproven = self.tail.is_unproven_prompt(turn);
            let folded = if is_unproven { fold.unproven_prompt(read, recorded) } else { fold.turn(read, recorded) }?;
            let (anchor, said, found) = (turn.anchor, fold.clock, folded.reading.brackets.into_iter());
            brackets.extend(found.map(|found| Bracket { anchor, said, text: found.text, quotes: found.quotes }));
            Ok(folded.entry)
        };
        let (first, fold) = (checkpoint.fold.position, &mut checkpoint.fold);
        fold.commands.extend(self.commands.iter().cloned());
        let stored = stored.map_ok(|(turn, recorded)| (Cow::Owned(turn), recorded));
        for confirmed in stored.chain(self.newly_confirmed().map(|turn| Ok((Cow::Borrowed(turn), self.recorded)))) {
            let (turn, recorded) = confirmed?;
            if let Some(entry) = read(fold, &turn, recorded)? {
                // Until someone speaks, the fold may still need the asks that a command has answered.
                take(entry, turn.is_speech().then_some(&mut fold.ledger))?;
            }
        }
        checkpoint.is_saved &= fold.position == first && self.commands.is_empty();
        let (mut preview, mut provisional) = (fold.clone(), Vec::new());
        preview.touched.clear();
        for turn in self.tail.turns() {
            provisional.extend(read(&mut preview, turn, self.tail.recorded)?);
        }
        preview.apply_remaining_commands()?;
        checkpoint.keep_for(&self.tail, &provisional);
        provisional.into_iter().try_for_each(|entry| take(entry, None))?;
        Ok(Pass { checkpoint, preview, brackets: Brackets(brackets) })
    }

    /// The person's latest correction of a turn, or else the model's latest reading.
    fn verdicts_by_turn(&self) -> HashMap<&TurnId, &Reading> {
        let (corrections, others): (Vec<_>, Vec<_>) =
            self.verdicts.iter().map(|(verdict, _)| verdict).partition(|verdict| verdict.reading.by == ReadBy::Person);
        others.into_iter().chain(corrections).map(|verdict| (&verdict.turn, &verdict.reading)).collect()
    }
}
