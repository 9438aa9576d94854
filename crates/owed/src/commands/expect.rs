use std::process::ExitCode;

use owed_app::environment::Caller;
use owed_app::expect;
use owed_app::when::When;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{self, Page, dim, id, plain, strong};
use crate::render::item;

#[derive(Debug, clap::Args)]
#[command(after_help = "The check runs in the conversation's folder, when the agent stops and under `owed watch`.")]
pub(crate) struct Args {
    /// The id of a promise, an agreement or a request, or its first characters
    id: String,
    /// A shell command that succeeds once the work is done
    #[arg(long, value_name = "COMMAND", required_unless_present = "accept")]
    check: Option<String>,
    /// Show the check that the agent proposed, and ask whether to take it
    #[arg(long, conflicts_with = "check")]
    accept: bool,
    /// When it is due: 2h, tomorrow, 2026-10-01
    #[arg(long, value_name = "WHEN")]
    by: Option<When>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let (engine, caller) = (context.synced_engine(false)?, Caller::of_process());
    let by = args.by.map(|by| by.after(engine.now())).transpose()?;
    let check = match &args.check {
        Some(check) => check.clone(),
        None => {
            let (item, check) = expect::proposed(&engine, &args.id, caller)?;
            let mut page = Page::new();
            page.hang([id(item.id.short()), plain("  ")], plain(item::words(&item)), 3);
            page.line([plain("The agent proposes this check: "), strong(&check)]);
            output::notice(&page);
            if !output::confirm(&format!("Let owed run it, as you, in {}?", item.folder.unwrap_or_default())) {
                output::notice_line(plain("The check was not taken."));
                return Ok(ExitCode::FAILURE);
            }
            check
        }
    };
    let item =
        expect::expect(&engine, &args.id, &check, by, caller).map_err(|error| context.lookup_failure("show", error))?;
    context.print(&item, |page, item| {
        item::row(page, item, engine.now(), false);
        page.paragraph(dim(
            "Now only this check, or you, can close it. It runs when the agent stops, and under `owed watch`.",
        ));
    })
}
