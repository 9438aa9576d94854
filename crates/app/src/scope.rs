//! What a store may hold, and in whose name: the settings that every command and hook obeys.

use std::path::{Path, PathBuf};

use owed_ledger::Conversation;
use owed_transcripts::Batch;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::settings::{load, under_home};
use crate::team::TeamSettings;
use crate::{App, Environment, Error, Result};

/// The note of the excluded folders as the last sync knew them.
const EXCLUDED: &str = "excluded";

/// Read apart from the other settings, so that a mistake in those stops no hook.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Scope {
    exclude: Vec<PathBuf>,
    pub(crate) team: TeamSettings,
    #[serde(flatten)]
    others: toml::Table,
}

impl Scope {
    /// Without a home there are no settings, and nothing is excluded.
    pub fn of_process() -> Result<Self> {
        let mut scope = Self::default();
        if let Ok(environment) = Environment::of_process() {
            scope = load(&environment.settings)?;
            if let Some(key) = stray_exclusion(&std::mem::take(&mut scope.others)) {
                let cause = format!("`{key}` excludes nothing: write `exclude`, above the first [table]");
                return Err(Error::Settings { path: environment.settings, cause });
            }
            scope.exclude = under_home(&scope.exclude, &environment);
        }
        // Hosts record a folder with its links resolved.
        scope.exclude.extend(scope.exclude.clone().iter().filter_map(|folder| dunce::canonicalize(folder).ok()));
        Ok(Self { team: scope.team.with_environment(), ..scope })
    }

    /// The excluded folders, as text to show or to compare later.
    pub fn excluded(&self) -> Vec<String> {
        self.exclude.iter().map(|folder| folder.display().to_string()).collect()
    }

    pub(crate) fn excludes(&self, path: impl AsRef<Path>) -> bool {
        self.exclude.iter().any(|folder| path.as_ref().starts_with(folder))
    }

    pub(crate) fn excludes_conversation(&self, conversation: &Conversation) -> bool {
        conversation.folder.as_ref().is_some_and(|folder| self.excludes(folder))
    }
}

/// A misspelt or misplaced `exclude` is the one mistake that must stop everything, or its folders would be read.
fn stray_exclusion(table: &toml::Table) -> Option<String> {
    table.iter().find_map(|(key, value)| match key.to_lowercase().contains("exclu") {
        true => Some(key.clone()),
        false => Some(format!("{key}.{}", stray_exclusion(value.as_table()?)?)),
    })
}

pub(crate) fn barred(conversation: &Conversation) -> Error {
    Error::refused(
        format!("owed keeps nothing of the conversation {}", conversation.id),
        "it was forgotten, or its folder is under `exclude` in the settings",
    )
}

impl App {
    #[must_use]
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Whether the conversation is excluded or forgotten, or the one that started it is forgotten.
    pub(crate) fn is_barred(&self, conversation: &Conversation) -> Result<bool> {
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
    pub(crate) fn was_passed_over(&self, transcript: Option<&Path>) -> Result<bool> {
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
}
