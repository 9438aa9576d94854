use owed_app::Query;
use owed_ledger::{ItemKind, Side};
use serde::Serialize;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::plain;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only projects whose folder has these words in its path
    #[arg(long, short, value_name = "WORDS")]
    project: Option<String>,
    /// Do not look for new turns first
    #[arg(long)]
    no_sync: bool,
}

#[derive(Serialize)]
struct Status {
    waiting_on_you: usize,
    owed_to_you: usize,
    paused: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let app = context.synced_app(args.no_sync)?;
    let mut query = Query::default();
    query.filter.project.clone_from(&args.project);
    let items = app.list(&query)?;
    let count = |side| items.iter().filter(|item| item.waits_on == side && item.kind != ItemKind::Pause).count();
    let status =
        Status { waiting_on_you: count(Side::Person), owed_to_you: count(Side::Agent), paused: app.is_paused()? };
    context.print(&status, |page, status| {
        let counts = [(status.waiting_on_you, "waiting on you"), (status.owed_to_you, "owed to you")];
        let counts =
            counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, words)| format!("{count} {words}"));
        let parts: Vec<String> = counts.chain(status.paused.then(|| "reminders paused".to_owned())).collect();
        page.line([plain(if parts.is_empty() { "nothing owed".to_owned() } else { parts.join(" · ") })]);
    })
}
