//! A conversation put together from its records alone, as of any time on both clocks.

mod recording;
mod stream;

use std::collections::BTreeSet;

use itertools::Itertools;
use owed_ledger::{
    ActId, Activity, AsOf, Conversation, ConversationId, Entry, Ledger, RecordedAt, SaidAt, Turn, undone_positions,
};
use owed_store::{Record, StoreId};

use self::recording::Times;
use self::stream::Page;
use crate::fold::precedes;
use crate::overlay::Review;
use crate::records::{About, Command, Entries, TurnVerdict, Turns, Undo};
use crate::{Engine, Result};

pub struct History<'a> {
    engine: &'a Engine,
    conversation: &'a ConversationId,
    as_of: AsOf,
    /// Whose recording to follow, if not the leading one.
    recording: Option<StoreId>,
}

impl Engine {
    pub fn history<'a>(&'a self, conversation: &'a ConversationId, as_of: AsOf) -> History<'a> {
        History { engine: self, conversation, as_of, recording: None }
    }

    /// As this store has recorded it, which is not at all if only others have.
    pub fn own_history<'a>(&'a self, conversation: &'a ConversationId) -> History<'a> {
        let own = self.store().id();
        self.history(conversation, AsOf::LATEST).recorded_by(own)
    }
}

impl History<'_> {
    pub(crate) fn recorded_by(self, store: StoreId) -> Self {
        Self { recording: Some(store), ..self }
    }

    pub(crate) fn about(&self) -> Result<Option<Conversation>> {
        let newest = self.recorded::<About>()?.pop();
        Ok(newest.map(|(About(about), _)| Conversation { id: self.conversation.clone(), ..about }))
    }

    /// How many turns there are, and the latest of their times.
    pub(crate) fn end(&self) -> Result<(u32, SaidAt)> {
        let mut times = Vec::new();
        for (record, _) in self.recorded::<Times>()? {
            times.truncate(record.first as usize);
            times.extend(record.turns.iter().map(|turn| turn.at.unwrap_or_default()));
        }
        Ok((times.len() as u32, times.into_iter().fold(SaidAt::default(), SaidAt::max)))
    }

    /// Every known turn, with when it was recorded.
    pub fn turns(&self) -> Result<Vec<(Turn, RecordedAt)>> {
        let mut turns = Vec::new();
        for (record, recorded) in self.recorded::<Turns<'_>>()? {
            turns.truncate(record.first as usize);
            turns.extend(record.turns.into_iter().map(|turn| (turn.into_owned(), recorded)));
        }
        Ok(turns)
    }

    pub fn plain_turns(&self) -> Result<Vec<Turn>> {
        Ok(self.turns()?.into_iter().map(|(turn, _)| turn).collect())
    }

    /// The newest known reading of each turn.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries: Vec<Entry> = Vec::new();
        for (record, _) in self.recorded::<Entries>()? {
            entries.truncate(entries.partition_point(|entry| entry.position < record.first));
            entries.extend(record.entries);
        }
        Ok(entries)
    }

    pub fn commands(&self) -> Result<Vec<Command>> {
        Ok(self.not_undone(|command: &Command| command.id)?.into_iter().map(|(command, _)| command).collect())
    }

    pub fn verdicts(&self) -> Result<Vec<(TurnVerdict, RecordedAt)>> {
        self.not_undone(|verdict: &TurnVerdict| verdict.id)
    }

    pub fn reviews(&self) -> Result<Vec<(Review, RecordedAt)>> {
        self.known()
    }

    /// Every reading that was recorded, those since replaced too, with only the entries that are wanted.
    pub(crate) fn readings(&self, is_wanted: impl Fn(&Entry) -> bool) -> Result<Vec<(Entries, RecordedAt)>> {
        let wanted = |Page::<Entries> { mut record, recorded, .. }| {
            record.entries.retain(&is_wanted);
            record.entries.shrink_to_fit();
            (record, recorded)
        };
        self.pages()?.map_ok(wanted).collect()
    }

    /// The entries of turns and commands, in the order in which the kernel takes them.
    pub fn entries_with_commands(&self) -> Result<Vec<Entry>> {
        let commands = self.commands()?.into_iter().map(|command| command.entry);
        Ok(with_commands(self.entries()?.into_iter(), commands).collect())
    }

    /// The ledger, and when the conversation was last spoken in. No reader runs.
    pub fn replay(&self) -> Result<(Ledger, SaidAt)> {
        let entries = self.entries_with_commands()?;
        let spoken = entries.iter().filter(|entry| entry.turn.is_some());
        let last_at = spoken.map(|entry| entry.said).rfind(|&said| said <= self.as_of.said);
        Ok((Ledger::replay(&entries, self.as_of), last_at.unwrap_or_default()))
    }

    /// The first prompt that says what the work is. It is empty if there is none.
    pub(crate) fn goal(&self) -> Result<String> {
        let mut outline = self.outline()?;
        outline.truncate(outline.iter().take_while(|turn| turn.at <= Some(self.as_of.said)).count());
        let (count, undone) = (outline.len() as u32, undone_positions(&outline));
        drop(outline);
        let mut activity = Activity::default();
        for (_, turn) in (0..count).zip(self.each_turn()?).filter(|(position, _)| !undone.contains(position)) {
            activity.follow(&turn?.0, SaidAt::default());
        }
        Ok(activity.goal)
    }

    fn not_undone<R: Record>(&self, id: impl Fn(&R) -> ActId) -> Result<Vec<(R, RecordedAt)>> {
        let undos = self.known::<Undo>()?.into_iter().filter(|(undo, _)| undo.said <= self.as_of.said);
        let undone: BTreeSet<ActId> = undos.map(|(undo, _)| undo.undoes).collect();
        Ok(self.known::<R>()?.into_iter().filter(|(record, _)| !undone.contains(&id(record))).collect())
    }

    fn known<R: Record>(&self) -> Result<Vec<(R, RecordedAt)>> {
        let records = self.engine.store().records::<R>(self.conversation)?;
        let known = records.into_iter().filter(|stored| stored.recorded <= self.as_of.recorded);
        Ok(known.map(|stored| (stored.record, stored.recorded)).collect())
    }

    /// The known records of one recording. Each builds on those before it.
    fn recorded<R: Record>(&self) -> Result<Vec<(R, RecordedAt)>> {
        let store = self.recording_store()?;
        let records = self.engine.store().records_by::<R>(self.conversation, store)?;
        let known = records.into_iter().take_while(|stored| stored.recorded <= self.as_of.recorded);
        Ok(known.map(|stored| (stored.record, stored.recorded)).collect())
    }

    fn recording_store(&self) -> Result<StoreId> {
        self.recording.map_or_else(|| self.leading_store(), Ok)
    }

    fn leading_store(&self) -> Result<StoreId> {
        let mut elsewhere = self.engine.store().elsewhere(self.conversation)?;
        if elsewhere.is_some() && self.as_of.recorded != AsOf::LATEST.recorded {
            elsewhere = self.engine.survey(self.conversation, self.as_of.recorded)?;
        }
        Ok(elsewhere
            .filter(|elsewhere| elsewhere.leads)
            .map_or_else(|| self.engine.store().id(), |leading| leading.store))
    }
}

/// Puts commands in their place among the entries of turns.
pub(crate) fn with_commands(
    entries: impl Iterator<Item = Entry>,
    commands: impl Iterator<Item = Entry>,
) -> impl Iterator<Item = Entry> {
    commands.merge_by(entries, |command, entry| precedes(command, entry.position, entry.said))
}
