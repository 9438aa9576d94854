//! The use cases of `owed`. Each returns a plain view, so the terminal, hooks and MCP cannot disagree.
//!
//! Every change to a conversation goes through a [`book::Book`], which appends records and keeps the caches equal to
//! a replay of them.

pub mod agent;
mod amend;
mod answer;
mod book;
pub mod causal;
mod correct;
mod current;
mod demo;
pub mod doctor;
mod environment;
mod error;
mod filter;
mod fold;
pub mod forget;
pub mod gate;
mod history;
pub mod hook;
mod list;
mod merge;
mod model;
mod model_reader;
mod named;
mod overlay;
mod overtaken;
mod pause;
pub mod plan;
mod quote;
mod read;
mod records;
pub mod remind;
pub mod review;
pub mod run;
mod scope;
mod seen;
mod settings;
mod settle;
pub mod setup;
mod show;
mod standing;
mod stats;
mod status;
mod sync;
pub mod team;
pub mod timeline;
mod undo;
pub mod vet;
mod view;
mod viewer;
mod when;
pub mod why;
pub mod words;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use owed_ledger::{RecordedAt, SaidAt};
use owed_store::{Owner, Store};

pub use answer::{ANSWER_CHARS_MAX, Response};
pub use correct::{Corrected, Correction};
pub use current::Whereabouts;
pub use demo::Scratch;
pub use environment::{Caller, Environment};
pub use error::Error;
pub use filter::Filter;
pub use list::{Digest, Query, Section};
pub use model_reader::ModelReport;
pub use overtaken::Settled;
pub use owed_files as text_file;
pub use owed_store::SkippedLine;
pub use pause::Condition;
pub use quote::quote_up_to;
pub use read::{ActView, ConversationView, ReadTurn, holds_transcript, read, read_reviewed};
pub use scope::Scope;
pub use seen::run_version;
pub use settings::Settings;
pub use settle::{Answer, Verb};
pub use show::{Detail, EvidenceView};
pub use standing::StandingView;
pub use stats::{BracketCounts, Stats, Week};
pub use status::Status;
pub use sync::{Failure, Input, Step, Synced};
pub use undo::Undone;
pub use view::{ItemView, StateView, TurnView};
pub use when::When;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A store, with the clock that its records are stamped by.
pub struct App {
    store: Mutex<Store>,
    clock: Box<dyn Fn() -> Timestamp + Send + Sync>,
    scope: Scope,
    owner: OnceLock<Owner>,
}

impl App {
    /// How long a command waits for another process's write.
    pub const PATIENCE: Duration = Duration::from_secs(30);

    pub fn open(store: &Path, patience: Duration) -> Result<Self> {
        Ok(Self::new(Store::open(store, patience)?))
    }

    pub fn in_memory() -> Result<Self> {
        Ok(Self::new(Store::in_memory()?))
    }

    #[must_use]
    pub fn with_clock(self, clock: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self { clock: Box::new(clock), ..self }
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    /// Whether no conversation has been synced yet.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.store().is_empty()?)
    }

    /// Changes whenever anything is recorded, by any process.
    pub fn version(&self) -> Result<i64> {
        Ok(self.store().record_count()?)
    }

    fn new(store: Store) -> Self {
        Self {
            store: Mutex::new(store),
            clock: Box::new(Timestamp::now),
            scope: Scope::default(),
            owner: OnceLock::new(),
        }
    }

    fn said_now(&self) -> SaidAt {
        SaidAt(self.now().as_microsecond())
    }

    fn recorded_now(&self) -> RecordedAt {
        RecordedAt(self.now().as_microsecond())
    }

    /// Hold it for one call at a time: sync's threads share it.
    fn store(&self) -> MutexGuard<'_, Store> {
        lock(&self.store)
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    // A panic rolls back any transaction, so a store is still sound.
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
