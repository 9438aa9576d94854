//! Where a message waits for a moment, until a hook of its conversation takes it. Whoever renames the file has it, so
//! it is either taken once or taken back.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use owed_engine::Engine;
use owed_ledger::{ActId, Anchor, ConversationId};
use owed_process::Process;
use tempfile::NamedTempFile;

const LOOK_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Debug)]
pub(crate) struct Mailbox {
    folder: PathBuf,
    message: PathBuf,
    /// Names the one hook that waits on the conversation.
    waiter: PathBuf,
}

impl Mailbox {
    /// `None` for a store that is only in memory.
    pub(crate) fn of(engine: &Engine, conversation: &ConversationId) -> Option<Self> {
        Some(Self::beside(engine.store_path()?, conversation))
    }

    pub(super) fn beside(store: &Path, conversation: &ConversationId) -> Self {
        let folder = store.with_added_extension("mail");
        let name = ActId::of(Anchor::default(), &[conversation.as_str()]);
        Self { message: folder.join(format!("{name}.message")), waiter: folder.join(format!("{name}.waiter")), folder }
    }

    pub(super) fn put(&self, message: &str) -> io::Result<()> {
        self.written(message.as_bytes())?.persist_noclobber(&self.message)?;
        Ok(())
    }

    pub(crate) fn take(&self) -> Option<String> {
        let own = self.message.with_added_extension(std::process::id().to_string());
        fs::rename(&self.message, &own).ok()?;
        let message = fs::read_to_string(&own).ok();
        let _ = fs::remove_file(own);
        message
    }

    /// Whether a hook took the message in time. Otherwise it is taken back.
    pub(super) fn is_taken_within(&self, patience: Duration) -> bool {
        let deadline = Instant::now() + patience;
        while self.message.exists() && Instant::now() < deadline {
            thread::sleep(LOOK_INTERVAL);
        }
        self.take().is_none()
    }

    /// The waiter before this one sees the change, and ends.
    pub(super) fn set_waiter(&self, waiter: Process) -> io::Result<()> {
        self.written(&serde_json::to_vec(&waiter)?)?.persist(&self.waiter)?;
        Ok(())
    }

    pub(super) fn waiter(&self) -> Option<Process> {
        serde_json::from_slice(&fs::read(&self.waiter).ok()?).ok()
    }

    pub(crate) fn dismiss_waiter(&self) {
        let _ = fs::remove_file(&self.waiter);
    }

    fn written(&self, bytes: &[u8]) -> io::Result<NamedTempFile> {
        owed_store::create_private_folder(&self.folder)?;
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        Ok(file)
    }
}
