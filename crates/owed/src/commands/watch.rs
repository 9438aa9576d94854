use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use owed_app::environment::Environment;
use owed_app::expect::{CheckRun, Checker};
use owed_app::remind::{self, WatchRound};
use owed_app::settings::{Settings, WatchSettings};
use owed_ledger::Length;

use super::review::background;
use crate::context::{Context, look_at_repositories, sync_usual};
use crate::failure::Outcome;
use crate::output::{self, Page, dim, plain};
use crate::render::{item, time};

/// Idleness is counted in minutes, and a look at unchanged transcripts costs milliseconds.
const INTERVAL: Duration = Duration::from_secs(15);
const LOOK_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
#[command(after_help = "The [watch] table of the settings chooses the channels, quiet hours and the wake command.")]
pub(crate) struct Args {
    /// Look once and exit, as from cron; with 1 if every channel failed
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
        let mut warnings = Vec::new();
        let outcome = round(&settings, context, true, &mut warnings);
        warnings.iter().for_each(|warning| output::warning(warning));
        if outcome.is_ok() {
            background::once(context);
        }
        return outcome;
    }
    // A store that cannot be opened at all should end the watch; one that is busy later should not.
    context.engine()?;
    let mut page = Page::new();
    page.line([dim(format!("Watching. You will hear of what has waited for {}.", settings.idle))]);
    output::notice(&page);
    background::spawn(context);
    keep_checking(context.clone());
    let mut warned = Vec::new();
    loop {
        let (version, mut warnings) = (version_of(context), Vec::new());
        if let Err(failure) = round(&settings, context, false, &mut warnings) {
            warnings.push(failure.message);
        }
        // What stays wrong from round to round is mentioned once.
        warnings.iter().filter(|warning| !warned.contains(*warning)).for_each(|warning| output::warning(warning));
        warned = warnings;
        rest(context, version);
    }
}

/// Checks have a thread of their own, so that a slow one holds no notice up.
fn keep_checking(context: Context) {
    thread::spawn(move || {
        let mut checker = Checker::default();
        loop {
            // The rounds report a store that cannot be used.
            let runs = context.engine().ok().and_then(|engine| checker.run_due(&engine).ok()).unwrap_or_default();
            runs.iter().filter(|run| run.passed).for_each(|run| output::notice_line(plain(checked_words(run))));
            thread::sleep(INTERVAL);
        }
    });
}

fn checked_words(CheckRun { item, command, failure, .. }: &CheckRun) -> String {
    match failure {
        Some(failure) => format!("{}: `{command}` failed: {failure}", item.short()),
        None => format!("{} is kept: `{command}` passed.", item.short()),
    }
}

/// Until the next round is due, or a hook has recorded something, such as a permission prompt.
fn rest(context: &Context, version: Option<i64>) {
    let started = Instant::now();
    loop {
        thread::sleep(LOOK_INTERVAL);
        if started.elapsed() >= INTERVAL || version_of(context) != version {
            return;
        }
    }
}

fn round(settings: &WatchSettings, context: &Context, is_once: bool, warnings: &mut Vec<String>) -> Outcome {
    let engine = context.engine()?;
    warnings.extend(sync_usual(&engine)?);
    look_at_repositories(&engine)?;
    let checked = if is_once { Checker::default().run_due(&engine)? } else { Vec::new() };
    let round = WatchRound { checked, ..remind::watch(&engine, &context.agents()?, settings)? };
    warnings.extend(round.warnings.iter().cloned());
    if !is_once && round.notified.is_empty() && round.woken.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    context.print(&round, |page, WatchRound { notified, woken, checked, .. }| {
        let now = || dim(format!("{}  ", time::local(engine.now())));
        checked.iter().for_each(|run| page.line([now(), plain(checked_words(run))]));
        woken.iter().for_each(|conversation| page.line([now(), plain(format!("Woke {conversation}."))]));
        if !notified.is_empty() {
            page.line([now(), plain("Waiting on you:")]);
            notified.iter().for_each(|item| item::row(page, item, engine.now(), false));
        }
    })?;
    Ok(if round.every_channel_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// The store is opened for each look, so that a recovery can replace it in between.
fn version_of(context: &Context) -> Option<i64> {
    context.engine().ok()?.version().ok()
}
