use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use owed_app::environment::Environment;
use owed_app::expect::{CheckRun, Checker};
use owed_app::remind::{self, WatchRound, Watcher};
use owed_app::settings::{Settings, WatchSettings};
use owed_engine::{Engine, sharing};
use owed_ledger::Length;

use super::review::background;
use crate::context::{Context, look_at_repositories, sync_usual};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, dim, plain};
use crate::refresher::Refresher;
use crate::render::{item, time};

const CHECK_INTERVAL: Duration = Duration::from_secs(15);
/// A round that talks to a shared ledger comes no sooner after the last: with news, and without.
const TEAM_INTERVALS: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(15)];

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
        let outcome = only_round(&settings, context, &mut warnings);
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
    let mut watching = Watching::new(context)?;
    let mut warned = Vec::new();
    loop {
        let Some(changed) = watching.refresher.follower.wait() else { continue };
        let mut warnings = Vec::new();
        if let Err(failure) = watching.round(&settings, context, changed, &mut warnings) {
            warnings.push(failure.message);
        }
        // What stays wrong from round to round is mentioned once.
        warnings.iter().filter(|warning| !warned.contains(*warning)).for_each(|warning| output::warning(warning));
        warned = warnings;
    }
}

struct Watching {
    refresher: Refresher,
    watcher: Watcher,
    /// When the last reminders were looked for, the store's version before that, and what went wrong.
    last: Option<(Instant, i64, Vec<String>)>,
}

impl Watching {
    fn new(context: &Context) -> Result<Self, Failure> {
        let refresher = Refresher::new(Some(&context.store_path()?));
        Ok(Self { refresher, watcher: Watcher::default(), last: None })
    }

    /// The store is opened for each round, so that a recovery can replace it in between.
    fn round(
        &mut self,
        settings: &WatchSettings,
        context: &Context,
        changed: Vec<PathBuf>,
        warnings: &mut Vec<String>,
    ) -> Result<(), Failure> {
        let engine = context.engine()?;
        warnings.extend(self.refresher.sync(&engine, changed)?);
        let version = engine.version()?;
        if let Some((at, known, earlier)) = self.last.as_ref().filter(|_| sharing::has_team(&engine)) {
            let [with_news, without] = TEAM_INTERVALS;
            if *known == version && at.elapsed() < without {
                warnings.extend(earlier.iter().cloned());
                return Ok(());
            }
            thread::sleep(with_news.saturating_sub(at.elapsed()));
        }
        let round = self.watcher.round(&engine, &context.agents()?, settings)?;
        warnings.extend(round.warnings.iter().cloned());
        self.last = Some((Instant::now(), version, round.warnings.clone()));
        if !round.notified.is_empty() || !round.woken.is_empty() {
            print(&round, &engine, context)?;
        }
        Ok(())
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
            thread::sleep(CHECK_INTERVAL);
        }
    });
}

fn checked_words(CheckRun { item, command, failure, .. }: &CheckRun) -> String {
    match failure {
        Some(failure) => format!("{}: `{command}` failed: {failure}", item.short()),
        None => format!("{} is kept: `{command}` passed.", item.short()),
    }
}

fn only_round(settings: &WatchSettings, context: &Context, warnings: &mut Vec<String>) -> Outcome {
    let engine = context.engine()?;
    warnings.extend(sync_usual(&engine)?);
    look_at_repositories(&engine)?;
    let checked = Checker::default().run_due(&engine)?;
    let round = WatchRound { checked, ..remind::watch(&engine, &context.agents()?, settings)? };
    warnings.extend(round.warnings.iter().cloned());
    print(&round, &engine, context)?;
    Ok(if round.every_channel_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn print(round: &WatchRound, engine: &Engine, context: &Context) -> Outcome {
    context.print(round, |page, WatchRound { notified, woken, checked, .. }| {
        let now = || dim(format!("{}  ", time::local(engine.now())));
        checked.iter().for_each(|run| page.line([now(), plain(checked_words(run))]));
        woken.iter().for_each(|conversation| page.line([now(), plain(format!("Woke {conversation}."))]));
        if !notified.is_empty() {
            page.line([now(), plain("Waiting on you:")]);
            notified.iter().for_each(|item| item::row(page, item, engine.now(), false));
        }
    })
}
