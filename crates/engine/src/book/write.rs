//! Makes a change through books, and makes it again if another writer got in first.

use std::cell::Cell;
use std::collections::BTreeSet;

use owed_ledger::{Conversation, ConversationId, Ledger};
use owed_store::Error as StoreError;

use super::Book;
use super::save::ClosedBook;
use crate::{Engine, Error, Result};

/// Each lost race means that another writer got through, so this many are only reached under absurd load.
const ATTEMPTS_MAX: usize = 200;

impl Engine {
    /// Makes the same durable change to each known conversation, or to none if `check` refuses the resulting ledgers.
    ///
    /// `edit` runs again whenever another writer got in first, so what it reads from the store is never stale.
    pub fn amend(
        &self,
        conversations: &BTreeSet<ConversationId>,
        edit: impl Fn(&mut Book<'_>) -> Result<()>,
        check: impl Fn(&[Ledger]) -> Result<()>,
    ) -> Result<()> {
        let heads = conversations.iter().filter_map(|id| self.store().head(id).transpose());
        let known = heads.map(|head| Ok(head?.conversation)).collect::<Result<Vec<_>>>()?;
        self.write(&known, edit, check)
    }

    fn write(
        &self,
        conversations: &[Conversation],
        edit: impl Fn(&mut Book<'_>) -> Result<()>,
        check: impl Fn(&[Ledger]) -> Result<()>,
    ) -> Result<()> {
        retrying(|| {
            let (mut updates, mut ledgers) = (Vec::new(), Vec::new());
            for conversation in conversations {
                let mut book = Book::open(self, conversation)?;
                edit(&mut book)?;
                let ClosedBook { update, fold } = book.close()?;
                updates.push(update);
                ledgers.push(fold.ledger);
            }
            check(&ledgers)?;
            self.store().commit_durably(&updates)?;
            self.back_up_change();
            Ok(())
        })
    }

    /// As [`Self::amend`]. Returns what `edit` gave in the attempt that was stored, or the default if the
    /// conversation is unknown.
    pub fn amend_one<T: Default>(
        &self,
        conversation: &ConversationId,
        edit: impl Fn(&mut Book<'_>) -> Result<T>,
    ) -> Result<T> {
        let given = Cell::new(T::default());
        self.amend(&[conversation.clone()].into(), |book| edit(book).map(|value| given.set(value)), |_| Ok(()))?;
        Ok(given.into_inner())
    }

    /// As [`Self::amend`], for one conversation, which is started if it is new.
    pub fn write_one(&self, conversation: &Conversation, edit: impl Fn(&mut Book<'_>) -> Result<()>) -> Result<()> {
        self.write(std::slice::from_ref(conversation), edit, |_| Ok(()))
    }
}

/// Runs `attempt` again while it loses the race to write.
pub(crate) fn retrying<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..ATTEMPTS_MAX {
        match attempt() {
            Err(Error::Store(StoreError::Conflict)) => {}
            result => return result,
        }
    }
    attempt()
}
