//! A store, with the clock that stamps its records and the scope that limits them.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use owed_ledger::{ActId, Anchor, RecordedAt, SaidAt};
use owed_store::{Owner, Store};

use crate::Result;
use crate::scope::Scope;

pub struct Engine {
    pub(crate) store: Mutex<Store>,
    path: Option<PathBuf>,
    clock: Box<dyn Fn() -> Timestamp + Send + Sync>,
    pub scope: Scope,
    owner: OnceLock<Owner>,
    pub(crate) keeps_backup: bool,
}

impl Engine {
    /// How long a command waits for another process's write.
    pub const PATIENCE: Duration = Duration::from_secs(30);

    pub fn new(store: Store) -> Self {
        let (store, clock) = (Mutex::new(store), Box::new(Timestamp::now));
        Self { store, path: None, clock, scope: Scope::default(), owner: OnceLock::new(), keeps_backup: false }
    }

    pub fn open(store: &Path, patience: Duration) -> Result<Self> {
        Ok(Self { path: Some(store.to_owned()), ..Self::new(Store::open(store, patience)?) })
    }

    pub fn in_memory() -> Result<Self> {
        Ok(Self::new(Store::in_memory()?))
    }

    #[must_use]
    pub fn with_clock(self, clock: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self { clock: Box::new(clock), ..self }
    }

    #[must_use]
    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Closes the store without waiting for the disk, which a hook has no time for.
    pub fn close_in_haste(self) -> Result<()> {
        Ok(self.store.into_inner().unwrap_or_else(PoisonError::into_inner).close_in_haste()?)
    }

    /// `None` for a store that is only in memory.
    pub fn store_path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    pub fn said_now(&self) -> SaidAt {
        SaidAt(self.now().as_microsecond())
    }

    pub(crate) fn recorded_now(&self) -> RecordedAt {
        RecordedAt(self.now().as_microsecond())
    }

    /// An id for something that a command makes.
    pub fn new_id(&self, subject: &str) -> ActId {
        let (now, process) = (self.now().as_nanosecond().to_string(), std::process::id().to_string());
        ActId::of(Anchor::of(&[&now, &process]), &[subject])
    }

    /// Whether no conversation has been synced yet.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.store().is_empty()?)
    }

    /// Changes whenever anything is recorded, by any process.
    pub fn version(&self) -> Result<i64> {
        Ok(self.store().version()?)
    }

    /// Hold it for one call at a time: sync's threads share it.
    pub fn store(&self) -> MutexGuard<'_, Store> {
        lock(&self.store)
    }

    /// This store's machine and person.
    pub(crate) fn owner(&self) -> &Owner {
        self.owner.get_or_init(|| {
            let (named, unknown) = (&self.scope.team, || "unknown".to_owned());
            Owner {
                machine: named.machine.clone().or_else(|| whoami::hostname().ok()).unwrap_or_else(unknown),
                person: named.person.clone().or_else(|| whoami::username().ok()).unwrap_or_else(unknown),
            }
        })
    }
}

pub(crate) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    // A panic rolls back any transaction, so a store is still sound.
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
