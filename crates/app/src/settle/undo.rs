//! Taking back a command or a correction.

use std::collections::BTreeSet;

use owed_engine::{Command, Engine, Result, TurnVerdict, refusals};
use owed_ledger::{ActId, AsOf, ConversationId, Origin, ReadBy};
use owed_store::Record;
use serde::{Deserialize, Serialize};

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
    conversation: ConversationId,
    recency: Recency,
}

/// A command without its acts and words, of which there may be thousands.
#[derive(Serialize, Deserialize)]
struct CommandHeading {
    id: ActId,
    entry: EntryHeading,
}

#[derive(Serialize, Deserialize)]
struct EntryHeading {
    origin: Origin,
}

impl Record for CommandHeading {
    const KIND: &'static str = Command::KIND;
}

/// Voids the latest command or correction that is still in effect, other than an agent's.
pub fn undo(engine: &Engine) -> Result<Undone> {
    undo_as(engine, Caller::Person)
}

/// As [`undo`], for a caller who may not be the person.
pub fn undo_as(engine: &Engine, caller: Caller) -> Result<Undone> {
    let changes = changes_in_effect(engine)?;
    let latest = latest(&changes);
    if let Some(Change { id, .. }) = latest {
        rules::check_may_undo(engine, *id, &holders(&changes, *id), caller)?;
    }
    // Whoever has just answered a run means that answer, and not some older command.
    if let Some((item, answered)) = run::latest_run_answer(engine)?
        && latest.is_none_or(|change| recency::last([change.recency, answered], |&it| it) == Some(answered))
    {
        return Err(UndoRefusal::RunAnswer { id: item.short() }.into());
    }
    void(engine, latest.ok_or(UndoRefusal::Nothing)?.id, &changes)
}

/// Your latest command or correction that is still in effect.
pub fn latest_change(engine: &Engine) -> Result<Option<ActId>> {
    Ok(latest(&changes_in_effect(engine)?).map(|change| change.id))
}

/// Voids this one, whatever has been done since.
pub fn undo_change(engine: &Engine, id: ActId) -> Result<Undone> {
    void(engine, id, &changes_in_effect(engine)?)
}

fn void(engine: &Engine, id: ActId, changes: &[Change]) -> Result<Undone> {
    let conversations = holders(changes, id);
    let summary = conversations.first().map(|conversation| summary_of(engine, id, conversation));
    let undone = summary.transpose()?.flatten().ok_or(UndoRefusal::AlreadyUndone)?;
    engine.amend_each(&conversations, |book| book.undo(id), |_| Ok(()))?;
    Ok(Undone { undone, already_sent: answers::was_passed_on(engine, id)? })
}

fn latest(changes: &[Change]) -> Option<&Change> {
    recency::last(changes, |change| change.recency)
}

fn holders(changes: &[Change], id: ActId) -> BTreeSet<ConversationId> {
    changes.iter().filter(|change| change.id == id).map(|change| change.conversation.clone()).collect()
}

fn summary_of(engine: &Engine, id: ActId, conversation: &ConversationId) -> Result<Option<String>> {
    let history = engine.history(conversation, AsOf::LATEST);
    let commands = history.commands()?.into_iter().map(|command| (command.id, command.summary));
    let corrections = history.verdicts()?.into_iter().map(|(verdict, _)| (verdict.id, verdict.summary));
    Ok(commands.chain(corrections).find(|(other, _)| *other == id).map(|(_, summary)| summary))
}

/// Yours, and not an agent's or another person's.
fn changes_in_effect(engine: &Engine) -> Result<Vec<Change>> {
    let (commands, verdicts) = {
        let store = engine.store();
        (store.all_records::<CommandHeading>()?, store.all_records::<TurnVerdict>()?)
    };
    let undone = engine.undone()?;
    let commands = engine.made_by_me(commands)?.into_iter().filter(|it| it.record.entry.origin.is_prompt());
    let corrections = engine.made_by_me(verdicts)?.into_iter().filter(|it| it.record.reading.by == ReadBy::Person);
    let commands = commands.map(|it| (it.record.id, Recency::of(&it), it.conversation));
    let corrections = corrections.map(|it| (it.record.id, Recency::of(&it), it.conversation));
    let in_effect = commands.chain(corrections).filter(|(id, _, conversation)| !undone.has(conversation, *id));
    Ok(in_effect.map(|(id, recency, conversation)| Change { id, conversation, recency }).collect())
}
