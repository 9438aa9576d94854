//! Switching reminders off. A pause is an item whose words are the condition for switching them back on.

use jiff::Timestamp;
use owed_engine::{Command, Engine, OWED, Result, pauses_conversation, refusals};
use owed_ledger::{Act, AsOf, Intent, Item, Link, Origin, Reason, SaidAt, Via, Weight};
use owed_store::Select;
use owed_transcripts::redact;

use crate::environment::Caller;
use crate::items::{self, ItemView};
use crate::when::When;

refusals! {
    enum PauseRefusal {
        NoCondition => "a pause needs a condition for ending it",
            "say when reminders come back: \"3 days\", \"20 turns\", or any words of your own";
        AlreadyMet => "that condition is already met", "give a later one";
    }
}

/// Words that add nothing to a count. Any other word makes the condition one that only the person can judge.
const FILLERS: [&str; 8] = ["for", "in", "after", "until", "the", "next", "more", "another"];
const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// When a pause ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Condition {
    Time(When),
    /// This many of the person's turns, in any conversations.
    Turns(usize),
    /// Only the person can tell.
    Written,
}

impl Condition {
    pub fn of(text: &str) -> Self {
        let text = text.trim_end_matches('.').to_lowercase();
        let in_digits = |word: &str| match (word, NUMBERS.iter().position(|&number| number == word)) {
            ("a" | "an", _) => "1".to_owned(),
            (_, Some(index)) => (index + 1).to_string(),
            _ => word.to_owned(),
        };
        let words: Vec<String> =
            text.split_whitespace().filter(|word| !FILLERS.contains(word)).map(in_digits).collect();
        match words.as_slice() {
            [count, unit] if unit == "turn" || unit == "turns" => count.parse().map_or(Self::Written, Self::Turns),
            _ => words.join(" ").parse().map_or(Self::Written, Self::Time),
        }
    }

    pub fn is_countable(self) -> bool {
        self != Self::Written
    }
}

pub fn pause(engine: &Engine, condition: &str, caller: Caller) -> Result<ItemView> {
    if !condition.contains(char::is_alphanumeric) {
        return Err(PauseRefusal::NoCondition.into());
    }
    let parsed = Condition::of(condition);
    let due = if let Condition::Time(when) = parsed { Some(when.after(engine.now())?) } else { None };
    if due.is_some_and(|due| due <= engine.now()) || parsed == Condition::Turns(0) {
        return Err(PauseRefusal::AlreadyMet.into());
    }
    let id = engine.new_id(condition);
    let act = Act {
        weight: if parsed.is_countable() { Weight::Minor } else { Weight::Needed },
        due: due.map(|due: Timestamp| SaidAt(due.as_microsecond())),
        ..Act::new(id, Intent::Pause, Via::Tool, &redact(condition))
    };
    let command = Command::new(id, "pause".to_owned(), caller.origin(), caller.name(), vec![act]);
    engine.write_one(&pauses_conversation(), |book| book.command(command.clone()))?;
    items::find_view(engine, &id.to_string())
}

/// Ends every pause, and returns them.
pub fn end_pauses(engine: &Engine, caller: Caller) -> Result<Vec<ItemView>> {
    let pauses = open_pauses(engine)?;
    discharge(engine, &pauses, caller.origin(), caller.name(), Reason::PauseEnded)?;
    pauses.iter().map(|pause| items::find_view(engine, &pause.id.to_string())).collect()
}

pub fn is_paused(engine: &Engine) -> Result<bool> {
    end_expired_pauses(engine)?;
    Ok(!open_pauses(engine)?.is_empty())
}

pub(crate) fn end_expired_pauses(engine: &Engine) -> Result<()> {
    let mut expired = Vec::new();
    for pause in open_pauses(engine)? {
        let is_met = match Condition::of(&pause.text) {
            Condition::Turns(count) => prompts_since(engine, pause.opened.said)? >= count,
            _ => pause.due.is_some_and(|due| due <= engine.said_now()),
        };
        expired.extend(is_met.then_some(pause));
    }
    discharge(engine, &expired, Origin::Injected, OWED, Reason::ConditionMet)
}

fn open_pauses(engine: &Engine) -> Result<Vec<Item>> {
    let pauses = engine.store().items(Select::In(&pauses_conversation().id))?;
    Ok(pauses.into_iter().map(|held| held.value).filter(Item::is_open).collect())
}

fn prompts_since(engine: &Engine, start: SaidAt) -> Result<usize> {
    let heads = engine.store().heads_since(start)?;
    let counts = heads.iter().filter(|head| head.is_here() && head.last_at > start).map(|head| {
        let entries = engine.history(&head.conversation.id, AsOf::LATEST).entries()?;
        Ok(entries.iter().filter(|entry| entry.origin.is_prompt() && entry.said > start).count())
    });
    counts.sum()
}

fn discharge(engine: &Engine, pauses: &[Item], origin: Origin, author: &str, reason: Reason) -> Result<()> {
    if pauses.is_empty() {
        return Ok(());
    }
    let id = engine.new_id(&reason.to_string());
    let links = pauses.iter().map(|pause| Link::manual(pause.id, reason.clone())).collect();
    let act = Act { links, ..Act::new(id, Intent::Discharge, Via::Tool, "") };
    let command = Command::new(id, "pause --end".to_owned(), origin, author, vec![act]);
    engine.amend_one(&pauses_conversation().id, |book| book.command(command.clone()))
}
