use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use owed_app::deliver::{self, Opened};
use owed_app::environment::{Caller, Environment};
use owed_tui::Setting;

use super::answer::is_window_closed;
use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::refresher::Refresher;
use crate::render;

pub(crate) fn run(context: &Context) -> Outcome {
    if context.json || Caller::of_process() != Caller::Person || !io::stdout().is_terminal() {
        return Err(Failure::new(
            "the inbox needs your terminal",
            "`owed` prints the list, and `owed --json` gives it to a program",
        ));
    }
    let (engine, agents) = (context.synced_engine(false)?, context.agents()?);
    if engine.is_empty()? {
        render::no_transcripts()?;
        return Ok(ExitCode::SUCCESS);
    }
    let refresher = Mutex::new(Refresher::new(engine.store_path()));
    let refresh = || refresher.lock().unwrap_or_else(PoisonError::into_inner).refresh(&engine);
    let open = |id: &str| match context.demo {
        true => "The demo has no agent to go to.".to_owned(),
        false => match deliver::open(&engine, &agents, id, Caller::Person, is_window_closed) {
            Ok(Opened::Pane { pane }) => format!("Selected its tmux pane, {pane}."),
            Ok(Opened::Resumed) => "You are back from the conversation.".to_owned(),
            Ok(Opened::Command { command }) => format!("This resumes it: {command}"),
            Err(error) => error.with_hint(),
        },
    };
    let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    owed_tui::run(&Setting {
        engine: &engine,
        agents: &agents,
        environment: &Environment::of_process()?,
        refresh: &refresh,
        open: &open,
        has_colour,
    })
    .map_err(|error| Failure::new(format!("cannot use the terminal: {error}"), "`owed` prints the list"))?;
    Ok(ExitCode::SUCCESS)
}
