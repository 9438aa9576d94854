//! Folds what a change added, and turns the result into records and cache rows.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use owed_ledger::{
    Conversation, ConversationId, ItemId, NeedsHistory, ReadBy, Reading, RecordedAt, SaidAt, Turn, TurnId,
};
use owed_readers::Mode;
use owed_store::{Error as StoreError, Store, Update};

use super::{Book, Tail};
use crate::Result;
use crate::fold::Fold;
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

    pub(super) fn load(store: &Store, conversation: &ConversationId) -> Result<Option<(Self, Tail)>> {
        let parts = store.checkpoint(conversation, FOLD_PART)?.zip(store.checkpoint(conversation, TAIL_PART)?);
        Ok(parts.map(|(fold, (previewed_items, previewed_standings, tail))| {
            (Self { fold, is_saved: true, previewed_items, previewed_standings }, tail)
        }))
    }

    pub(super) fn end(&self) -> (u32, SaidAt) {
        (self.fold.position, self.fold.clock)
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

impl Pass {
    fn record_readings(&self, update: &mut Update) -> Result<()> {
        if !self.brackets.0.is_empty() {
            update.append(&self.brackets)?;
        }
        Ok(update.append(&self.entries)?)
    }
}

impl Book<'_> {
    /// Closes the book on this store's own recording.
    pub(super) fn close_own(mut self) -> Result<(Update, Fold)> {
        if self.turns_changed {
            self.tail.recorded = self.recorded;
        }
        let pass = match self.checkpoint.take().map(|checkpoint| self.fold_from(checkpoint, &[])) {
            Some(Ok(pass)) if self.turns_changed => {
                pass.record_readings(&mut self.update)?;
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
        let history = self.app.own_history(&self.about.id);
        let mut start = Checkpoint::new(&self.about);
        let commands = history.commands()?.into_iter().filter(|command| !self.undone.contains(&command.id));
        start.fold.commands.extend(commands.map(|command| command.entry));
        // A fold from the first turn has the whole history, so this error would be a defect of ours.
        let pass =
            self.fold_from(start, &self.stored_turns()?).map_err(|error| StoreError::Damaged(error.to_string()))?;
        if pass.entries.entries != history.entries()? {
            pass.record_readings(&mut self.update)?;
        }
        self.update.clear_caches();
        Ok(pass)
    }

    fn fold_from(&self, mut checkpoint: Checkpoint, stored: &[(Turn, RecordedAt)]) -> Result<Pass, NeedsHistory> {
        let verdicts = self.verdicts_by_turn();
        let (mut entries, mut brackets) = (Vec::new(), Vec::new());
        let mut fold_turn = |fold: &mut Fold, turn: &Turn, recorded: RecordedAt| {
            let judged = verdicts.get(&turn.id).map(|&reading| Turn { reading: Some(reading.clone()), ..turn.clone() });
            let folded = fold.turn(judged.as_ref().unwrap_or(turn), recorded)?;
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
        let entries = Entries { first, reader: owed_readers::VERSION, entries };
        Ok(Pass { checkpoint, preview, entries, brackets: Brackets(brackets) })
    }

    /// The person's latest correction of a turn, or else the model's latest reading.
    fn verdicts_by_turn(&self) -> HashMap<&TurnId, &Reading> {
        let (corrections, others): (Vec<_>, Vec<_>) =
            self.verdicts.iter().partition(|verdict| verdict.reading.by == ReadBy::Person);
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
            fold.ledger.compact(&(&previewed_items | &previewed_standings));
            update.put_checkpoint(FOLD_PART, &fold)?;
        }
        update.put_checkpoint(TAIL_PART, &(previewed_items, previewed_standings, self.tail))?;
        update.set_head(&self.about, owed_readers::VERSION, preview.clock)?;
        Ok((update, preview))
    }
}
