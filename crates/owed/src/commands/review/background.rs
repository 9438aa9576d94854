//! The review that `owed watch` and `owed serve` run beside their own work. It leaves syncing to them.

use std::thread;
use std::time::Duration;

use owed_app::environment::Environment;
use owed_app::settings::Settings;
use owed_engine::Engine;
use owed_review::{Reviewer, UpToDate};

use crate::context::Context;
use crate::failure::Failure;
use crate::output::{self, Page, dim, plain};

/// A conversation must have been still for minutes, so there is no need to look more often.
const INTERVAL: Duration = Duration::from_secs(20);

/// The first round waits too, so that whoever has just been told can still stop it.
pub(crate) fn spawn(context: &Context) {
    // The first round reports whatever goes wrong here.
    drop(open(context));
    let context = context.clone();
    thread::spawn(move || {
        let (mut settled, mut warned) = (UpToDate::default(), Vec::new());
        loop {
            thread::sleep(INTERVAL);
            let warnings = round(&context, &mut settled);
            // What stays wrong from round to round is mentioned once.
            warnings.iter().filter(|warning| !warned.contains(*warning)).for_each(|warning| output::warning(warning));
            warned = warnings;
        }
    });
}

pub(crate) fn once(context: &Context) {
    round(context, &mut UpToDate::default()).iter().for_each(|warning| output::warning(warning));
}

/// Returns what went wrong.
fn round(context: &Context, settled: &mut UpToDate) -> Vec<String> {
    let review = |(engine, reviewer): (Engine, Reviewer)| Ok(owed_review::review_at_rest(&engine, &reviewer, settled)?);
    match open(context).and_then(|opened| opened.map(review).transpose()) {
        Ok(None) => Vec::new(),
        Ok(Some(report)) => {
            if report.bytes > 0 {
                output::notice_line(dim(super::sent(&report)));
            }
            super::over_budget(&report).into_iter().chain(report.warning).collect()
        }
        Err(Failure { message, hint }) => vec![format!("no review: {message}; {hint}")],
    }
}

/// `None` unless the settings turn it on. They are read for every round, so that turning it off or excluding a folder
/// needs no restart.
fn open(context: &Context) -> Result<Option<(Engine, Reviewer)>, Failure> {
    let environment = Environment::of_process()?;
    let settings = Settings::load(&environment.settings)?;
    let Some(reviewer) = settings.background_reviewer(&environment)? else { return Ok(None) };
    let engine = context.engine()?;
    if owed_review::announce_review(&engine)? {
        let mut page = Page::new();
        page.paragraph(plain(format!(
            "owed now reviews recent conversations in the background. It sends {} your words, your agents' words \
             and digests of their commands. `owed review --dry-run` shows what is sent, and `background = false` \
             under [review] in {} turns it off.",
            reviewer.name,
            environment.settings.display()
        )));
        output::notice(&page);
    }
    Ok(Some((engine, reviewer)))
}
