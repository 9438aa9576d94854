use std::io::ErrorKind;

use owed_app::App;
use owed_web::Server;
use serde_json::json;

use crate::context::{self, Context};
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
    let app = if context.demo { App::demo_for_page()? } else { context.app()? };
    let server = bind(args.port)?;
    if context.json {
        output::json(&json!({ "url": server.url() }))?;
    } else {
        output::verbatim(&format!("{}\n", server.url()))?;
    }
    let mut page = Page::new();
    page.line([dim("Open that address in your browser. Whoever has it can answer as you. Ctrl-C stops the page.")]);
    output::notice(&page);
    let refresh = if context.demo { |_: &App| Vec::new() } else { refresh };
    server.run(app, Box::new(refresh)).map_err(|error| Failure::new(format!("cannot serve: {error}"), "try again"))?;
    Ok(std::process::ExitCode::SUCCESS)
}

fn bind(port: Option<u16>) -> Result<Server, Failure> {
    match Server::bind(port.unwrap_or(USUAL_PORT)) {
        Err(error) if port.is_none() && error.kind() == ErrorKind::AddrInUse => Server::bind(0),
        bound => bound,
    }
    .map_err(|error| Failure::new(format!("cannot listen on that port: {error}"), "`--port 0` takes any that is free"))
}

fn refresh(app: &App) -> Vec<String> {
    match context::usual_inputs().and_then(|inputs| context::sync(app, inputs)) {
        Ok(synced) => synced.failures.into_iter().map(|failure| failure.error).collect(),
        Err(error) => vec![format!("{error}; {}", error.hint())],
    }
}
