use std::path::PathBuf;

use owed_store::Error as StoreError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the store: {0}")]
    Store(#[from] StoreError),
    #[error("cannot use the shared ledger: {0}")]
    Team(#[from] owed_team::Error),
    #[error(transparent)]
    Transcript(#[from] owed_transcripts::Error),
    #[error(transparent)]
    Hook(#[from] owed_hosts::hook::Error),
    #[error(transparent)]
    Run(#[from] owed_runner::Error),
    #[error(transparent)]
    Model(#[from] owed_models::Error),
    #[error("cannot tell where your home folder is")]
    NoHome,
    #[error("cannot read the settings in {}: {cause}", path.display())]
    Settings { path: PathBuf, cause: String },
    #[error("no item has the id `{0}`")]
    NoSuchItem(String),
    #[error("no conversation or item has the id `{0}`")]
    NoSuchConversation(String),
    #[error("`{prefix}` is the start of several ids: {}", ids.join(", "))]
    AmbiguousId { prefix: String, ids: Vec<String> },
    /// The request was understood and not carried out.
    #[error("{reason}")]
    Refused { reason: String, hint: String },
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &str {
        match self {
            Self::Store(StoreError::Newer { .. }) => "upgrade owed; the store was left untouched",
            Self::Store(StoreError::Busy | StoreError::Conflict) => "try again in a moment; nothing was lost",
            Self::Store(StoreError::Full) => "free some disk space and try again; nothing was lost",
            Self::Store(StoreError::Damaged(_)) => {
                "run `owed doctor --recover`, with the same --store if any; it keeps this file and saves what it can"
            }
            Self::Store(StoreError::Sqlite(_)) => {
                "check the disk's space and the file's permissions; `owed doctor` says more"
            }
            Self::Store(_) => "check that file and its folder, or name another with --store or OWED_STORE",
            Self::Team(error) => error.hint(),
            Self::Transcript(owed_transcripts::Error::NotATranscript { .. }) => {
                "check the path; docs/transcripts.md describes the formats, and `owed import` reads owed's own exports"
            }
            Self::Transcript(_) => "check the path; docs/transcripts.md describes the formats",
            Self::Hook(error) => error.hint(),
            Self::Run(error) => error.hint(),
            Self::Model(error) => error.hint(),
            Self::NoHome => "set HOME, or name a store with --store or OWED_STORE",
            Self::Settings { .. } => "mend that file; docs/commands.md lists the settings",
            Self::NoSuchItem(_) | Self::NoSuchConversation(_) => "`owed list --all` shows every item with its id",
            Self::AmbiguousId { .. } => "type more of the id",
            Self::Refused { hint, .. } => hint,
        }
    }

    /// The cause and the next step on one line, for a warning.
    pub fn with_hint(&self) -> String {
        format!("{self}; {}", self.hint())
    }

    pub(crate) fn refused(reason: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Refused { reason: reason.into(), hint: hint.into() }
    }
}
