//! A conversation put together from its records alone, as of any time on both clocks.

use std::collections::BTreeSet;

use owed_ledger::{ActId, AsOf, ConversationId, Entry, Ledger, RecordedAt, SaidAt, Turn};
use owed_store::Record;

use crate::fold::precedes;
use crate::records::{Command, Entries, Turns, Undo, Verdict};
use crate::{App, Result};

pub(crate) struct History<'a> {
    app: &'a App,
    conversation: &'a ConversationId,
    as_of: AsOf,
}

impl App {
    pub(crate) fn history<'a>(&'a self, conversation: &'a ConversationId, as_of: AsOf) -> History<'a> {
        History { app: self, conversation, as_of }
    }
}

impl History<'_> {
    /// Every known turn, with when it was recorded.
    pub(crate) fn turns(&self) -> Result<Vec<(Turn, RecordedAt)>> {
        let mut turns = Vec::new();
        for (record, recorded) in self.known::<Turns<'_>>()? {
            turns.truncate(record.first as usize);
            turns.extend(record.turns.into_iter().map(|turn| (turn.into_owned(), recorded)));
        }
        Ok(turns)
    }

    /// The newest known reading of each turn.
    pub(crate) fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries: Vec<Entry> = Vec::new();
        for (record, _) in self.known::<Entries>()? {
            entries.truncate(entries.partition_point(|entry| entry.position < record.first));
            entries.extend(record.entries);
        }
        Ok(entries)
    }

    pub(crate) fn commands(&self) -> Result<Vec<Command>> {
        self.not_undone(|command: &Command| command.id)
    }

    pub(crate) fn verdicts(&self) -> Result<Vec<Verdict>> {
        self.not_undone(|verdict: &Verdict| verdict.id)
    }

    /// The entries of turns and commands, in the order in which the kernel takes them.
    pub(crate) fn entries_with_commands(&self) -> Result<Vec<Entry>> {
        let mut commands = self.commands()?.into_iter().map(|command| command.entry).peekable();
        let mut merged = Vec::new();
        for entry in self.entries()? {
            while let Some(command) = commands.next_if(|command| precedes(command, entry.position, entry.said)) {
                merged.push(command);
            }
            merged.push(entry);
        }
        merged.extend(commands);
        Ok(merged)
    }

    /// The ledger, and when the conversation was last spoken in. No reader runs.
    pub(crate) fn replay(&self) -> Result<(Ledger, SaidAt)> {
        let entries = self.entries_with_commands()?;
        let spoken = entries.iter().filter(|entry| entry.turn.is_some());
        let last_at = spoken.map(|entry| entry.said).rfind(|&said| said <= self.as_of.said);
        Ok((Ledger::replay(&entries, self.as_of), last_at.unwrap_or_default()))
    }

    fn not_undone<R: Record>(&self, id: impl Fn(&R) -> ActId) -> Result<Vec<R>> {
        let undos = self.known::<Undo>()?.into_iter().filter(|(undo, _)| undo.said <= self.as_of.said);
        let undone: BTreeSet<ActId> = undos.map(|(undo, _)| undo.undoes).collect();
        let records = self.known::<R>()?.into_iter().map(|(record, _)| record);
        Ok(records.filter(|record| !undone.contains(&id(record))).collect())
    }

    fn known<R: Record>(&self) -> Result<Vec<(R, RecordedAt)>> {
        let records = self.app.store().records::<R>(self.conversation)?;
        let known = records.into_iter().take_while(|stored| stored.recorded <= self.as_of.recorded);
        Ok(known.map(|stored| (stored.record, stored.recorded)).collect())
    }
}
