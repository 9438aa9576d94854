//! The pattern that the person has chosen for a conversation.

use owed_engine::{Engine, Result, refusals};
use owed_ledger::{Conversation, ConversationId};
use owed_store::Record;
use serde::{Deserialize, Serialize};

use crate::current::{self, Whereabouts};

refusals! {
    enum PinRefusal {
        NoConversation => "no conversation was held in this folder",
            "name it with --conversation, by its id or by the id of one of its items";
    }
}

/// The newest one holds, and one with no pattern ends the last.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Pin {
    pattern: Option<String>,
}

impl Record for Pin {
    const KIND: &'static str = "pin";
}

#[derive(Debug, Serialize)]
pub struct Pinned {
    pub conversation: ConversationId,
    pub project: Option<String>,
    pub pattern: Option<String>,
}

/// Pins the pattern with this id, or with `None` unpins. `conversation` is the start of the id of one, or of one of its
/// items; without it the current conversation is meant.
pub fn pin(engine: &Engine, pattern: Option<String>, conversation: Option<&str>) -> Result<Pinned> {
    let pin = Pin { pattern };
    let conversation = conversation_meant(engine, conversation)?;
    engine.amend_one(&conversation.id, |book| book.append(&pin))?;
    let project = conversation.project().map(str::to_owned);
    Ok(Pinned { conversation: conversation.id, project, pattern: pin.pattern })
}

pub fn pinned(engine: &Engine, conversation: &ConversationId) -> Result<Option<String>> {
    Ok(engine.store().records::<Pin>(conversation)?.pop().and_then(|stored| stored.record.pattern))
}

fn conversation_meant(engine: &Engine, id: Option<&str>) -> Result<Conversation> {
    match id {
        Some(id) => engine.find_conversation(id),
        None => current::current_conversation(engine, &Whereabouts::of_process())?
            .ok_or_else(|| PinRefusal::NoConversation.into()),
    }
}
