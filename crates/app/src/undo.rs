//! Taking back a command or a correction.

use std::collections::BTreeSet;

use owed_ledger::{ActId, ConversationId, ReadBy, RecordedAt};
use serde::Serialize;

use crate::records::{Command, Undo, Verdict};
use crate::{App, Error, Result};

#[derive(Debug, Serialize)]
pub struct Undone {
    /// The command that no longer holds.
    pub undone: String,
}

/// A command or a correction, as one of the conversations that it bears on has it.
struct Change {
    id: ActId,
    summary: String,
    conversation: ConversationId,
    recorded: RecordedAt,
}

impl App {
    /// Voids the latest command or correction that is still in effect, other than an agent's.
    pub fn undo(&self) -> Result<Undone> {
        let latest = self.changes()?.into_iter().max_by_key(|change| change.recorded);
        // Whoever has just answered a run means that answer, and not some older command.
        if let Some((item, answered)) = self.latest_run_answer()?
            && latest.as_ref().is_none_or(|change| change.recorded < answered)
        {
            let hint = format!(
                "`owed run answer {} yes`, or `no`, changes it; `owed reopen ID` puts back what you settled earlier",
                item.short()
            );
            return Err(Error::refused("your last change was an answer to a run, which undo does not take back", hint));
        }
        let hint = "undo takes back your last close, dismiss, snooze, reopen, correction or pause";
        self.undo_change(latest.ok_or_else(|| Error::refused("there is nothing to undo", hint))?.id)
    }

    /// Your latest command or correction that is still in effect.
    pub fn latest_change(&self) -> Result<Option<ActId>> {
        Ok(self.changes()?.into_iter().max_by_key(|change| change.recorded).map(|change| change.id))
    }

    /// Voids this one, whatever has been done since.
    pub fn undo_change(&self, id: ActId) -> Result<Undone> {
        let mut changes = self.changes()?;
        changes.retain(|change| change.id == id);
        let conversations = changes.iter().map(|change| change.conversation.clone()).collect();
        let change = changes.pop().ok_or_else(|| Error::refused("that is already undone", "nothing more is needed"))?;
        self.amend(&conversations, |book| book.undo(id), |_| Ok(()))?;
        Ok(Undone { undone: change.summary })
    }

    /// Those of yours that are still in effect.
    fn changes(&self) -> Result<Vec<Change>> {
        let (commands, verdicts, undos) = {
            let store = self.store();
            (store.all_records::<Command>()?, store.all_records::<Verdict>()?, store.all_records::<Undo>()?)
        };
        let undone: BTreeSet<ActId> = undos.iter().map(|undo| undo.record.undoes).collect();
        let commands = self.made_by_me(commands)?.into_iter().filter(|it| it.record.entry.origin.is_prompt());
        let corrections = self.made_by_me(verdicts)?.into_iter().filter(|it| it.record.reading.by == ReadBy::Person);
        let commands = commands.map(|it| (it.record.id, it.record.summary, it.conversation, it.recorded));
        let corrections = corrections.map(|it| (it.record.id, it.record.summary, it.conversation, it.recorded));
        let in_effect = commands.chain(corrections).filter(|(id, ..)| !undone.contains(id));
        Ok(in_effect
            .map(|(id, summary, conversation, recorded)| Change { id, summary, conversation, recorded })
            .collect())
    }
}
