//! Where a conversation's hooks find the letters that are posted to it, and which of those hooks waits for one.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use owed_engine::Engine;
use owed_ledger::ConversationId;
use owed_process::Process;
use tempfile::NamedTempFile;

use crate::letter::{Letter, address, mail_folder};

#[derive(Debug)]
pub(crate) struct Mailbox {
    store: PathBuf,
    conversation: ConversationId,
    /// Names the one hook that waits on the conversation.
    waiter: PathBuf,
}

impl Mailbox {
    /// `None` for a store that is only in memory.
    pub(crate) fn of(engine: &Engine, conversation: &ConversationId) -> Option<Self> {
        Some(Self::beside(engine.store_path()?, conversation))
    }

    pub(super) fn beside(store: &Path, conversation: &ConversationId) -> Self {
        let waiter = mail_folder(store).join(format!("{}.waiter", address(conversation)));
        Self { store: store.to_owned(), conversation: conversation.clone(), waiter }
    }

    pub(crate) fn take(&self) -> Option<Letter> {
        Letter::take(&self.store, &self.conversation)
    }

    /// The waiter before this one sees the change, and ends.
    pub(super) fn set_waiter(&self, waiter: Process) -> io::Result<()> {
        let folder = mail_folder(&self.store);
        owed_store::create_private_folder(&folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(&waiter)?)?;
        file.persist(&self.waiter)?;
        Ok(())
    }

    pub(super) fn waiter(&self) -> Option<Process> {
        serde_json::from_slice(&fs::read(&self.waiter).ok()?).ok()
    }

    pub(crate) fn dismiss_waiter(&self) {
        let _ = fs::remove_file(&self.waiter);
    }
}
