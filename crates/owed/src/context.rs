//! What every command shares: which store to use, and which form of output.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use owed_app::{App, Environment, Error, Input, Scope, Settings, Step, Synced};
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

    pub(crate) fn app(&self) -> Result<App, Failure> {
        if self.demo {
            return Ok(App::demo()?);
        }
        let path = self.store_path()?;
        let scope = Scope::of_process()?;
        App::open(&path, App::PATIENCE).map(|app| app.with_scope(scope)).map_err(|error| match &error {
            Error::Store(cause) => {
                Failure::new(format!("cannot use the store {}: {cause}", path.display()), error.hint())
            }
            _ => error.into(),
        })
    }

    /// The app, after a sync of the usual folders.
    pub(crate) fn synced_app(&self, no_sync: bool) -> Result<App, Failure> {
        let app = self.app()?;
        self.sync_unless(no_sync, &app)?;
        Ok(app)
    }

    /// A transcript that cannot be read is only worth a warning here.
    pub(crate) fn sync_unless(&self, no_sync: bool, app: &App) -> Result<(), Error> {
        if !no_sync && !self.demo {
            sync_usual(app)?.iter().for_each(|warning| output::warning(warning));
        }
        Ok(())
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
            Error::NoSuchItem(id) if !self.demo && self.app().is_ok_and(|app| app.has_standing(id)) => {
                format!("it is a standing: `owed standing --full` has its words, and `owed dismiss {id}` withdraws it")
            }
            Error::NoSuchItem(id) if self.app().is_ok_and(|app| app.was_removed_by_review(id).unwrap_or(false)) => {
                "your model's review found that nothing was owed there; `owed correct --quote WORDS --is clarify` overrules it"
                    .to_owned()
            }
            Error::NoSuchItem(_) if self.demo => "`owed demo --all` shows every item with its id".to_owned(),
            Error::NoSuchItem(id) if App::demo().is_ok_and(|demo| demo.show(id).is_ok()) => {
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

pub(crate) fn usual_folders() -> Result<Vec<PathBuf>, Error> {
    let environment = Environment::of_process()?;
    Ok(Settings::load(&environment.settings)?.transcript_folders(&environment))
}

pub(crate) fn usual_inputs() -> Result<Vec<Input>, Error> {
    Ok(usual_folders()?.into_iter().map(Input::Usual).collect())
}

/// Syncs the usual folders, and says what could not be read.
pub(crate) fn sync_usual(app: &App) -> Result<Vec<String>, Error> {
    Ok(sync(app, usual_inputs()?)?.failures.into_iter().map(|failure| failure.error).collect())
}

/// `-` stands for standard input.
pub(crate) fn named_inputs(paths: Vec<PathBuf>) -> Vec<Input> {
    let standard_input = || Input::Stream { name: "standard input".to_owned(), bytes: Box::new(std::io::stdin()) };
    paths.into_iter().map(|path| if path.as_os_str() == "-" { standard_input() } else { Input::Named(path) }).collect()
}

pub(crate) fn sync(app: &App, inputs: Vec<Input>) -> Result<Synced, Error> {
    let progress = Progress::new();
    app.sync(inputs, &|step| match step {
        Step::Planned(bytes) => progress.plan(bytes),
        Step::Read(bytes) => progress.advance(bytes),
    })
}
