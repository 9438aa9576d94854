//! Passes on what the person answered outside the conversation, once.

use std::collections::{BTreeMap, BTreeSet};

use crate::quote::{bullet, printable, quote};
use owed_engine::{Answered, Engine, Result, Undo, merge};
use owed_hosts::OWN_OPENING;
use owed_ledger::{ActId, ConversationId, Item, ItemId, Outcome};
use owed_store::{Held, Record, Select, Stored};
use serde::{Deserialize, Serialize};

/// Once a hook has this much to say, further answers wait for the next.
const BYTES_ENOUGH: usize = 2000;

/// A hook can fire before the transcript shows a rewind, and then only the agent knows what it was asked to forget.
const OPENING: &str = "The person has answered in owed. Each item is quoted, then their answer. The conversation may \
    have been rewound since: if a quoted item is not in your conversation, disregard its answer and do not act on it.";
const OVERRIDDEN: &str = " They answered before writing their present message, which overrides these answers.";
/// No conversation holds the item of a stuck agent, so the opening alone would have its answer disregarded.
const STUCK_NOTE: &str = " (owed's own note of why you stopped; it is not in your conversation, yet its answer holds)";

/// An agent was told of these answers.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PassedOn {
    answers: Vec<ActId>,
}

impl Record for PassedOn {
    const KIND: &'static str = "passed-on";
}

/// These answers were claimed for an agent, and then could not be sent.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct NotPassedOn {
    answers: Vec<ActId>,
}

impl Record for NotPassedOn {
    const KIND: &'static str = "not-passed-on";
}

/// Answers that nobody else will pass on.
pub(crate) struct Claim {
    pub(crate) message: String,
    conversation: ConversationId,
    answers: Vec<ActId>,
}

impl Claim {
    /// Leaves the answers for the next hook.
    pub(crate) fn retract(self, engine: &Engine) -> Result<()> {
        let record = NotPassedOn { answers: self.answers };
        engine.amend_one(&self.conversation, |book| book.append(&record))
    }
}

/// What to tell the agent, if anything. Of several callers that race, one gets it.
///
/// `has_prompt` says that it goes with a message from the person.
pub(crate) fn claim_answers(engine: &Engine, conversation: &ConversationId, has_prompt: bool) -> Result<Option<Claim>> {
    // Nearly always there is nothing to say, and then nothing is written.
    if !has_answers(engine, conversation)? {
        return Ok(None);
    }
    let (answers, lines) = engine.amend_one(conversation, |book| {
        let (answers, lines) = answers_due(engine, conversation)?;
        book.append(&PassedOn { answers: answers.clone() }).map(|()| (answers, lines))
    })?;
    let message = format!("{OWN_OPENING} {OPENING}{}{lines}", if has_prompt { OVERRIDDEN } else { "" });
    Ok((!answers.is_empty()).then(|| Claim { message, conversation: conversation.clone(), answers }))
}

/// Keeps answers that are yet to be stored from ever being passed on. Returns the items of those that would have been.
pub(crate) fn withhold(engine: &Engine, answers: Vec<(&ConversationId, Answered)>) -> Result<Vec<ItemId>> {
    let undos = engine.store().all_records::<Undo>()?;
    let (undone, told): (BTreeSet<_>, _) = (undos.into_iter().map(|it| it.record.undoes).collect(), passed_on(engine)?);
    let due = answers.into_iter().filter(|(_, it)| !undone.contains(&it.command) && !told.contains(&it.id()));
    due.map(|(conversation, answer)| {
        engine.amend_one(conversation, |book| book.append(&PassedOn { answers: vec![answer.id()] }))?;
        Ok(answer.item)
    })
    .collect()
}

pub(crate) fn has_answers(engine: &Engine, conversation: &ConversationId) -> Result<bool> {
    Ok(!answers_due(engine, conversation)?.0.is_empty())
}

pub(crate) fn conversations_with_answers(engine: &Engine) -> Result<BTreeSet<ConversationId>> {
    Ok(answers_in_force(engine)?.into_iter().map(|stored| stored.conversation).collect())
}

/// Whether an agent has been given an answer that this command recorded.
pub(crate) fn was_passed_on(engine: &Engine, command: ActId) -> Result<bool> {
    let answers = engine.store().all_records::<Answered>()?;
    let told = passed_on(engine)?;
    Ok(answers.iter().any(|stored| stored.record.command == command && told.contains(&stored.record.id())))
}

fn passed_on(engine: &Engine) -> Result<BTreeSet<ActId>> {
    let (store, mut claims) = (engine.store(), BTreeMap::<ActId, i32>::new());
    let claimed = store.all_records::<PassedOn>()?.into_iter().map(|stored| (stored.record.answers, 1));
    let retracted = store.all_records::<NotPassedOn>()?.into_iter().map(|stored| (stored.record.answers, -1));
    for (answers, change) in claimed.chain(retracted) {
        answers.into_iter().for_each(|answer| *claims.entry(answer).or_default() += change);
    }
    Ok(claims.into_iter().filter(|&(_, count)| count > 0).map(|(answer, _)| answer).collect())
}

/// Looks through every conversation's answers, since this one may have resumed the one that was answered.
fn answers_due(engine: &Engine, conversation: &ConversationId) -> Result<(Vec<ActId>, String)> {
    let (mut answers, mut lines) = (Vec::new(), String::new());
    for Stored { record: answered, recorded, conversation: answered_in, .. } in answers_in_force(engine)? {
        let copies = engine.store().items(Select::IdPrefix(&answered.item.to_string()))?;
        // An answer is one whole: its words go only with the yes or no that the same command recorded.
        let is_closed_by_it = |copy: &Held<Item>| {
            copy.conversation.id == answered_in && copy.value.closing().is_some_and(|it| it.at.recorded == recorded)
        };
        if lines.len() < BYTES_ENOUGH
            && copies.iter().any(|copy| copy.conversation.id == *conversation)
            && let Some(held) = merge::items(copies).pop().filter(is_closed_by_it)
            && let Some(line) = line(&held.value, &answered.words)
        {
            answers.push(answered.id());
            lines += &line;
        }
    }
    Ok((answers, lines))
}

/// Your answers that were neither undone nor passed on, oldest first.
fn answers_in_force(engine: &Engine) -> Result<Vec<Stored<Answered>>> {
    let stored = engine.store().all_records::<Answered>()?;
    let mut answers = engine.made_by_me(stored)?;
    if answers.is_empty() {
        return Ok(answers);
    }
    let undos = engine.store().all_records::<Undo>()?;
    let (undone, told): (BTreeSet<_>, _) =
        (undos.into_iter().map(|undo| undo.record.undoes).collect(), passed_on(engine)?);
    answers.retain(|Stored { record, .. }| !undone.contains(&record.command) && !told.contains(&record.id()));
    Ok(answers)
}

/// `None` if the item has since been reopened, or settled in another way.
fn line(item: &Item, words: &str) -> Option<String> {
    let closing =
        item.closing().filter(|closing| closing.at.turn.is_none() && closing.outcome != Outcome::Dismissed)?;
    let chosen = item.options.iter().filter(|option| closing.chosen.contains(&option.key));
    let chosen = chosen.map(|option| format!("option {}", quote(&format!("{}. {}", option.key, option.text))));
    let verdict = match closing.outcome {
        Outcome::Accepted if closing.chosen.is_empty() => Some("yes".to_owned()),
        Outcome::Declined => Some("no".to_owned()),
        Outcome::Deferred => Some("not now".to_owned()),
        _ => None,
    };
    // They are the person's own, and may be code, so nothing is done to tame them.
    let words = (!words.is_empty()).then(|| format!("\"{}\"", printable(words)));
    Some(format!(
        "\n{}{}\n  Their answer: {}",
        bullet(item),
        if item.is_stuck() { STUCK_NOTE } else { "" },
        verdict.into_iter().chain(chosen).chain(words).collect::<Vec<_>>().join(", ")
    ))
}
