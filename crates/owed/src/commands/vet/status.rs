use std::process::ExitCode;

use owed_app::current::Whereabouts;
use owed_app::vet::{self, Counts, RunState, RunView};
use owed_app::when::When;
use serde::Serialize;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{dim, plain, strong};
use crate::render::time;

/// 1 and 2 are taken: they say that the command itself failed, or was used wrongly.
const NOT_VETTED: u8 = 3;

#[derive(Debug, clap::Args)]
#[command(after_help = "Exit status: 0 vetted, 3 not vetted.")]
pub(crate) struct Args {
    /// Only count a run whose action has these words
    action: Vec<String>,
    /// Only count a run that changed since then, such as 2h or 2030-01-31
    #[arg(long, value_name = "WHEN")]
    since: Option<When>,
}

#[derive(Serialize)]
struct Status {
    run: Option<RunView>,
    note: &'static str,
}

pub(super) fn run(args: &Args, context: &Context) -> Outcome {
    let (engine, folder) = (context.engine()?, Whereabouts::of_process().folder.unwrap_or_default());
    let about = Some(args.action.join(" ")).filter(|about| !about.is_empty());
    let status =
        Status { run: vet::latest_matching(&engine, &folder, about.as_deref(), args.since)?, note: Counts::CAVEAT };
    context.print(&status, |page, Status { run, note }| {
        let Some(run) = run else {
            return page.paragraph(plain("No such vetting in this project. `owed vet \"the action\"` starts one."));
        };
        let (state, note) = match run.state {
            RunState::Open => ("Still open", "`owed vet` shows what waits on you."),
            RunState::Vetted => ("Closed by you", *note),
            RunState::Stopped => ("Stopped", "It was not vetted."),
            RunState::Routed => ("Left for another protocol", "It was not vetted."),
        };
        page.hang([strong(format!("{state}: "))], plain(&run.action), usize::MAX);
        page.paragraph(plain(format!("{} Last changed {}.", run.counts.sentence(), time::local(run.at))));
        page.paragraph(dim(note));
    })?;
    Ok(if status.run.is_some_and(|run| run.state == RunState::Vetted) { ExitCode::SUCCESS } else { NOT_VETTED.into() })
}
