//! Passes on what the person answered outside the conversation, once. Where a fault leaves that in doubt, they are told.

mod doubt;

use std::collections::{BTreeMap, BTreeSet};

use owed_engine::{Answered, Engine, Result, merge};
use owed_hosts::OWN_OPENING;
use owed_ledger::{ActId, ConversationId, Item, ItemId, Outcome};
use owed_store::{Held, Record, Select, Stored};
use serde::{Deserialize, Serialize};

pub(crate) use self::doubt::is_doubt;
use crate::letter::{Contents, Letter, Stage};
use crate::quote::{bullet, printable, quote};

/// Once a hook has this much to say, further answers wait for the next.
const BYTES_ENOUGH: usize = 2000;

/// A hook can fire before the transcript shows a rewind, and then only the agent knows what it was asked to forget.
const OPENING: &str = "The person has answered in owed. Each item is quoted, then their answer. The conversation may \
    have been rewound since: if a quoted item is not in your conversation, disregard its answer and do not act on it.";
const OVERRIDDEN: &str = " They answered before writing their present message, which overrides these answers.";
/// No conversation holds the item of a stuck agent, so the opening alone would have its answer disregarded.
const STUCK_NOTE: &str = " (owed's own note of why you stopped; it is not in your conversation, yet its answer holds)";
const DOUBT_NOTE: &str = " (owed's own note; it is not in your conversation, yet its answer holds)";

/// An agent was told of these answers.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PassedOn {
    answers: Vec<ActId>,
    /// The name of the letter that carries them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    letter: Option<String>,
}

impl Record for PassedOn {
    const KIND: &'static str = "passed-on";
}

/// These answers were claimed for an agent, and then could not be sent.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct NotPassedOn {
    answers: Vec<ActId>,
    /// With this it voids only that letter's claim, however often it is recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    letter: Option<String>,
}

impl Record for NotPassedOn {
    const KIND: &'static str = "not-passed-on";
}

/// What to tell the agent, if anything. Of several callers that race, one gets it.
///
/// `has_prompt` says that it goes with a message from the person.
pub(crate) fn claim_answers(
    engine: &Engine,
    conversation: &ConversationId,
    has_prompt: bool,
) -> Result<Option<Letter>> {
    settle_abandoned(engine)?;
    loop {
        let due @ (answers, lines) = &answers_due(engine, conversation)?;
        // Nearly always there is nothing to say, and then nothing is written.
        if answers.is_empty() {
            return Ok(None);
        }
        let message = format!("{OWN_OPENING} {OPENING}{}{lines}", if has_prompt { OVERRIDDEN } else { "" });
        let contents = Contents { conversation: conversation.clone(), message, answers: answers.clone() };
        // The letter comes first, so that no claim is ever without one.
        let letter = Letter::write(engine.store_path(), contents).map_err(owed_store::Error::from)?;
        let claim = PassedOn { answers: answers.clone(), letter: letter.name() };
        let is_ours = engine.amend_one(conversation, |book| {
            if answers_due(engine, conversation)? == *due { book.append(&claim).map(|()| true) } else { Ok(false) }
        })?;
        if is_ours {
            return Ok(Some(letter));
        }
        letter.discard();
    }
}

/// Deals with the letters whose senders failed or died. What never left is due again, and of what may have left the
/// person is told, since a second try could have an agent do a thing twice.
pub(crate) fn settle_abandoned(engine: &Engine) -> Result<()> {
    for (letter, stage) in engine.store_path().into_iter().flat_map(Letter::abandoned) {
        let Contents { conversation, answers, .. } = &letter.contents;
        if stage == Stage::Sending {
            raise_doubts(engine, conversation, answers)?;
        } else if !answers.is_empty() {
            let retraction = NotPassedOn { answers: answers.clone(), letter: letter.name() };
            engine.amend_one(conversation, |book| book.append(&retraction))?;
        }
        letter.discard();
    }
    Ok(())
}

fn raise_doubts(engine: &Engine, conversation: &ConversationId, answers: &[ActId]) -> Result<()> {
    let stored = engine.store().all_records::<Answered>()?;
    for Stored { record: answered, .. } in stored.into_iter().filter(|it| answers.contains(&it.record.id())) {
        let copies = engine.store().items(Select::IdPrefix(&answered.item.to_string()))?;
        if let Some(Held { value: item, .. }) = merge::items(copies).pop()
            && let Some(answer) = wording(&item, &answered.words)
        {
            doubt::raise(engine, conversation, answered.id(), &item.text, &answer)?;
        }
    }
    Ok(())
}

/// Keeps answers that are yet to be stored from ever being passed on. Returns the items of those that would have been.
pub(crate) fn withhold(engine: &Engine, answers: Vec<(&ConversationId, Answered)>) -> Result<Vec<ItemId>> {
    let (undone, told) = (engine.undone()?, passed_on(engine)?);
    let due = answers.into_iter().filter(|(id, it)| !undone.has(id, it.command) && !told.contains(&it.id()));
    due.map(|(conversation, answer)| {
        engine.amend_one(conversation, |book| book.append(&PassedOn { answers: vec![answer.id()], letter: None }))?;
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
    let (claimed, retracted) = (store.all_records::<PassedOn>()?, store.all_records::<NotPassedOn>()?);
    let void: BTreeSet<_> = retracted.iter().filter_map(|stored| stored.record.letter.clone()).collect();
    let claimed = claimed.into_iter().filter(|it| it.record.letter.as_ref().is_none_or(|name| !void.contains(name)));
    let retracted = retracted.into_iter().filter(|it| it.record.letter.is_none());
    let changes = claimed.map(|it| (it.record.answers, 1)).chain(retracted.map(|it| (it.record.answers, -1)));
    for (answers, change) in changes {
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
    let (undone, told) = (engine.undone()?, passed_on(engine)?);
    answers.retain(|Stored { record, conversation, .. }| {
        !undone.has(conversation, record.command) && !told.contains(&record.id())
    });
    Ok(answers)
}

fn line(item: &Item, words: &str) -> Option<String> {
    let note = match () {
        () if item.is_stuck() => STUCK_NOTE,
        () if is_doubt(item) => DOUBT_NOTE,
        () => "",
    };
    Some(format!("\n{}{note}\n  Their answer: {}", bullet(item), wording(item, words)?))
}

/// `None` if the item has since been reopened, or settled in another way.
fn wording(item: &Item, words: &str) -> Option<String> {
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
    Some(verdict.into_iter().chain(chosen).chain(words).collect::<Vec<_>>().join(", "))
}
