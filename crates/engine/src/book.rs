//! One conversation, opened for a change. The change has three stages, each a type:
//!
//! 1. A [`Book`] takes turns, commands and verdicts.
//! 2. A [`FoldedBook`] has run the readers and the kernel over them.
//! 3. A [`ClosedBook`] holds the records and cache rows to commit.
//!
//! A checkpoint holds the fold up to the last confirmed turn. What lies beyond it, the provisional turns and the
//! latest commands, is folded on a copy each time, so that it can be replaced without touching the past.

mod checkpoint;
mod comparison;
mod elsewhere;
mod folding;
mod open;
mod receive;
mod rewind;
mod save;
mod spool;
mod tail;
mod write;

use std::borrow::Cow;

use owed_ledger::{ActId, AsOf, Conversation, Entry, RecordedAt, SaidAt, Turn};
use owed_store::{Elsewhere, Record, Update};
use owed_transcripts::{Fork, Part};

use self::checkpoint::Checkpoint;
pub(crate) use self::save::ClosedBook;
pub(crate) use self::tail::SourceFile;
use self::tail::Tail;
pub(crate) use self::write::retrying;
use crate::overlay::Review;
use crate::records::{Command, TurnVerdict, Undo};
use crate::{Engine, Result};

pub struct Book<'a> {
    engine: &'a Engine,
    about: Conversation,
    is_new: bool,
    elsewhere: Option<Elsewhere>,
    recorded: RecordedAt,
    start: Start,
    tail: Tail,
    /// The turns that this change confirms.
    confirmed: Vec<Cow<'a, Turn>>,
    turns_changed: bool,
    commands: Vec<Entry>,
    verdicts: Vec<(TurnVerdict, RecordedAt)>,
    /// Those that this change adds.
    reviews: Vec<Review>,
    undone: Vec<ActId>,
    update: Update,
}

/// Where folding begins.
enum Start {
    Checkpoint(Box<Checkpoint>),
    /// There is no usable checkpoint, or the change bears on turns before it.
    FirstTurn,
}

impl Book<'_> {
    pub fn conversation(&self) -> &Conversation {
        &self.about
    }

    pub(crate) fn close(mut self) -> Result<ClosedBook> {
        self.follow_rewinds()?;
        let other = self.other_recording();
        let closed = self.fold()?.save()?;
        match other {
            Some(other) => other.reconcile(closed),
            None => Ok(closed),
        }
    }

    /// Where `part` differs from the turns here, if it shares their id only because it opens alike.
    pub(crate) fn fork(&self, part: &Part) -> Result<Option<Fork>> {
        match part.unnamed_after {
            Some(before) if before < self.end()?.0 as usize => {
                let known = self.engine.history(&self.about.id, AsOf::LATEST).turns()?;
                Ok(part.fork(known.iter().skip(before).map(|(turn, _)| turn)))
            }
            _ => Ok(None),
        }
    }

    /// Takes the turn from a hook's payload, if it has one, to stand in until the transcript has it. Says whether
    /// anything changed.
    pub(crate) fn hear(&mut self, turn: Option<Turn>) -> bool {
        let is_cut = self.tail.accept_cut();
        let Some(promoted) = self.tail.hear(turn).or(is_cut.then(Vec::new)) else { return false };
        self.confirmed.extend(promoted.into_iter().map(Cow::Owned));
        self.turns_changed = true;
        true
    }

    /// Whether the conversation ends with a prompt that only a hook has told of.
    pub(crate) fn awaits_prompt(&self) -> bool {
        self.tail.awaits_prompt()
    }

    /// Whether the transcript has yet to show a prompt, and so perhaps a rewind. Ask before [`Self::hear`], which may
    /// take that prompt for blocked.
    pub(crate) fn lacks_prompt(&self) -> bool {
        self.tail.lacks_prompt()
    }

    /// Adds a command after every turn so far. Its entry's place and times are filled in here.
    pub fn command(&mut self, command: Command) -> Result<()> {
        self.command_at(command, SaidAt(self.recorded.0))
    }

    /// As [`Self::command`], for something that was so at `said`, though we find it out only now.
    pub fn command_at(&mut self, mut command: Command, said: SaidAt) -> Result<()> {
        let (position, clock) = self.end()?;
        let said = clock.max(said);
        command.entry = Entry { position, said, recorded: self.recorded, ..command.entry };
        self.append(&command)?;
        self.commands.push(command.entry);
        Ok(())
    }

    pub fn judge(&mut self, verdict: TurnVerdict) -> Result<()> {
        self.check_is_read_here()?;
        self.start = Start::FirstTurn;
        self.append(&verdict)?;
        self.verdicts.push((verdict, self.recorded));
        Ok(())
    }

    pub fn review(&mut self, review: Review) -> Result<()> {
        self.check_is_read_here()?;
        self.start = Start::FirstTurn;
        self.append(&review)?;
        self.reviews.push(review);
        Ok(())
    }

    pub fn undo(&mut self, undoes: ActId) -> Result<()> {
        self.start = Start::FirstTurn;
        self.undone.push(undoes);
        self.verdicts.retain(|(verdict, _)| verdict.id != undoes);
        self.append(&Undo { undoes, said: SaidAt(self.recorded.0) })
    }

    /// Adds a record that the fold does not depend on.
    pub fn append(&mut self, record: &impl Record) -> Result<()> {
        Ok(self.update.append(record)?)
    }

    /// How many turns there are, and the latest of their times.
    fn end(&self) -> Result<(u32, SaidAt)> {
        let later = |(count, clock): (u32, SaidAt), turn: &Turn| (count + 1, clock.max(turn.at.unwrap_or_default()));
        let stored = match &self.start {
            Start::Checkpoint(checkpoint) => checkpoint.end(),
            Start::FirstTurn => self.stored_outline()?.iter().fold(Default::default(), later),
        };
        let own = self.newly_confirmed().chain(self.tail.turns()).fold(stored, later);
        match self.elsewhere.filter(|elsewhere| elsewhere.leads) {
            Some(_) => {
                let history = self.engine.history(&self.about.id, AsOf::LATEST);
                let (count, clock) = own.max(history.end()?);
                // An exchange that was cut short may have brought items without their turns.
                let last = history.entries()?.pop();
                Ok(last.map_or((count, clock), |entry| (count.max(entry.position + 1), clock.max(entry.said))))
            }
            None => Ok(own),
        }
    }

    /// The confirmed turns that the store has, in outline.
    fn stored_outline(&self) -> Result<Vec<Turn>> {
        let mut turns = self.engine.own_history(&self.about.id).outline()?;
        turns.retain(|turn| !turn.provisional);
        Ok(turns)
    }

    fn newly_confirmed(&self) -> impl Iterator<Item = &Turn> + Clone {
        self.confirmed.iter().map(Cow::as_ref)
    }

    /// Every turn, given those that are `stored`.
    fn turns_after<'t>(&'t self, stored: &'t [Turn]) -> impl Iterator<Item = &'t Turn> + Clone {
        stored.iter().chain(self.newly_confirmed()).chain(self.tail.turns())
    }
}
