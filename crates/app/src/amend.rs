//! A change to one conversation that also yields a value.

use std::cell::Cell;

use owed_ledger::ConversationId;

use crate::book::Book;
use crate::{App, Result};

impl App {
    /// As [`Self::amend`]. Returns what `edit` gave in the attempt that was stored, or the default if the
    /// conversation is unknown.
    pub(crate) fn amend_one<T: Default>(
        &self,
        conversation: &ConversationId,
        edit: impl Fn(&mut Book<'_>) -> Result<T>,
    ) -> Result<T> {
        let given = Cell::new(T::default());
        self.amend(&[conversation.clone()].into(), |book| edit(book).map(|value| given.set(value)), |_| Ok(()))?;
        Ok(given.into_inner())
    }
}
