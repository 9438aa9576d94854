//! Another program's copy of a conversation is shown only while we lack the host's own transcript.

use owed_ledger::Conversation;

use crate::{Engine, Result};

impl Engine {
    pub fn is_spare_copy(&self, conversation: &Conversation) -> Result<bool> {
        let Some(original) = owed_hosts::original_of(conversation) else { return Ok(false) };
        Ok(self.store().head(&original)?.is_some())
    }

    pub fn without_spare_copies<T>(&self, all: Vec<T>, conversation: impl Fn(&T) -> &Conversation) -> Result<Vec<T>> {
        let kept = all.into_iter().map(|one| Ok((!self.is_spare_copy(conversation(&one))?).then_some(one)));
        kept.filter_map(Result::transpose).collect()
    }
}
