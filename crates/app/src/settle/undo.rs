//! Taking back a command or a correction.

use std::collections::BTreeSet;

use owed_engine::{Command, Engine, Result, TurnVerdict, Undo, refusals};
use owed_ledger::{ActId, ConversationId, ReadBy};
use serde::Serialize;

use crate::environment::Caller;
use crate::recency::{self, Recency};
use crate::{answers, rules, run};

refusals! {
    enum UndoRefusal {
        RunAnswer { id: String } => "your last change was an answer to a run, which undo does not take back",
            "`owed run answer {id} yes`, or `no`, changes it; `owed reopen ID` puts back what you settled earlier";
        Nothing => "there is nothing to undo", "undo takes back your last close, dismiss, snooze, reopen, correction or pause";
        AlreadyUndone => "that is already undone", "nothing more is needed";
    }
}

#[derive(Debug, Serialize)]
pub struct Undone {
    /// The command that no longer holds.
    pub undone: String,
    /// It was an answer, and the agent has it.
    pub already_sent: bool,
}

impl Undone {
    pub const ALREADY_SENT: &str = "The agent already has that answer, and undo does not reach it. Tell it yourself.";
}

/// A command or a correction, as one of the conversations that it bears on has it.
struct Change {
    id: ActId,
    summary: String,
    conversation: ConversationId,
    recency: Recency,
}

/// Voids the latest command or correction that is still in effect, other than an agent's.
pub fn undo(engine: &Engine) -> Result<Undone> {
    let latest = recency::last(changes_in_effect(engine)?, |change| change.recency);
    // Whoever has just answered a run means that answer, and not some older command.
    if let Some((item, answered)) = run::latest_run_answer(engine)?
        && latest.as_ref().is_none_or(|change| recency::last([change.recency, answered], |&it| it) == Some(answered))
    {
        return Err(UndoRefusal::RunAnswer { id: item.short() }.into());
    }
    undo_change(engine, latest.ok_or(UndoRefusal::Nothing)?.id)
}

/// As [`undo`], for a caller who may not be the person.
pub fn undo_as(engine: &Engine, caller: Caller) -> Result<Undone> {
    latest_change(engine)?.map_or(Ok(()), |change| rules::check_may_undo(engine, change, caller))?;
    undo(engine)
}

/// Your latest command or correction that is still in effect.
pub fn latest_change(engine: &Engine) -> Result<Option<ActId>> {
    Ok(recency::last(changes_in_effect(engine)?, |change| change.recency).map(|change| change.id))
}

/// Voids this one, whatever has been done since.
pub fn undo_change(engine: &Engine, id: ActId) -> Result<Undone> {
    let mut changes = changes_in_effect(engine)?;
    changes.retain(|change| change.id == id);
    let conversations = changes.iter().map(|change| change.conversation.clone()).collect();
    let change = changes.pop().ok_or(UndoRefusal::AlreadyUndone)?;
    engine.amend(&conversations, |book| book.undo(id), |_| Ok(()))?;
    Ok(Undone { undone: change.summary, already_sent: answers::was_passed_on(engine, id)? })
}

/// Yours, and not an agent's or another person's.
fn changes_in_effect(engine: &Engine) -> Result<Vec<Change>> {
    let (commands, verdicts, undos) = {
        let store = engine.store();
        (store.all_records::<Command>()?, store.all_records::<TurnVerdict>()?, store.all_records::<Undo>()?)
    };
    let undone: BTreeSet<ActId> = undos.iter().map(|undo| undo.record.undoes).collect();
    let commands = engine.made_by_me(commands)?.into_iter().filter(|it| it.record.entry.origin.is_prompt());
    let corrections = engine.made_by_me(verdicts)?.into_iter().filter(|it| it.record.reading.by == ReadBy::Person);
    let commands = commands.map(|it| (it.record.id, Recency::of(&it), it.record.summary, it.conversation));
    let corrections = corrections.map(|it| (it.record.id, Recency::of(&it), it.record.summary, it.conversation));
    let in_effect = commands.chain(corrections).filter(|(id, ..)| !undone.contains(id));
    Ok(in_effect.map(|(id, recency, summary, conversation)| Change { id, summary, conversation, recency }).collect())
}
