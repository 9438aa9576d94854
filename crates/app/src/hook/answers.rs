//! Passes on what the person answered outside the conversation, once.

use std::collections::BTreeSet;

use owed_engine::{Answered, Engine, Result, Undo, merge};
use owed_hosts::OWN_OPENING;
use owed_ledger::{ActId, ConversationId, Item, Outcome};
use owed_store::{Held, Record, Select, Stored};
use serde::{Deserialize, Serialize};

use crate::quote::{bullet, quote, quote_up_to};
use crate::settle::ANSWER_CHARS_MAX;

/// Once a hook has this much to say, further answers wait for the next.
const BYTES_ENOUGH: usize = 2000;

/// A hook can fire before the transcript shows a rewind, and then only the agent knows what it was asked to forget.
const OPENING: &str = "The person has answered in owed. Each item is quoted, then their answer. The conversation may \
    have been rewound since: if a quoted item is not in your conversation, disregard its answer and do not act on it.";
const OVERRIDDEN: &str = " They answered before writing their present message, which overrides these answers.";

/// An agent was told of these answers.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PassedOn {
    answers: Vec<ActId>,
}

impl Record for PassedOn {
    const KIND: &'static str = "passed-on";
}

/// What to tell the agent, if anything. Of several hooks that race, one gets it.
///
/// `has_prompt` says that it goes with a message from the person.
pub(super) fn claim_answers(
    engine: &Engine,
    conversation: &ConversationId,
    has_prompt: bool,
) -> Result<Option<String>> {
    // Nearly always there is nothing to say, and then nothing is written.
    if answers_due(engine, conversation)?.0.is_empty() {
        return Ok(None);
    }
    let lines = engine.amend_one(conversation, |book| {
        let (answers, lines) = answers_due(engine, conversation)?;
        book.append(&PassedOn { answers }).map(|()| lines)
    })?;
    let overridden = if has_prompt { OVERRIDDEN } else { "" };
    Ok((!lines.is_empty()).then(|| format!("{OWN_OPENING} {OPENING}{overridden}{lines}")))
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
    let store = engine.store();
    let undone: BTreeSet<_> = store.all_records::<Undo>()?.into_iter().map(|undo| undo.record.undoes).collect();
    let told: BTreeSet<_> = store.all_records::<PassedOn>()?.into_iter().flat_map(|told| told.record.answers).collect();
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
    let words = (!words.is_empty()).then(|| quote_up_to(words, ANSWER_CHARS_MAX));
    Some(format!(
        "\n{}\n  Their answer: {}",
        bullet(item),
        verdict.into_iter().chain(chosen).chain(words).collect::<Vec<_>>().join(", ")
    ))
}
