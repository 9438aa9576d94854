//! What goes with the turns that a rewind or a cut takes back.

use std::collections::{BTreeSet, HashSet};

use owed_ledger::{ActId, Entry, Intent, ItemKind, Origin, SaidAt, Turn, undone_positions};

use super::{Book, Start};
use crate::Result;
use crate::fold::precedes;
use crate::records::Answered;

impl Book<'_> {
    /// A checkpoint cannot be wound back, so the conversation is folded again whenever its live branch may have changed.
    pub(super) fn follow_rewinds(&mut self) -> Result<()> {
        if self.tail.turns().any(Turn::undoes) {
            self.start = Start::FirstTurn;
        }
        if self.newly_confirmed().any(Turn::undoes) {
            self.start = Start::FirstTurn;
            self.commands_among_undone_turns()?.into_iter().try_for_each(|command| self.undo(command))?;
        }
        Ok(())
    }

    /// The commands that were part of the dialogue, which the agent no longer remembers: its own, our reminders, and
    /// the answers that it was told. The person's other commands are about the list, and stay.
    fn commands_among_undone_turns(&self) -> Result<Vec<ActId>> {
        let mut commands = self.engine.own_history(&self.about.id).commands()?;
        let answers = self.engine.store().records::<Answered>(&self.about.id)?;
        let answers: BTreeSet<ActId> = answers.into_iter().map(|stored| stored.record.command).collect();
        commands.retain(|command| answers.contains(&command.id) || is_agents_or_reminder(&command.entry));
        if commands.is_empty() {
            return Ok(Vec::new());
        }
        let stored = self.stored_outline()?;
        let turns = self.turns_after(&stored);
        let undone = undone_positions(turns.clone());
        // A rewritten file may have the same turn again.
        let live = (0..).zip(turns.clone()).filter(|(position, _)| !undone.contains(position));
        let live: HashSet<_> = live.map(|(_, turn)| &turn.id).collect();
        let (mut commands, mut void, mut clock) = (commands.into_iter().peekable(), Vec::new(), SaidAt::default());
        for (position, turn) in (0..).zip(turns) {
            clock = clock.max(turn.at.unwrap_or_default());
            while let Some(command) = commands.next_if(|command| precedes(&command.entry, position, clock)) {
                void.extend((!turn.only_undoes() && !live.contains(&turn.id)).then_some(command.id));
            }
        }
        Ok(void)
    }
}

/// A gate is left to its own protocol.
fn is_agents_or_reminder(command: &Entry) -> bool {
    command.acts.iter().all(|act| match act.intent {
        Intent::Remind | Intent::Escalate => true,
        intent => command.origin == Origin::Assistant && !ItemKind::opened_by(intent).is_some_and(ItemKind::is_gate),
    })
}
