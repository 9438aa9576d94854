//! Keeps excluded and forgotten conversations out of the store.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use owed_ledger::{Conversation, ConversationId};
use owed_store::Head;
use owed_transcripts::Batch;
use serde::de::IgnoredAny;

use crate::{Engine, Result};

/// The note of the excluded folders as the last sync knew them.
const EXCLUDED: &str = "excluded";

impl Engine {
    /// Whether the conversation is excluded or forgotten, or the one that started it is forgotten.
    pub fn is_barred(&self, conversation: &Conversation) -> Result<bool> {
        let store = self.store();
        Ok(self.scope.excludes_conversation(conversation)
            || store.is_forgotten(&conversation.id)?
            || conversation.spawned_by().map_or(Ok(false), |parent| store.is_forgotten(parent))?)
    }

    /// Takes the barred conversations out of a batch, and says whether there were any.
    pub(crate) fn drop_barred(&self, batch: &mut Batch) -> Result<bool> {
        let count = batch.parts.len();
        for part in std::mem::take(&mut batch.parts) {
            if !self.is_barred(&part.conversation)? {
                batch.parts.push(part);
            }
        }
        Ok(batch.parts.len() < count)
    }

    /// Whether a transcript was read to its end and left no cursor, as one with an excluded conversation does.
    pub fn was_passed_over(&self, transcript: Option<&Path>) -> Result<bool> {
        let Some(path) = transcript.filter(|_| !self.scope.exclude.is_empty()) else { return Ok(false) };
        let (store, path) = (self.store(), path.to_string_lossy());
        Ok(store.stamp(&path)?.is_some() && store.cursor::<IgnoredAny>(&path)?.is_none())
    }

    /// Once a folder is no longer excluded, the files that were passed over must be opened again.
    pub(crate) fn note_exclusions(&self) -> Result<()> {
        let store = self.store();
        let excluded = self.scope.excluded();
        if store.note::<Vec<String>>(EXCLUDED)?.unwrap_or_default() != excluded {
            store.reconsider_sources()?;
            store.set_note(EXCLUDED, &excluded)?;
        }
        Ok(())
    }

    /// Removes the conversations and their subagents', and counts those that were here.
    pub fn forget(&self, conversations: &[ConversationId]) -> Result<usize> {
        let mut store = self.store();
        let mut ids = conversations.iter().cloned().collect();
        add_subagents(&mut ids, &store.heads()?);
        let ids: BTreeSet<_> = ids.into_iter().collect();
        let removed = store.forget(&Vec::from_iter(ids))?;
        drop(store);
        self.back_up_change();
        Ok(removed)
    }
}

/// Adds the conversations that any of `ids` started, at any depth.
pub fn add_subagents(ids: &mut HashSet<ConversationId>, heads: &[Head]) {
    loop {
        let count = ids.len();
        for Head { conversation, .. } in heads {
            if conversation.spawned_by().is_some_and(|parent| ids.contains(parent)) {
                ids.insert(conversation.id.clone());
            }
        }
        if ids.len() == count {
            return;
        }
    }
}
