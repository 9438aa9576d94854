use std::io::ErrorKind;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use owed_app::demo::{self, Scratch};
use owed_app::environment::Environment;
use owed_app::run;
use owed_app::settings::{AgentContext, WatchSettings};
use owed_engine::{Engine, Error, sharing};
use owed_explain::LoadedPatterns;
use owed_web::{Refresh, Server, Setting, Start};
use serde_json::json;

use super::patterns::Folders;
use super::review::background;
use super::run::in_background;
use crate::context::{self, Context};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, dim};
use crate::refresher::Refresher;

/// "OWED" on a telephone's keys.
const USUAL_PORT: u16 = 6933;
/// What is written here goes to a shared ledger soon, and what others wrote is fetched less often.
const PUSH_INTERVAL: Duration = Duration::from_secs(2);
const PULL_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The port on 127.0.0.1; 0 takes any that is free [default: 6933, if it is free]
    #[arg(long)]
    pub(crate) port: Option<u16>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    if context.demo {
        let scratch = Scratch::new().map_err(cannot_serve)?;
        let (engine, setting) = demo(scratch.environment())?;
        let mut refresher = Refresher::new(None);
        return serve(args, context, engine, setting, Box::new(move |engine| refresher.refresh(engine)));
    }
    let store = context.clone();
    let start: Start = Box::new(move |engine, taken, environment| {
        in_background(engine, taken, environment, &store).map_err(Error::from)
    });
    let (patterns, watch) = (Folders::default().load()?, context::settings()?.watch);
    let setting =
        Setting { environment: Environment::of_process()?, patterns, watch, agents: context.agents()?, start };
    let engine = context.engine()?;
    let (mut refresher, team_warning) = (Refresher::new(engine.store_path()), Arc::new(Mutex::new(None)));
    if sharing::has_team(&engine) {
        keep_exchanging(context.engine()?, Arc::clone(&team_warning));
    }
    let refresh = move |engine: &Engine| {
        let mut warnings = refresher.refresh(engine)?;
        warnings.extend(team_warning.lock().unwrap_or_else(PoisonError::into_inner).clone());
        Some(warnings)
    };
    serve(args, context, engine, setting, Box::new(refresh))
}

/// The shared ledger has a thread of its own, so that a slow server holds no page up.
fn keep_exchanging(engine: Engine, warning: Arc<Mutex<Option<String>>>) {
    thread::spawn(move || {
        loop {
            let (version, started) = (engine.version().ok(), Instant::now());
            let exchanged = sharing::exchange(&engine).map(|exchanged| exchanged?.warning);
            let failure = exchanged.unwrap_or_else(|error| Some(error.with_hint()));
            let has_failed = failure.is_some();
            *warning.lock().unwrap_or_else(PoisonError::into_inner) = failure;
            thread::sleep(PUSH_INTERVAL);
            while started.elapsed() < PULL_INTERVAL && (has_failed || engine.version().ok() == version) {
                thread::sleep(PUSH_INTERVAL);
            }
        }
    });
}

/// Its store is in this process's memory, so its plan runs here too.
fn demo(environment: Environment) -> Result<(Engine, Setting), Error> {
    let engine = demo::engine_for_page()?;
    if let Err(error) = demo::show_example_plan(&engine, &environment) {
        output::warning(&error.with_hint());
    }
    let start: Start = Box::new(|engine, taken, environment| {
        let (engine, taken, environment) = (Arc::clone(engine), taken.clone(), environment.clone());
        thread::spawn(move || {
            run::run_plan(&engine, &taken, &environment, &|_| {}).map_err(|error| output::warning(&error.to_string()))
        });
        Ok(())
    });
    Ok((
        engine,
        Setting {
            environment,
            patterns: LoadedPatterns::load(&[]),
            watch: WatchSettings::default(),
            agents: AgentContext::default(),
            start,
        },
    ))
}

fn serve(args: &Args, context: &Context, engine: Engine, setting: Setting, refresh: Refresh) -> Outcome {
    let server = bind(args.port)?;
    if context.json {
        output::json(&json!({ "url": server.url() }))?;
    } else {
        output::verbatim(&format!("{}\n", server.url()))?;
    }
    let mut page = Page::new();
    page.line([dim("Open that address in your browser. Whoever has it can answer as you. Ctrl-C stops the page.")]);
    output::notice(&page);
    if !context.demo {
        background::spawn(context);
    }
    server.run(engine, setting, refresh).map_err(cannot_serve)?;
    Ok(ExitCode::SUCCESS)
}

fn cannot_serve(error: std::io::Error) -> Failure {
    Failure::new(format!("cannot serve the page: {error}"), "check the limits on open files and temporary space")
}

fn bind(port: Option<u16>) -> Result<Server, Failure> {
    match Server::bind(port.unwrap_or(USUAL_PORT)) {
        Err(error) if port.is_none() && error.kind() == ErrorKind::AddrInUse => Server::bind(0),
        bound => bound,
    }
    .map_err(|error| Failure::new(format!("cannot listen on that port: {error}"), "`--port 0` takes any that is free"))
}
