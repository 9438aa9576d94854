//! Switching reminders off. A pause is an item whose words are the condition for switching them back on.

use jiff::Timestamp;
use owed_ledger::{
    Act, AsOf, Conversation, ConversationId, Format, Intent, Item, Link, Origin, Reason, SaidAt, Via, Weight,
};
use owed_store::Select;
use owed_transcripts::redact;

use crate::records::Command;
use crate::remind::OWED;
use crate::{App, Caller, Error, ItemView, Result, When};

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

/// Pauses belong to no host's conversation, so they have one of their own.
pub(crate) fn pauses_id() -> ConversationId {
    "owed pause".into()
}

impl App {
    pub fn pause(&self, condition: &str, caller: Caller) -> Result<ItemView> {
        if !condition.contains(char::is_alphanumeric) {
            let hint = "say when reminders come back: \"3 days\", \"20 turns\", or any words of your own";
            return Err(Error::refused("a pause needs a condition for ending it", hint));
        }
        let parsed = Condition::of(condition);
        let due = if let Condition::Time(when) = parsed { Some(when.after(self.now())?) } else { None };
        if due.is_some_and(|due| due <= self.now()) || parsed == Condition::Turns(0) {
            return Err(Error::refused("that condition is already met", "give a later one"));
        }
        let id = self.new_id(condition);
        let act = Act {
            weight: if parsed.is_countable() { Weight::Minor } else { Weight::Needed },
            due: due.map(|due: Timestamp| SaidAt(due.as_microsecond())),
            ..Act::new(id, Intent::Pause, Via::Tool, &redact(condition))
        };
        let command = Command::new(id, "pause".to_owned(), caller.origin(), caller.name(), vec![act]);
        self.write(
            &[Conversation::new(pauses_id(), Format::NATIVE)],
            |book| book.command(command.clone()),
            |_| Ok(()),
        )?;
        self.item(&id.to_string())
    }

    /// Ends every pause, and returns them.
    pub fn end_pauses(&self, caller: Caller) -> Result<Vec<ItemView>> {
        let pauses = self.open_pauses()?;
        self.discharge(&pauses, caller.origin(), caller.name(), Reason::PauseEnded)?;
        pauses.iter().map(|pause| self.item(&pause.id.to_string())).collect()
    }

    pub fn is_paused(&self) -> Result<bool> {
        self.end_expired_pauses()?;
        Ok(!self.open_pauses()?.is_empty())
    }

    pub(crate) fn end_expired_pauses(&self) -> Result<()> {
        let mut expired = Vec::new();
        for pause in self.open_pauses()? {
            let is_met = match Condition::of(&pause.text) {
                Condition::Turns(count) => self.prompts_since(pause.opened.said)? >= count,
                _ => pause.due.is_some_and(|due| due <= self.said_now()),
            };
            expired.extend(is_met.then_some(pause));
        }
        self.discharge(&expired, Origin::Injected, OWED, Reason::ConditionMet)
    }

    fn open_pauses(&self) -> Result<Vec<Item>> {
        let pauses = self.store().items(Select::In(&pauses_id()))?;
        Ok(pauses.into_iter().map(|held| held.value).filter(Item::is_open).collect())
    }

    fn prompts_since(&self, start: SaidAt) -> Result<usize> {
        let heads = self.store().heads()?;
        let counts = heads.iter().filter(|head| head.is_here() && head.last_at > start).map(|head| {
            let entries = self.history(&head.conversation.id, AsOf::LATEST).entries()?;
            Ok(entries.iter().filter(|entry| entry.origin.is_prompt() && entry.said > start).count())
        });
        counts.sum()
    }

    fn discharge(&self, pauses: &[Item], origin: Origin, author: &str, reason: Reason) -> Result<()> {
        if pauses.is_empty() {
            return Ok(());
        }
        let id = self.new_id(&reason.to_string());
        let links = pauses.iter().map(|pause| Link::manual(pause.id, reason.clone())).collect();
        let act = Act { links, ..Act::new(id, Intent::Discharge, Via::Tool, "") };
        let command = Command::new(id, "pause --end".to_owned(), origin, author, vec![act]);
        self.amend_one(&pauses_id(), |book| book.command(command.clone()))
    }
}
