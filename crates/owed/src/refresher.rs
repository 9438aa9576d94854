//! Keeps the store fresh for a front that stays open.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use owed_app::admin;
use owed_app::follow::Follower;
use owed_engine::{Engine, Error};

use crate::context::{agent_context, look_at_repositories, usual_places};

/// Git is started far less often than transcripts are read.
const REPOSITORY_INTERVAL: Duration = Duration::from_secs(15);

pub(crate) struct Refresher {
    pub(crate) follower: Follower,
    repositories_seen: Option<Instant>,
}

impl Refresher {
    pub(crate) fn new(store: Option<&Path>) -> Self {
        Self { follower: Follower::new(store), repositories_seen: None }
    }

    /// Waits a moment. If it is then time to look, it reads what is new and returns what went wrong.
    pub(crate) fn refresh(&mut self, engine: &Engine) -> Option<Vec<String>> {
        let changed = self.follower.wait()?;
        // The demo's store is in memory, and takes none of the person's transcripts.
        if engine.store_path().is_none() {
            return Some(Vec::new());
        }
        Some(self.sync(engine, changed).unwrap_or_else(|error| vec![error.with_hint()]))
    }

    /// Says what could not be read. It prints nothing, since the front may have the terminal.
    pub(crate) fn sync(&mut self, engine: &Engine, changed: Vec<PathBuf>) -> Result<Vec<String>, Error> {
        let glance = self.follower.glance(usual_places(engine)?, changed);
        let synced = admin::glance(engine, &agent_context()?, glance, &|_| {})?;
        if self.repositories_seen.is_none_or(|at| at.elapsed() >= REPOSITORY_INTERVAL) {
            self.repositories_seen = Some(Instant::now());
            look_at_repositories(engine)?;
        }
        Ok(synced.failures.into_iter().map(|failure| failure.error).collect())
    }
}
