//! The conversations that owed makes for records of its own. Their ids say what each is for.

use owed_ledger::{Conversation, ConversationId, Format};

const PAUSES_ID: &str = "owed pause";
const PROTOCOL_PREFIX: &str = "owed-protocol-";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// People and agents speak in it.
    Dialogue,
    /// It holds this store's pauses, and is never shared.
    Pauses,
    /// It holds a vetting or a plan that began outside any dialogue.
    Protocol,
}

impl Purpose {
    pub fn of(conversation: &Conversation) -> Self {
        match conversation.id.as_str() {
            PAUSES_ID => Self::Pauses,
            id if id.starts_with(PROTOCOL_PREFIX) => Self::Protocol,
            _ => Self::Dialogue,
        }
    }
}

pub fn pauses_conversation() -> Conversation {
    Conversation::new(PAUSES_ID.into(), Format::NATIVE)
}

pub fn protocol_conversation(run: &str, folder: Option<String>, title: &str) -> Conversation {
    let started = Conversation::new(ConversationId(format!("{PROTOCOL_PREFIX}{run}")), Format::NATIVE);
    Conversation { folder, title: Some(title.to_owned()), ..started }
}
