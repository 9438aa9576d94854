//! `run`, and its `status`, `cancel`, `resume` and `answer`.

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, io};

use clap::error::ErrorKind;
use clap::{Subcommand, ValueEnum};
use owed_app::environment::{Caller, Environment};
use owed_app::plan::{self, Taken};
use owed_app::run::{self, Answerer};
use owed_engine::Engine;
use owed_runner::{Event, Report, State, Verdict};

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, plain};
use crate::render::{self, outline};
use crate::slip::resembles;

const BLOCK_BYTES_MAX: u64 = 1 << 20;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit status: 0 passed, 3 failed, 4 cannot tell, 5 needs you, 6 stopped or not started, 7 running."
)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    start: Start,
    /// Print the report as Markdown, with the diffs
    #[arg(long, global = true)]
    markdown: bool,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Show how far a run is, or its report
    Status(Named),
    /// Stop a run, and keep what it has finished
    Cancel(Named),
    /// Take a run up where it stopped
    Resume(Start),
    /// Settle something that a run left for you to judge
    Answer {
        /// The id that the report or the list gives
        item: String,
        reply: Reply,
        /// Words to keep with it; an agent that asked gets them
        words: Vec<String>,
    },
}

#[derive(Debug, clap::Args)]
struct Named {
    /// The plan's id or navigation block, or - to read it from standard input [default: the latest taken here]
    plan: Option<String>,
}

#[derive(Debug, clap::Args)]
struct Start {
    #[command(flatten)]
    named: Named,
    /// Go on in the background
    #[arg(long)]
    detach: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Reply {
    Yes,
    No,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    if args.action.is_some() && (args.start.named.plan.is_some() || args.start.detach) {
        clap::Error::raw(ErrorKind::ArgumentConflict, "put the plan and `--detach` after the command's name\n").exit();
    }
    args.start.named.plan.as_deref().map_or(Ok(()), check_is_no_command)?;
    let (engine, environment) = (&context.engine()?, &Environment::of_process()?);
    let (report, is_asked_for) = match args.action.unwrap_or(Action::Resume(args.start)) {
        Action::Resume(Start { named, detach: false }) => {
            return in_foreground(engine, &named.find(engine)?, environment, args.markdown, context);
        }
        Action::Resume(Start { named, detach: true }) => {
            let taken = named.find(engine)?;
            in_background(engine, &taken, environment, context)?;
            (run::run_report(engine, &taken, environment)?, false)
        }
        Action::Status(named) => (run::run_report(engine, &named.find(engine)?, environment)?, true),
        Action::Cancel(named) => (run::cancel_run(engine, &named.find(engine)?, environment)?, false),
        Action::Answer { item, reply, words } => {
            let answerer = Answerer::Caller(Caller::of_process(), &words.join(" "));
            let taken = run::answer_run(engine, &item, reply == Reply::Yes, answerer)?;
            (run::run_report(engine, &taken, environment)?, false)
        }
    };
    print(&report, args.markdown, context)?;
    Ok(if is_asked_for { exit_status(&report) } else { ExitCode::SUCCESS })
}

fn check_is_no_command(plan: &str) -> Result<(), Failure> {
    let meant = ["status", "cancel", "resume", "answer"].into_iter().find(|command| resembles(plan, command));
    match meant.or((plan == "stop").then_some("cancel")) {
        Some(meant) => Err(Failure::new(
            format!("`{plan}` is neither a command of `owed run` nor a plan's id"),
            format!("did you mean `owed run {meant}`?"),
        )),
        None => Ok(()),
    }
}

pub(super) fn in_foreground(
    engine: &Engine,
    taken: &Taken,
    environment: &Environment,
    markdown: bool,
    context: &Context,
) -> Outcome {
    let show = |event: &Event| {
        let mut page = Page::new();
        match event {
            Event::Finished | Event::Cancelled | Event::SetupFailed { .. } => page.line([]),
            _ => render::run::progress(event).into_iter().for_each(|line| page.line(line)),
        }
        output::notice(&page);
    };
    let report = run::run_plan(engine, taken, environment, &show)?;
    print(&report, markdown, context)?;
    Ok(exit_status(&report))
}

pub(crate) fn in_background(
    engine: &Engine,
    taken: &Taken,
    environment: &Environment,
    context: &Context,
) -> Result<(), Failure> {
    let lost =
        |error| Failure::new(format!("cannot start a run from here: {error}"), format!("run `owed run {}`", taken.id));
    let mut runner = Command::new(env::current_exe().map_err(lost)?);
    runner.args(["run", &taken.id, "--store"]).arg(context.store_path()?);
    Ok(run::start_plan(engine, taken, environment, runner)?)
}

pub(crate) fn here() -> Result<PathBuf, Failure> {
    env::current_dir()
        .map_err(|error| Failure::new(format!("cannot tell which folder this is: {error}"), "go to your repository"))
}

impl Named {
    fn find(self, engine: &Engine) -> Result<Taken, Failure> {
        let mut name = self.plan;
        if let Some(name) = name.as_mut().filter(|name| *name == "-") {
            *name = owed_files::read_from(io::stdin(), BLOCK_BYTES_MAX).map_err(|error| {
                Failure::new(format!("cannot read the block: {error}"), "give the plan's id instead")
            })?;
        }
        Ok(plan::taken_or_latest(engine, name.as_deref(), &here()?, &Environment::of_process()?)?)
    }
}

fn print(report: &Report, markdown: bool, context: &Context) -> Outcome {
    context.print(report, |page, report| match markdown {
        true => {
            outline::markdown(&render::run::outline(report, true)).lines().for_each(|line| page.line([plain(line)]))
        }
        false => outline::draw(page, &render::run::outline(report, false)),
    })
}

/// 1 and 2 are taken: they say that the command itself failed, or was used wrongly.
fn exit_status(report: &Report) -> ExitCode {
    ExitCode::from(match (report.verdict, report.state) {
        (Some(Verdict::Passed), _) => 0,
        (Some(Verdict::Failed), _) => 3,
        (Some(Verdict::CannotTell), _) => 4,
        (Some(Verdict::NeedsYou), _) => 5,
        (None, State::Running) => 7,
        (None, _) => 6,
    })
}
