//! Whether two folders are of one project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use owed_engine::project_root;
use owed_ledger::Conversation;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Project {
    /// The main checkout, or the folder itself outside any repository.
    pub(super) root: PathBuf,
    is_repository: bool,
}

/// Looks each folder up once.
#[derive(Default)]
pub(super) struct Projects(HashMap<Option<String>, Option<Project>>);

impl Projects {
    pub(super) fn of(&mut self, conversation: &Conversation) -> &Option<Project> {
        let folder = conversation.repository.clone().or_else(|| conversation.folder.clone());
        self.0.entry(folder).or_insert_with(|| Project::of(conversation))
    }
}

impl Project {
    pub(super) fn at(folder: &Path) -> Self {
        let root = project_root(folder);
        let itself = || dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        Self { is_repository: root.is_some(), root: root.unwrap_or_else(itself) }
    }

    pub(super) fn of(conversation: &Conversation) -> Option<Self> {
        Some(Self::at(conversation.repository.as_ref().or(conversation.folder.as_ref())?.as_ref()))
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.root.to_str()?.rsplit(['/', '\\']).find(|part| !part.is_empty())
    }

    /// A plain folder takes in the plain folders under it, unless it is the home folder or lies above that.
    pub(super) fn holds(&self, other: &Self) -> bool {
        let is_too_wide = || dirs::home_dir().is_some_and(|home| home.starts_with(&self.root));
        self.root == other.root || !other.is_repository && other.root.starts_with(&self.root) && !is_too_wide()
    }
}
