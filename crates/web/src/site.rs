//! What every request shares.

use std::sync::{Arc, Mutex, PoisonError};

use owed_app::environment::Environment;
use owed_app::plan::Taken;
use owed_app::settings::WatchSettings;
use owed_engine::Engine;
use owed_explain::LoadedPatterns;
use tokio::sync::watch;

use crate::problem::Problem;
use crate::undo::UndoLimit;

/// Has a plan run in the background.
pub type Start = Box<dyn Fn(&Arc<Engine>, &Taken, &Environment) -> owed_engine::Result<()> + Send + Sync>;

/// What the views need besides the store.
pub struct Setting {
    pub environment: Environment,
    pub patterns: LoadedPatterns,
    pub watch: WatchSettings,
    pub start: Start,
}

pub(crate) struct Site {
    pub(crate) engine: Arc<Engine>,
    pub(crate) setting: Setting,
    pub(crate) live: Live,
    /// Locked for the whole of an action, so that two tabs cannot both find an item unchanged.
    pub(crate) undo_limit: Mutex<UndoLimit>,
}

impl Site {
    /// Use cases block, so they get a thread of their own.
    pub(crate) async fn work<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        tokio::task::spawn_blocking(move || work(&self)).await.map_err(Problem::internal)?
    }
}

/// What open pages are told: the version of the store, and what went wrong in the last refresh.
#[derive(Default)]
pub(crate) struct Live {
    pub(crate) version: watch::Sender<String>,
    pub(crate) warnings: Mutex<Vec<String>>,
}

impl Live {
    pub(crate) fn version(&self) -> String {
        self.version.borrow().clone()
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The minute counts too, since ages grow and snoozes end with nothing recorded.
    pub(crate) fn announce(&self, engine: &Engine) {
        let Ok(records) = engine.version() else { return };
        let version = format!("{records}.{}.{}", engine.now().as_second() / 60, self.warnings().len());
        self.version.send_if_modified(|known| std::mem::replace(known, version.clone()) != version);
    }
}
