//! Whose a conversation is.

use std::collections::HashMap;

use owed_ledger::ConversationId;
use owed_store::{Owner, Stored};

use crate::{App, ItemView, Result};

/// Looks each conversation up once.
pub(crate) struct Owners<'a> {
    app: &'a App,
    known: HashMap<ConversationId, Whose>,
    /// Most stores hold only their own recordings, and then there is nothing to look up.
    has_others: Option<bool>,
}

pub(crate) struct Whose {
    pub(crate) owner: Owner,
    is_here: bool,
    is_mine: bool,
}

impl App {
    /// This store's machine and person.
    pub(crate) fn owner(&self) -> &Owner {
        self.owner.get_or_init(|| {
            let (named, unknown) = (&self.scope.team, || "unknown".to_owned());
            Owner {
                machine: named.machine.clone().or_else(|| whoami::hostname().ok()).unwrap_or_else(unknown),
                person: named.person.clone().or_else(|| whoami::username().ok()).unwrap_or_else(unknown),
            }
        })
    }

    pub(crate) fn owners(&self) -> Owners<'_> {
        Owners { app: self, known: HashMap::new(), has_others: None }
    }

    /// Keeps the records that this store wrote, or another under your name.
    pub(crate) fn made_by_me<R>(&self, records: Vec<Stored<R>>) -> Result<Vec<Stored<R>>> {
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
    pub(crate) fn is_mine(&mut self, conversation: &ConversationId) -> Result<bool> {
        Ok(self.of(conversation)?.is_mine)
    }

    /// Keeps what belongs to your conversations.
    pub(crate) fn mine<T>(&mut self, all: Vec<T>, conversation: impl Fn(&T) -> &ConversationId) -> Result<Vec<T>> {
        let kept = all.into_iter().map(|one| Ok(self.is_mine(conversation(&one))?.then_some(one)));
        kept.filter_map(Result::transpose).collect()
    }

    /// Fills in the item's machine and person, and takes another person's off the list.
    pub(crate) fn attribute(&mut self, item: &mut ItemView) -> Result<()> {
        let &Whose { ref owner, is_here, is_mine } = self.of(&item.conversation)?;
        (item.machine, item.person) = (Some(owner.machine.clone()), Some(owner.person.clone()));
        (item.is_here, item.yours, item.listed) = (is_here, is_mine, item.listed && is_mine);
        Ok(())
    }

    pub(crate) fn of(&mut self, conversation: &ConversationId) -> Result<&Whose> {
        if !self.known.contains_key(conversation) {
            let has_others = self.has_others.map_or_else(|| self.app.store().has_any_elsewhere(), Ok)?;
            self.has_others = Some(has_others);
            let elsewhere = if has_others { self.app.store().elsewhere(conversation)? } else { None };
            let elsewhere = elsewhere.filter(|elsewhere| elsewhere.leads);
            let other = elsewhere.map(|elsewhere| self.app.store().owner(elsewhere.store)).transpose()?.flatten();
            let owner = other.unwrap_or_else(|| self.app.owner().clone());
            let is_here = elsewhere.is_none_or(|elsewhere| elsewhere.is_also_here);
            let is_mine = is_here || owner.person == self.app.owner().person;
            self.known.insert(conversation.clone(), Whose { owner, is_here, is_mine });
        }
        Ok(&self.known[conversation])
    }
}
