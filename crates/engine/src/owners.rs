//! Whose a conversation is.

use std::collections::HashMap;

use owed_ledger::ConversationId;
use owed_store::{Owner, Stored};

use crate::{Engine, Result};

/// Looks each conversation up once.
pub struct Owners<'a> {
    engine: &'a Engine,
    known: HashMap<ConversationId, Ownership>,
    /// Most stores hold only their own recordings, and then there is nothing to look up.
    has_others: Option<bool>,
}

pub struct Ownership {
    pub owner: Owner,
    /// This store reads the conversation.
    pub is_here: bool,
    pub is_mine: bool,
}

impl Engine {
    pub fn owners(&self) -> Owners<'_> {
        Owners { engine: self, known: HashMap::new(), has_others: None }
    }

    /// Keeps the records that this store wrote, or another under your name.
    pub fn made_by_me<R>(&self, records: Vec<Stored<R>>) -> Result<Vec<Stored<R>>> {
        let mut mine = Vec::new();
        for stored in records {
            let other = self.store().owner(stored.store)?;
            mine.extend(other.is_none_or(|other| other.person == self.owner().person).then_some(stored));
        }
        Ok(mine)
    }
}

impl Owners<'_> {
    /// A conversation is yours if this store reads it, or another store under your name.
    pub fn is_mine(&mut self, conversation: &ConversationId) -> Result<bool> {
        Ok(self.of(conversation)?.is_mine)
    }

    /// Keeps what belongs to your conversations.
    pub fn mine<T>(&mut self, all: Vec<T>, conversation: impl Fn(&T) -> &ConversationId) -> Result<Vec<T>> {
        let kept = all.into_iter().map(|one| Ok(self.is_mine(conversation(&one))?.then_some(one)));
        kept.filter_map(Result::transpose).collect()
    }

    pub fn of(&mut self, conversation: &ConversationId) -> Result<&Ownership> {
        if !self.known.contains_key(conversation) {
            let has_others = self.has_others.map_or_else(|| self.engine.store().has_any_elsewhere(), Ok)?;
            self.has_others = Some(has_others);
            let elsewhere = if has_others { self.engine.store().elsewhere(conversation)? } else { None };
            let elsewhere = elsewhere.filter(|elsewhere| elsewhere.leads);
            let other = elsewhere.map(|elsewhere| self.engine.store().owner(elsewhere.store)).transpose()?.flatten();
            let owner = other.unwrap_or_else(|| self.engine.owner().clone());
            let is_here = elsewhere.is_none_or(|elsewhere| elsewhere.is_also_here);
            let is_mine = is_here || owner.person == self.engine.owner().person;
            self.known.insert(conversation.clone(), Ownership { owner, is_here, is_mine });
        }
        Ok(&self.known[conversation])
    }
}
