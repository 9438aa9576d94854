//! What a stored conversation's calls show, with those of its subagents.

use std::collections::HashSet;

use itertools::Itertools;
use owed_engine::{Engine, Result, add_subagents};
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
        let (heads, history) = (engine.store().heads()?, engine.history(&conversation.id, AsOf::LATEST));
        let (undone, subagents) =
            (undone_positions(&history.outline()?), subagent_turns(engine, conversation, &heads)?);
        let account = history.each_turn()?.process_results(|turns| {
            let live = (0..).zip(turns.map(|(turn, _)| turn)).filter(|(position, _)| !undone.contains(position));
            let live = live.inspect(|(position, turn)| follow(turn, *position));
            Account::of_live(live, &subagents, conversation.folder.as_deref())
        })?;
        Ok(Self { account, head: heads.into_iter().find(|head| head.conversation.id == conversation.id) })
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
