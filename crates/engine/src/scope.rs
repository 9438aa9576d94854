//! What a store may hold, and in whose name: the settings that every command and hook obeys.

mod team;

use std::path::{Path, PathBuf};

use owed_ledger::Conversation;

pub use self::team::TeamSettings;

#[derive(Debug, Default)]
pub struct Scope {
    /// Nothing is kept of the conversations in these folders.
    pub exclude: Vec<PathBuf>,
    pub team: TeamSettings,
}

impl Scope {
    /// The excluded folders, as text to show or to compare later.
    pub fn excluded(&self) -> Vec<String> {
        self.exclude.iter().map(|folder| folder.display().to_string()).collect()
    }

    pub fn excludes(&self, path: impl AsRef<Path>) -> bool {
        self.exclude.iter().any(|folder| path.as_ref().starts_with(folder))
    }

    pub fn excludes_conversation(&self, conversation: &Conversation) -> bool {
        conversation.folder.as_ref().is_some_and(|folder| self.excludes(folder))
    }
}
