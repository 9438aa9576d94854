//! What a stored conversation's calls show, with those of its subagents.

use std::collections::HashSet;

use owed_engine::{Engine, Result, add_subagents};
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
        let heads = engine.store().heads()?;
        let (turns, account) = account(engine, conversation, &heads)?;
        Ok(Self { turns, account, head: heads.into_iter().find(|head| head.conversation.id == conversation.id) })
    }
}

/// The conversation's turns, and the account of them. Its subagents are looked for among `heads`.
pub(crate) fn account(engine: &Engine, conversation: &Conversation, heads: &[Head]) -> Result<(Vec<Turn>, Account)> {
    let turns = engine.history(&conversation.id, AsOf::LATEST).plain_turns()?;
    let account = Account::of(&turns, &subagent_turns(engine, conversation, heads)?, conversation.folder.as_deref());
    Ok((turns, account))
}

pub(crate) fn subagent_turns(engine: &Engine, conversation: &Conversation, heads: &[Head]) -> Result<Vec<Vec<Turn>>> {
    let mut ids = HashSet::from([conversation.id.clone()]);
    add_subagents(&mut ids, heads);
    let subagents =
        heads.iter().map(|head| &head.conversation.id).filter(|id| **id != conversation.id && ids.contains(id));
    subagents.map(|id| engine.history(id, AsOf::LATEST).plain_turns()).collect()
}
