//! An answer that the person gives outside the conversation. It is kept for the agent's next hook to pass on.

use owed_ledger::{ActId, Item, ItemId, Side};
use owed_store::Record;
use owed_transcripts::redact;
use serde::{Deserialize, Serialize};

use crate::{Answer, App, Caller, Error, ItemView, Result, Verb};

/// An answer reaches the agent whole, and hosts bound what a hook may say.
pub const ANSWER_CHARS_MAX: usize = 2000;

#[derive(Debug, Clone)]
pub enum Response {
    Yes,
    No,
    /// The option with this key.
    Option(String),
    /// The words alone.
    Words,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Answered {
    /// The command that closed the item.
    pub(crate) command: ActId,
    pub(crate) item: ItemId,
    /// In full, where the command has only their start.
    pub(crate) words: String,
}

impl Record for Answered {
    const KIND: &'static str = "answered";
}

impl Answered {
    /// What the agent is to hear of the person's command, if it says anything in answer to the item.
    pub(crate) fn of(command: ActId, item: &Item, verb: &Verb) -> Result<Option<Self>> {
        let Verb::Close { answer, chosen, note } = verb else { return Ok(None) };
        let words = note.as_deref().unwrap_or_default().trim();
        let says_something = answer.is_some() || !chosen.is_empty() || !words.is_empty();
        if !says_something || item.holder.side != Side::Person || item.kind.is_gate() {
            return Ok(None);
        }
        if words.chars().count() > ANSWER_CHARS_MAX {
            let reason = format!("an answer can have {ANSWER_CHARS_MAX} characters at most");
            return Err(Error::refused(reason, "shorten it, or reply in the conversation"));
        }
        Ok(Some(Self { command, item: item.id, words: redact(words).into_owned() }))
    }

    /// One command may answer items of several conversations, and each agent hears of its own.
    pub(crate) fn id(&self) -> ActId {
        self.command.derive(&self.item.to_string())
    }
}

impl App {
    /// Closes the item as the person. Only a front end that knows it has the person may call this.
    pub fn answer(&self, id: &str, response: Response, words: &str) -> Result<ItemView> {
        let words = words.trim();
        let (answer, chosen) = match response {
            Response::Yes => (Some(Answer::Accepted), Vec::new()),
            Response::No => (Some(Answer::Declined), Vec::new()),
            Response::Option(key) => (None, vec![key]),
            Response::Words if words.is_empty() => return Err(Error::refused("the answer is empty", "type it first")),
            Response::Words => (None, Vec::new()),
        };
        let item = self.own_item(id)?.id;
        self.settle(&[id.to_owned()], &Verb::Close { answer, chosen, note: Some(words.to_owned()) }, Caller::Person)?;
        self.item(&item.to_string())
    }

    /// Refuses another person's item, since only their answer may reach their agent.
    pub(crate) fn own_item(&self, id: &str) -> Result<ItemView> {
        let item = self.item(id)?;
        match item.person.as_ref().filter(|_| !item.yours) {
            Some(person) => Err(Error::refused(format!("{} is for {person} to answer", item.id.short()), "ask them")),
            None => Ok(item),
        }
    }
}
