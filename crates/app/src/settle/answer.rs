//! An answer that the person gives outside the conversation. It is kept for the agent's next hook to pass on.

use owed_engine::{Answered, Engine, Result};
use owed_ledger::{ActId, Item, Side};
use owed_transcripts::redact;

use super::refusal::SettleRefusal;
use super::{Decision, Verb, settle};
use crate::environment::Caller;
use crate::items::{self, ItemView};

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

/// Closes the item as the person. Only a front end that knows it has the person may call this.
pub fn answer(engine: &Engine, id: &str, response: Response, words: &str) -> Result<ItemView> {
    let words = words.trim();
    let (answer, chosen) = match response {
        Response::Yes => (Some(Decision::Accepted), Vec::new()),
        Response::No => (Some(Decision::Declined), Vec::new()),
        Response::Option(key) => (None, vec![key]),
        Response::Words if words.is_empty() => return Err(SettleRefusal::EmptyAnswer.into()),
        Response::Words => (None, Vec::new()),
    };
    let item = items::own_item(engine, id)?.id;
    settle(engine, &[id.to_owned()], &Verb::Close { answer, chosen, note: Some(words.to_owned()) }, Caller::Person)?;
    items::find_view(engine, &item.to_string())
}

/// What the agent is to hear of the person's command, if it says anything in answer to the item.
pub(super) fn answer_for_agent(command: ActId, item: &Item, verb: &Verb) -> Result<Option<Answered>> {
    let Verb::Close { answer, chosen, note } = verb else { return Ok(None) };
    let words = note.as_deref().unwrap_or_default().trim();
    let says_something = answer.is_some() || !chosen.is_empty() || !words.is_empty();
    if !says_something || item.holder.side != Side::Person || item.kind.is_gate() {
        return Ok(None);
    }
    if words.chars().count() > ANSWER_CHARS_MAX {
        return Err(SettleRefusal::LongAnswer.into());
    }
    Ok(Some(Answered { command, item: item.id, words: redact(words).into_owned() }))
}
