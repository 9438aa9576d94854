//! An answer that the person gives outside the conversation. It is kept for the agent's next hook to pass on.

use owed_ledger::{ActId, ItemId};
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

impl App {
    /// Closes the item as the person. Only a front end that knows it has the person may call this.
    pub fn answer(&self, id: &str, response: Response, words: &str) -> Result<ItemView> {
        let words = words.trim();
        if words.chars().count() > ANSWER_CHARS_MAX {
            let reason = format!("an answer can have {ANSWER_CHARS_MAX} characters at most");
            return Err(Error::refused(reason, "shorten it, or reply in the conversation"));
        }
        let (answer, chosen) = match response {
            Response::Yes => (Some(Answer::Accepted), Vec::new()),
            Response::No => (Some(Answer::Declined), Vec::new()),
            Response::Option(key) => (None, vec![key]),
            Response::Words if words.is_empty() => return Err(Error::refused("the answer is empty", "type it first")),
            Response::Words => (None, Vec::new()),
        };
        let item = self.item(id)?.id;
        let verb = Verb::Close { answer, chosen, note: Some(words.to_owned()) };
        self.settle_and(&[id.to_owned()], &verb, Caller::Person, |book, command| {
            book.append(&Answered { command, item, words: redact(words).into_owned() })
        })?;
        self.item(&item.to_string())
    }
}
