mod recover;
mod restore;

use std::path::Path;
use std::process::ExitCode;

use jiff::Timestamp;
use owed_app::admin::{Check, Report, Status};
use owed_app::environment::Environment;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Page, bad, dim, good, plain, strong, warn};
use crate::render::{count, time, with_tilde};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Set a damaged store aside, and start a new one with all that can still be read
    #[arg(long)]
    recover: bool,
    /// Put back the closes, rules and corrections that the backup holds and the store has lost
    #[arg(long, conflicts_with = "recover")]
    restore: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    if args.recover {
        return recover::run(context);
    }
    if args.restore {
        return restore::run(context);
    }
    let (environment, now) = (Environment::of_process()?, Timestamp::now());
    let report = Report::examine(&environment, &context.store_path()?, now);
    context.print(&report, |page, report| {
        for topic in report.checks.chunk_by(|one, next| one.topic == next.topic) {
            page.line([strong(topic[0].topic)]);
            topic.iter().for_each(|check| line(page, check, &environment.home, now));
        }
        page.gap();
        page.line([match report.problems() {
            0 => good("No problems."),
            problems => bad(format!("{} to fix.", count(problems, "problem"))),
        }]);
    })?;
    Ok(if report.problems() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn line(page: &mut Page, check: &Check, home: &Path, now: Timestamp) {
    let status = match check.status {
        Status::Ok => good("  ok       "),
        Status::Note => warn("  note     "),
        Status::Problem => bad("  problem  "),
    };
    let age = check.at.map(|at| format!(" ({} ago)", time::age(Some(at), now))).unwrap_or_default();
    let text = with_tilde(&check.text, home);
    let mut lines = text.lines();
    page.line([status, plain(lines.next().unwrap_or_default()), dim(age)]);
    lines.for_each(|line| page.line([plain("           "), plain(line)]));
    if let Some(fix) = &check.fix {
        page.hang([plain("           → ")], plain(fix), usize::MAX);
    }
}
