//! Makes a change through books, and makes it again if another writer got in first.

use std::cell::Cell;
use std::collections::BTreeSet;

use owed_ledger::{Conversation, ConversationId, Ledger};
use owed_store::{Error as StoreError, Update};

use super::Book;
use super::save::ClosedBook;
use crate::{Engine, Error, Result};

/// Each lost race means that another writer got through, so this many are only reached under absurd load.
const ATTEMPTS_MAX: usize = 200;

impl Engine {
    /// Makes the same durable change to each known conversation, or to none if `check` refuses the resulting ledgers.
    ///
    /// `edit` runs again for each conversation in which another writer got in first, so what it reads of that one is
    /// never stale.
    pub fn amend(
        &self,
        conversations: &BTreeSet<ConversationId>,
        edit: impl Fn(&mut Book<'_>) -> Result<()>,
        check: impl Fn(&[Ledger]) -> Result<()>,
    ) -> Result<()> {
        self.write(&self.known(conversations)?, edit, Ok, check)
    }

    /// As [`Self::amend`], for any number of conversations: `check` sees one ledger at a time, and none is kept.
    pub fn amend_each(
        &self,
        conversations: &BTreeSet<ConversationId>,
        edit: impl Fn(&mut Book<'_>) -> Result<()>,
        check: impl Fn(&Ledger) -> Result<()>,
    ) -> Result<()> {
        self.write(&self.known(conversations)?, edit, |ledger| check(&ledger), |_| Ok(()))
    }

    fn known(&self, conversations: &BTreeSet<ConversationId>) -> Result<Vec<Conversation>> {
        let heads = conversations.iter().filter_map(|id| self.store().head(id).transpose());
        heads.map(|head| Ok(head?.conversation)).collect()
    }

    /// `check` gets what `note` has made of each ledger.
    fn write<T>(
        &self,
        conversations: &[Conversation],
        edit: impl Fn(&mut Book<'_>) -> Result<()>,
        note: impl Fn(Ledger) -> Result<T>,
        check: impl Fn(&[T]) -> Result<()>,
    ) -> Result<()> {
        let change = |conversation| -> Result<(Update, T)> {
            let mut book = Book::open(self, conversation)?;
            edit(&mut book)?;
            let ClosedBook { update, fold } = book.close()?;
            Ok((update, note(fold.ledger)?))
        };
        let (mut updates, mut notes) = (Vec::new(), Vec::new());
        retrying(|| {
            // Only what has gone stale is done again, or one busy agent could keep a change to thousands from ending.
            for ((conversation, update), note) in conversations.iter().zip(&mut updates).zip(&mut notes) {
                if !self.store().is_current(update)? {
                    (*update, *note) = change(conversation)?;
                }
            }
            for conversation in &conversations[updates.len()..] {
                let (update, note) = change(conversation)?;
                updates.push(update);
                notes.push(note);
            }
            check(&notes)?;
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
        self.write(std::slice::from_ref(conversation), edit, Ok, |_| Ok(()))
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
