//! One conversation, opened for a change.
//!
//! A checkpoint holds the fold up to the last confirmed turn. What lies beyond it, the provisional turns and the
//! latest commands, is folded on a copy each time, so that it can be replaced without touching the past.

mod comparison;
mod elsewhere;
mod receive;
mod rewind;
mod save;
mod tail;

use std::borrow::Cow;
use std::collections::BTreeSet;

use owed_ledger::{ActId, AsOf, Conversation, ConversationId, Entry, Ledger, RecordedAt, SaidAt, Turn, uncut_turns};
use owed_store::{Caches, Elsewhere, Error as StoreError, Record, Update};
use owed_transcripts::{Fork, Part};

use self::save::Checkpoint;
pub(crate) use self::tail::Source;
use self::tail::Tail;
use crate::records::{About, Command, Review, Undo, Verdict};
use crate::{App, Error, Result};

/// Each lost race means that another writer got through, so this many are only reached under absurd load.
const ATTEMPTS_MAX: usize = 200;

pub(crate) struct Book<'a> {
    app: &'a App,
    about: Conversation,
    is_new: bool,
    elsewhere: Option<Elsewhere>,
    recorded: RecordedAt,
    /// `None` when the conversation must be folded again from its first turn.
    checkpoint: Option<Checkpoint>,
    tail: Tail,
    /// The turns that this change confirms.
    confirmed: Vec<Cow<'a, Turn>>,
    turns_changed: bool,
    commands: Vec<Entry>,
    verdicts: Vec<(Verdict, RecordedAt)>,
    /// Those that this change adds.
    reviews: Vec<Review>,
    undone: Vec<ActId>,
    update: Update,
}

impl<'a> Book<'a> {
    /// Opens the conversation, or starts it. `about` replaces what was known of it.
    pub(crate) fn open(app: &'a App, about: &Conversation) -> Result<Self> {
        let (mut head, saved) = {
            let store = app.store();
            let head = store.head(&about.id)?;
            let saved = if head.is_some() { Checkpoint::load(&store, &about.id)? } else { None };
            (head, saved)
        };
        let about = &match &mut head {
            Some(head) => elsewhere::own_head(app, head, about)?,
            None if app.is_barred(about)? => return Err(crate::scope::barred(about)),
            None => about.clone(),
        };
        let history = app.own_history(&about.id);
        let mut uncached = Vec::new();
        let (checkpoint, tail) = match (&head, saved) {
            (None, _) => (Some(Checkpoint::new(about)), Tail::default()),
            (Some(head), Some((checkpoint, tail))) => {
                let read_alike = head.caches == Caches::ReadBy(owed_readers::VERSION)
                    && head.conversation.attendance == about.attendance;
                // A provisional rewind or cut has left its mark on the checkpoint, and may not last.
                (checkpoint.filter(|_| read_alike && !tail.turns().any(Turn::undoes)), tail)
            }
            (Some(_), None) => {
                let turns = history.turns()?;
                let confirmed = turns.iter().map(|(turn, _)| turn).filter(|turn| !turn.provisional);
                uncached.extend(uncut_turns(confirmed).into_iter().map(|(_, turn)| turn.id.clone()));
                (None, Tail::of(turns))
            }
        };
        let recorded = app.recorded_now();
        let mut update = Update::new(about.id.clone(), head.as_ref().map_or(0, |head| head.revision), recorded);
        uncached.iter().for_each(|turn| update.confirm_turn(turn));
        let elsewhere = head.as_ref().and_then(|head| head.elsewhere);
        let known = head.map(|head| head.conversation);
        let about = known.as_ref().map_or_else(|| about.clone(), |known| completed(about, known));
        if known.as_ref() != Some(&about) {
            update.append(&About(about.clone()))?;
        }
        Ok(Self {
            app,
            about,
            is_new: known.is_none(),
            elsewhere,
            recorded,
            checkpoint,
            tail,
            confirmed: Vec::new(),
            turns_changed: false,
            commands: Vec::new(),
            verdicts: if known.is_some() { history.verdicts()? } else { Vec::new() },
            reviews: Vec::new(),
            undone: Vec::new(),
            update,
        })
    }

    /// Where `part` differs from the turns here, if it shares their id only because it opens alike.
    pub(crate) fn fork(&self, part: &Part) -> Result<Option<Fork>> {
        match part.unnamed_after {
            Some(before) if before < self.end()?.0 as usize => {
                let known = self.app.history(&self.about.id, AsOf::LATEST).turns()?;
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
    pub(crate) fn command(&mut self, mut command: Command) -> Result<()> {
        let (position, clock) = self.end()?;
        let said = clock.max(SaidAt(self.recorded.0));
        command.entry = Entry { position, said, recorded: self.recorded, ..command.entry };
        self.append(&command)?;
        self.commands.push(command.entry);
        Ok(())
    }

    pub(crate) fn judge(&mut self, verdict: Verdict) -> Result<()> {
        self.check_is_read_here()?;
        self.checkpoint = None;
        self.append(&verdict)?;
        self.verdicts.push((verdict, self.recorded));
        Ok(())
    }

    pub(crate) fn review(&mut self, review: Review) -> Result<()> {
        self.check_is_read_here()?;
        self.checkpoint = None;
        self.append(&review)?;
        self.reviews.push(review);
        Ok(())
    }

    pub(crate) fn undo(&mut self, undoes: ActId) -> Result<()> {
        self.checkpoint = None;
        self.undone.push(undoes);
        self.verdicts.retain(|(verdict, _)| verdict.id != undoes);
        self.append(&Undo { undoes, said: SaidAt(self.recorded.0) })
    }

    /// Adds a record that the fold does not depend on.
    pub(crate) fn append(&mut self, record: &impl Record) -> Result<()> {
        Ok(self.update.append(record)?)
    }

    /// How many turns there are, and the latest of their times.
    fn end(&self) -> Result<(u32, SaidAt)> {
        let later = |(count, clock): (u32, SaidAt), turn: &Turn| (count + 1, clock.max(turn.at.unwrap_or_default()));
        let stored = match &self.checkpoint {
            Some(checkpoint) => checkpoint.end(),
            None => self.stored_turns()?.iter().map(|(turn, _)| turn).fold(Default::default(), later),
        };
        let own = self.newly_confirmed().chain(self.tail.turns()).fold(stored, later);
        match self.elsewhere.filter(|elsewhere| elsewhere.leads) {
            Some(_) => Ok(own.max(self.app.history(&self.about.id, AsOf::LATEST).end()?)),
            None => Ok(own),
        }
    }

    fn stored_turns(&self) -> Result<Vec<(Turn, RecordedAt)>> {
        let mut turns = self.app.own_history(&self.about.id).turns()?;
        turns.retain(|(turn, _)| !turn.provisional);
        Ok(turns)
    }

    fn newly_confirmed(&self) -> impl Iterator<Item = &Turn> + Clone {
        self.confirmed.iter().map(Cow::as_ref)
    }

    /// Every turn, given those that are `stored`.
    fn turns_after<'t>(&'t self, stored: &'t [(Turn, RecordedAt)]) -> impl Iterator<Item = &'t Turn> + Clone {
        stored.iter().map(|(turn, _)| turn).chain(self.newly_confirmed()).chain(self.tail.turns())
    }
}

/// A second file of one conversation may say less about it than the first.
fn completed(about: &Conversation, known: &Conversation) -> Conversation {
    Conversation {
        folder: known.folder.clone().or_else(|| about.folder.clone()),
        title: about.title.clone().or_else(|| known.title.clone()),
        parent: about.parent.clone().or_else(|| known.parent.clone()),
        ..about.clone()
    }
}

/// Runs `attempt` again while it loses the race to write.
pub(crate) fn retrying<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..ATTEMPTS_MAX {
        match attempt() {
            Err(Error::Store(StoreError::Conflict)) => {}
            result => return result,
        }
    }
    attempt()
}

impl App {
    /// Makes the same durable change to each known conversation, or to none if `check` refuses the resulting ledgers.
    pub(crate) fn amend(
        &self,
        conversations: &BTreeSet<ConversationId>,
        edit: impl Fn(&mut Book<'_>) -> Result<()>,
        check: impl Fn(&[Ledger]) -> Result<()>,
    ) -> Result<()> {
        let heads = conversations.iter().filter_map(|id| self.store().head(id).transpose());
        let known = heads.map(|head| Ok(head?.conversation)).collect::<Result<Vec<_>>>()?;
        self.write(&known, edit, check)
    }

    /// As [`Self::amend`], and starts any of the conversations that is new.
    ///
    /// `edit` runs again whenever another writer got in first, so what it reads from the store is never stale.
    pub(crate) fn write(
        &self,
        conversations: &[Conversation],
        edit: impl Fn(&mut Book<'_>) -> Result<()>,
        check: impl Fn(&[Ledger]) -> Result<()>,
    ) -> Result<()> {
        retrying(|| {
            let (mut updates, mut ledgers) = (Vec::new(), Vec::new());
            for conversation in conversations {
                let mut book = Book::open(self, conversation)?;
                edit(&mut book)?;
                let (update, fold) = book.close()?;
                updates.push(update);
                ledgers.push(fold.ledger);
            }
            check(&ledgers)?;
            Ok(self.store().commit_durably(&updates)?)
        })
    }
}
