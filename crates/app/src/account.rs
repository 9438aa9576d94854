//! What a stored conversation's calls show, with those of its subagents.

use itertools::Itertools;
use owed_engine::{Engine, Result};
use owed_evidence::Account;
use owed_ledger::{AsOf, Conversation, Turn, undone_positions};
use owed_store::Head;

/// What a conversation's calls show.
pub struct Work {
    pub account: Account,
    pub(crate) head: Option<Head>,
}

impl Work {
    /// `follow` sees each turn of the live branch with its position, since none is kept.
    pub fn of(engine: &Engine, conversation: &Conversation, mut follow: impl FnMut(&Turn, u32)) -> Result<Self> {
        let history = engine.history(&conversation.id, AsOf::LATEST);
        let (undone, subagents) = (undone_positions(&history.outline()?), subagent_turns(engine, conversation)?);
        let account = history.each_turn()?.process_results(|turns| {
            let live = (0..).zip(turns.map(|(turn, _)| turn)).filter(|(position, _)| !undone.contains(position));
            let live = live.inspect(|(position, turn)| follow(turn, *position));
            Account::of_live(live, &subagents, conversation.folder.as_deref())
        })?;
        Ok(Self { account, head: engine.store().head(&conversation.id)? })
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
