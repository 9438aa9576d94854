use std::thread;
use std::time::Duration;

use owed_app::remind::{Round, WatchSettings};
use owed_app::{Environment, Settings};
use owed_ledger::Length;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{self, Page, dim, plain};
use crate::render::{item, time};

/// Idleness is counted in minutes, and a look at unchanged transcripts costs milliseconds.
const INTERVAL: Duration = Duration::from_secs(15);

#[derive(Debug, clap::Args)]
#[command(after_help = "The [watch] table of the settings chooses the channels, quiet hours and the wake command.")]
pub(crate) struct Args {
    /// Look once and exit, as from cron
    #[arg(long)]
    once: bool,
    /// How long something must have waited, such as 30s or 2h [default: 10m]
    #[arg(long, value_name = "TIME")]
    idle: Option<Length>,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let mut settings = Settings::load(&Environment::of_process()?.settings)?.watch;
    settings.idle = args.idle.unwrap_or(settings.idle);
    if args.once {
        return round(&settings, context, true, &mut Vec::new());
    }
    // A store that cannot be opened at all should end the watch; one that is busy later should not.
    context.app()?;
    let mut page = Page::new();
    page.line([dim(format!("Watching. You will hear of what has waited for {}.", settings.idle))]);
    output::notice(&page);
    let mut warned = Vec::new();
    loop {
        if let Err(failure) = round(&settings, context, false, &mut warned) {
            output::warning(&failure.message);
        }
        thread::sleep(INTERVAL);
    }
}

/// `warned` holds the last round's warnings, so that a server that stays down is mentioned once.
fn round(settings: &WatchSettings, context: &Context, always_print: bool, warned: &mut Vec<String>) -> Outcome {
    let app = context.synced_app(false)?;
    let round = app.watch(settings)?;
    round.failures.iter().filter(|failure| !warned.contains(failure)).for_each(|failure| output::warning(failure));
    warned.clone_from(&round.failures);
    if !always_print && round.notified.is_empty() && round.woken.is_empty() {
        return Ok(std::process::ExitCode::SUCCESS);
    }
    context.print(&round, |page, Round { notified, woken, .. }| {
        let now = || dim(format!("{}  ", time::local(app.now())));
        woken.iter().for_each(|conversation| page.line([now(), plain(format!("Woke {conversation}."))]));
        if !notified.is_empty() {
            page.line([now(), plain("Waiting on you:")]);
            notified.iter().for_each(|item| item::row(page, item, app.now(), false));
        }
    })
}
