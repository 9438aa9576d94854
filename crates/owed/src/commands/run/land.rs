//! `run land`: what would arrive, the question, and what was done.

use owed_app::environment::Environment;
use owed_app::run::{self, Landed};
use owed_engine::Engine;
use owed_runner::Arrival;

use super::Named;
use crate::consent;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{self, Page, dim, plain, strong, warn};

#[derive(Debug, clap::Args)]
#[group(id = "land")]
pub(super) struct Args {
    #[command(flatten)]
    named: Named,
    /// Make one commit of all the work
    #[arg(long)]
    squash: bool,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

pub(super) fn run(args: Args, engine: &Engine, environment: &Environment, context: &Context) -> Outcome {
    let taken = args.named.find(engine)?;
    let arrival = run::arrival(engine, &taken, environment)?;
    let preview = preview(&arrival, &taken.plan.goal);
    if context.json {
        output::notice(&preview);
    } else {
        output::page(&preview)?;
    }
    let verb = if args.squash { "Squash" } else { "Merge" };
    let question = format!("{verb} it into {}, and delete the run's branch and what it set aside?", arrival.onto);
    if !args.yes && !output::confirm(&question) {
        return consent::withheld("landed");
    }
    context.print(
        &run::land(engine, &taken, arrival, args.squash, environment)?,
        |page, Landed { landing, left, .. }| {
            let cleanup = left.as_ref().map_or("is deleted".to_owned(), |why| format!("is still there: {why}"));
            page.paragraph(plain(format!("Landed on {}, and not pushed. The run's branch {cleanup}.", landing.branch)));
        },
    )
}

fn preview(arrival: &Arrival, goal: &str) -> Page {
    let mut page = Page::new();
    page.paragraph(strong(goal));
    arrival.summary.iter().for_each(|line| page.line([plain(format!("  {line}"))]));
    if arrival.summary.is_empty() {
        page.line([dim("  It brings no changes.")]);
    } else if arrival.has_moved {
        page.paragraph(warn(format!(
            "{} is not where the run began, so no check has run on the two together.",
            arrival.onto
        )));
    }
    page
}
