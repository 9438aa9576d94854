//! What a stored conversation's calls show, with those of its subagents.

use owed_engine::{Engine, Result};
use owed_evidence::Account;
use owed_ledger::{AsOf, Conversation, Turn};
use owed_store::Head;

/// A conversation's turns, and what its calls show.
pub struct Work {
    pub turns: Vec<Turn>,
    pub account: Account,
    pub(crate) head: Option<Head>,
}

impl Work {
    pub fn of(engine: &Engine, conversation: &Conversation) -> Result<Self> {
        let (turns, account) = account(engine, conversation)?;
        Ok(Self { turns, account, head: engine.store().head(&conversation.id)? })
    }
}

/// The conversation's turns, and the account of them.
pub(crate) fn account(engine: &Engine, conversation: &Conversation) -> Result<(Vec<Turn>, Account)> {
    let turns = engine.history(&conversation.id, AsOf::LATEST).plain_turns()?;
    let account = Account::of(&turns, &subagent_turns(engine, conversation)?, conversation.folder.as_deref());
    Ok((turns, account))
}

pub(crate) fn subagent_turns(engine: &Engine, conversation: &Conversation) -> Result<Vec<Vec<Turn>>> {
    let subagents = engine.subagents_of(&conversation.id)?;
    subagents.iter().map(|head| engine.history(&head.conversation.id, AsOf::LATEST).plain_turns()).collect()
}
