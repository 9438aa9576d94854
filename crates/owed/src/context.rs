//! What every command shares: which store to use, and which form of output.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Once;

use owed_app::environment::{Caller, Environment};
use owed_app::settings::{self, AgentContext, Settings};
use owed_app::{admin, demo, unshipped};
use owed_engine::{Engine, Error, Glance, Input, SyncProgress, Synced};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, Progress};

#[derive(Debug, Clone)]
pub(crate) struct Context {
    store: Option<PathBuf>,
    pub(crate) json: bool,
    /// The bundled conversations stand in for the person's.
    pub(crate) demo: bool,
}

impl Context {
    pub(crate) fn new(store: Option<PathBuf>, json: bool) -> Self {
        let from_environment = || std::env::var_os("OWED_STORE").filter(|path| !path.is_empty()).map(PathBuf::from);
        Self { store: store.or_else(from_environment), json, demo: false }
    }

    #[must_use]
    pub(crate) fn for_demo(&self) -> Self {
        Self { demo: true, ..self.clone() }
    }

    /// The store that `--store` or `OWED_STORE` names.
    pub(crate) fn named_store(&self) -> Option<&Path> {
        self.store.as_deref()
    }

    pub(crate) fn store_path(&self) -> Result<PathBuf, Error> {
        self.store.clone().map_or_else(|| Ok(Environment::of_process()?.default_store()), Ok)
    }

    /// The first call in a process backs up what hooks have written, and tells of a store that began anew.
    pub(crate) fn engine(&self) -> Result<Engine, Failure> {
        static FIRST: Once = Once::new();
        let engine = self.bare_engine()?.with_backups();
        FIRST.call_once(|| {
            // Neither is the command's own work, and `owed doctor` reports what keeps them from being done.
            engine.back_up().ok();
            let warning = admin::loss_warning(&engine, Caller::of_process() == Caller::Person);
            warning.iter().flatten().for_each(|warning| output::warning(warning));
        });
        Ok(engine)
    }

    /// An engine that leaves the backup alone, for a shell's prompt.
    pub(crate) fn bare_engine(&self) -> Result<Engine, Failure> {
        if self.demo {
            return Ok(demo::engine()?);
        }
        let path = self.store_path()?;
        let scope = settings::scope_of_process()?;
        Engine::open(&path, Engine::PATIENCE).map(|engine| engine.with_scope(scope)).map_err(|error| match &error {
            Error::Store(cause) => {
                Failure::new(format!("cannot use the store {}: {cause}", path.display()), error.hint())
            }
            _ => error.into(),
        })
    }

    /// The engine, after a sync of the usual folders.
    pub(crate) fn synced_engine(&self, no_sync: bool) -> Result<Engine, Failure> {
        let engine = self.engine()?;
        self.sync_unless(no_sync, &engine)?;
        Ok(engine)
    }

    pub(crate) fn agents(&self) -> Result<AgentContext, Error> {
        if self.demo { Ok(AgentContext::default()) } else { agent_context() }
    }

    /// A transcript that cannot be read is only worth a warning here.
    pub(crate) fn sync_unless(&self, no_sync: bool, engine: &Engine) -> Result<(), Error> {
        if no_sync || !self.can_sync(engine) {
            return Ok(());
        }
        sync_usual(engine)?.iter().for_each(|warning| output::warning(warning));
        look_at_repositories(engine)
    }

    /// For a shell's prompt: it starts no git, and seldom walks the whole of a large history.
    pub(crate) fn glance_unless(&self, no_sync: bool, engine: &Engine) -> Result<(), Error> {
        if !no_sync && self.can_sync(engine) {
            let (agents, usual) = (agent_context()?, usual_places(engine)?);
            let synced = with_progress(|report| admin::glance(engine, &agents, Glance::unaided(usual), report))?;
            synced.failures.iter().for_each(|failure| output::warning(&failure.error));
        }
        Ok(())
    }

    fn can_sync(&self, engine: &Engine) -> bool {
        let is_read_only = engine.store().is_read_only();
        if is_read_only {
            output::warning("the store is read-only, so nothing new was read into it");
        }
        !is_read_only && !self.demo
    }

    /// Prints `view` as JSON, or as `render` draws it.
    pub(crate) fn print<T: Serialize>(&self, view: &T, render: impl FnOnce(&mut Page, &T)) -> Outcome {
        if self.json {
            output::json(view)?;
        } else {
            let mut page = Page::new();
            render(&mut page, view);
            output::page(&page)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// The demo's ids and the person's are easily taken for each other, so the hint names the right ledger.
    pub(crate) fn lookup_failure(&self, command: &str, error: Error) -> Failure {
        let hint = match &error {
            Error::NoSuchItem(id) if !self.demo && self.engine().is_ok_and(|engine| engine.find_standing(id).is_ok()) => {
                format!("it is a rule, permission or agreement: `owed standing --full` has its words, and `owed dismiss {id}` withdraws it")
            }
            Error::NoSuchItem(id) if self.engine().is_ok_and(|engine| owed_review::was_removed_by_review(&engine, id).unwrap_or(false)) => {
                "your model's review found that nothing was owed there; `owed correct --quote WORDS --is clarify` overrules it"
                    .to_owned()
            }
            Error::NoSuchItem(_) if self.demo => "`owed demo --all` shows every item with its id".to_owned(),
            Error::NoSuchItem(id) if demo::engine().is_ok_and(|demo| demo.find_item(id).is_ok()) => {
                format!("the demo has it: `owed demo {command} {id}`")
            }
            _ => return error.into(),
        };
        Failure::new(error.to_string(), hint)
    }

    /// How hints name the program, so that the demo's can be typed as they stand.
    pub(crate) fn program(&self) -> &'static str {
        if self.demo { "owed demo" } else { "owed" }
    }
}

/// With no home there are no settings.
pub(crate) fn settings() -> Result<Settings, Error> {
    Environment::of_process()
        .map_or_else(|_| Ok(Settings::default()), |environment| Settings::load(&environment.settings))
}

pub(crate) fn agent_context() -> Result<AgentContext, Error> {
    let Ok(environment) = Environment::of_process() else { return Ok(AgentContext::default()) };
    Ok(Settings::load(&environment.settings)?.agent_context(&environment))
}

pub(crate) fn usual_folders() -> Result<Vec<PathBuf>, Error> {
    let environment = Environment::of_process()?;
    Ok(Settings::load(&environment.settings)?.transcript_folders(&environment))
}

pub(crate) fn usual_places(engine: &Engine) -> Result<Vec<PathBuf>, Error> {
    let in_projects = Environment::of_process()?.project_transcripts(engine)?;
    Ok(usual_folders()?.into_iter().chain(in_projects).collect())
}

pub(crate) fn usual_inputs(engine: &Engine) -> Result<Vec<Input>, Error> {
    Ok(usual_places(engine)?.into_iter().map(Input::Usual).collect())
}

/// Syncs the usual folders, and says what could not be read.
pub(crate) fn sync_usual(engine: &Engine) -> Result<Vec<String>, Error> {
    Ok(sync(engine, usual_inputs(engine)?)?.failures.into_iter().map(|failure| failure.error).collect())
}

pub(crate) fn look_at_repositories(engine: &Engine) -> Result<(), Error> {
    unshipped::note_unshipped(engine, &agent_context()?)
}

/// `-` stands for standard input.
pub(crate) fn named_inputs(paths: Vec<PathBuf>) -> Vec<Input> {
    let standard_input = || Input::Stream { name: "standard input".to_owned(), bytes: Box::new(std::io::stdin()) };
    paths.into_iter().map(|path| if path.as_os_str() == "-" { standard_input() } else { Input::Named(path) }).collect()
}

pub(crate) fn sync(engine: &Engine, inputs: Vec<Input>) -> Result<Synced, Error> {
    with_progress(|report| admin::sync(engine, &agent_context()?, inputs, report))
}

fn with_progress<T>(sync: impl FnOnce(&(dyn Fn(SyncProgress) + Sync)) -> T) -> T {
    let progress = Progress::new();
    sync(&|step| match step {
        SyncProgress::Planned(bytes) => progress.plan(bytes),
        SyncProgress::Read(bytes) => progress.advance(bytes),
    })
}
