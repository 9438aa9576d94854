use std::io::ErrorKind;
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use owed_app::demo::{self, Scratch};
use owed_app::environment::Environment;
use owed_app::run;
use owed_app::settings::{AgentContext, WatchSettings};
use owed_engine::{Engine, Error};
use owed_explain::LoadedPatterns;
use owed_web::{Refresh, Server, Setting, Start};
use serde_json::json;

use super::patterns::Folders;
use super::review::background;
use super::run::in_background;
use crate::context::{self, Context, Refresher};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, dim};

/// "OWED" on a telephone's keys.
const USUAL_PORT: u16 = 6933;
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
        return serve(args, context, engine, setting, Box::new(|_| Vec::new()));
    }
    let store = context.clone();
    let start: Start = Box::new(move |engine, taken, environment| {
        in_background(engine, taken, environment, &store).map_err(Error::from)
    });
    let (patterns, watch) = (Folders::default().load()?, context::settings()?.watch);
    let setting =
        Setting { environment: Environment::of_process()?, patterns, watch, agents: context.agents()?, start };
    let mut refresher = Refresher::default();
    serve(args, context, context.engine()?, setting, Box::new(move |engine| refresher.refresh(engine)))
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
