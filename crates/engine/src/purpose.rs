//! The conversations that owed makes for records of its own. Their ids say what each is for.

use owed_ledger::{Conversation, ConversationId, Format, ItemId};

const PAUSES_ID: &str = "owed pause";
const PROTOCOL_PREFIX: &str = "owed-protocol-";
const RULE_PREFIX: &str = "owed-rule-";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// People and agents speak in it.
    Dialogue,
    /// It holds this store's pauses, and is never shared.
    Pauses,
    /// It holds a vetting or a plan that began outside any dialogue.
    Protocol,
    /// It holds one rule that was added by command.
    Rule,
}

impl Purpose {
    pub fn of(conversation: &Conversation) -> Self {
        match conversation.id.as_str() {
            PAUSES_ID => Self::Pauses,
            id if id.starts_with(PROTOCOL_PREFIX) => Self::Protocol,
            id if id.starts_with(RULE_PREFIX) => Self::Rule,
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

/// Each rule has its own, since the id of a forgotten conversation can never be used again.
pub fn rule_conversation(rule: ItemId, folder: Option<String>) -> Conversation {
    let started = Conversation::new(ConversationId(format!("{RULE_PREFIX}{rule}")), Format::NATIVE);
    Conversation { folder, title: Some(format!("Rule {}", rule.short())), ..started }
}
