//! The pattern that the person has chosen for a conversation.

use owed_ledger::{Conversation, ConversationId};
use owed_store::Record;
use serde::{Deserialize, Serialize};

use super::Shelf;
use crate::{App, Error, Result, Whereabouts};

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

impl App {
    /// Pins a pattern, or with `None` unpins. `conversation` is the start of the id of one, or of one of its items;
    /// without it the current conversation is meant.
    pub fn pin(&self, name: Option<&str>, conversation: Option<&str>, shelf: &Shelf) -> Result<Pinned> {
        let pin = Pin { pattern: name.map(|name| shelf.find(name)).transpose()?.map(|pattern| pattern.id.clone()) };
        let conversation = self.conversation_meant(conversation)?;
        self.amend_one(&conversation.id, |book| book.append(&pin))?;
        let project = conversation.project().map(str::to_owned);
        Ok(Pinned { conversation: conversation.id, project, pattern: pin.pattern })
    }

    pub(super) fn pinned(&self, conversation: &ConversationId) -> Result<Option<String>> {
        Ok(self.store().records::<Pin>(conversation)?.pop().and_then(|stored| stored.record.pattern))
    }

    fn conversation_meant(&self, id: Option<&str>) -> Result<Conversation> {
        let hint = "name it with --conversation, by its id or by the id of one of its items";
        match id {
            Some(id) => self.find_conversation(id),
            None => self
                .current_conversation(&Whereabouts::of_process())?
                .ok_or_else(|| Error::refused("no conversation was held in this folder", hint)),
        }
    }
}
