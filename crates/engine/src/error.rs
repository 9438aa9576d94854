//! The one error of the engine and the use cases. Each names its cause and the next step.

use owed_store::Error as StoreError;

use crate::refusal::Refusal;

pub type Result<T, E = Error> = std::result::Result<T, E>;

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
    #[error(transparent)]
    Causal(#[from] owed_causal::Error),
    #[error("no item has the id `{0}`")]
    NoSuchItem(String),
    #[error("no conversation or item has the id `{0}`")]
    NoSuchConversation(String),
    #[error("`{prefix}` is the start of several ids: {}", ids.join(", "))]
    AmbiguousId { prefix: String, ids: Vec<String> },
    #[error("{}", .0.reason())]
    Refused(Box<dyn Refusal>),
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> String {
        let hint = match self {
            Self::Store(StoreError::Newer { .. }) => "upgrade owed; the store was left untouched",
            Self::Store(StoreError::Busy | StoreError::Conflict) => "try again in a moment; nothing was lost",
            Self::Store(StoreError::Full) => "free some disk space and try again; nothing was lost",
            Self::Store(StoreError::Damaged(_)) => {
                "run `owed doctor --recover`, with the same --store if any; it keeps this file and saves what it can"
            }
            Self::Store(StoreError::Outdated) => "run `owed`, which upgrades it and reads what hooks have missed",
            Self::Store(StoreError::ReadOnly) => {
                "make the store, the files beside it and its folder writable, or copy them to a folder that is"
            }
            Self::Store(StoreError::Sqlite(_)) => {
                "check the disk and its space, and that the store and its folder are yours"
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
            Self::Causal(error) => error.hint(),
            Self::NoSuchItem(_) | Self::NoSuchConversation(_) => "`owed list --all` shows every item with its id",
            Self::AmbiguousId { .. } => "type more of the id",
            Self::Refused(refusal) => return refusal.hint(),
        };
        hint.to_owned()
    }

    pub fn is_outdated_store(&self) -> bool {
        matches!(self, Self::Store(StoreError::Outdated))
    }

    /// The cause and the next step on one line, for a warning.
    pub fn with_hint(&self) -> String {
        format!("{self}; {}", self.hint())
    }
}

impl<R: Refusal> From<R> for Error {
    fn from(refusal: R) -> Self {
        Self::Refused(Box::new(refusal))
    }
}
