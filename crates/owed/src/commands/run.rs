//! `run`, and its `status`, `cancel`, `resume`, `answer`, `retry` and `land`.

mod land;

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::{env, io};

use clap::Subcommand;
use clap::builder::RangedU64ValueParser;
use clap::error::ErrorKind;
use owed_app::environment::{Caller, Environment};
use owed_app::plan::{self, Taken};
use owed_app::run::{self, Answerer, Change, Reply, report};
use owed_engine::Engine;
use owed_protocols::plan::{JOBS_MAX, Outline};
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
    #[command(flatten)]
    form: Form,
}

#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub(super) struct Form {
    /// Print the report as Markdown, with the diffs
    #[arg(long, global = true)]
    markdown: bool,
    /// Print the report as Markdown for a pull request
    #[arg(long, global = true, conflicts_with = "markdown")]
    pull_request: bool,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Show how far a run is, or its report
    Status(Named),
    /// Stop a run, and keep what it has finished
    Cancel(Named),
    /// Take a run up where it stopped
    Resume(Start),
    /// Answer an agent's question, or judge something that a run left for you
    Answer {
        /// The id that the report or the list gives
        item: String,
        /// Any words for a question; yes or no for a judgment. Words after a no send the work back
        #[arg(required = true, allow_negative_numbers = true)]
        words: Vec<String>,
    },
    /// Have a unit tried again, with your words in its brief
    Retry {
        /// The unit's id
        unit: String,
        /// What to do differently
        words: Vec<String>,
        /// The plan's id [default: the latest taken here]
        #[arg(long)]
        plan: Option<String>,
        /// Go on in the background
        #[arg(long)]
        detach: bool,
    },
    /// Merge the work of a run that has passed into your branch, and clean up
    Land(land::Args),
}

#[derive(Debug, clap::Args)]
struct Named {
    /// The plan's id or the block that `owed plan` printed for it, or - to read it from standard input [default: the latest taken here]
    plan: Option<String>,
}

#[derive(Debug, clap::Args)]
struct Start {
    #[command(flatten)]
    named: Named,
    /// Go on in the background
    #[arg(long)]
    detach: bool,
    /// Work on up to N units at once, from now on [default: as the plan says]
    #[arg(short, long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=JOBS_MAX as u64))]
    jobs: Option<usize>,
}

pub(crate) fn run(Args { action, start, form }: Args, context: &Context) -> Outcome {
    if action.is_some() && (start.named.plan.is_some() || start.detach || start.jobs.is_some()) {
        let message = "put the plan, `--detach` and `--jobs` after the command's name\n";
        clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
    }
    start.named.plan.as_deref().map_or(Ok(()), check_is_no_command)?;
    let (engine, environment) = (&context.engine()?, &Environment::of_process()?);
    let go_on = |taken: &Taken, detach: bool| {
        if !detach {
            return in_foreground(engine, taken, environment, form, context);
        }
        in_background(engine, taken, environment, context)?;
        print(&run::run_report(engine, taken, environment)?, form, context)
    };
    match action.unwrap_or(Action::Resume(start)) {
        Action::Resume(Start { named, detach, jobs }) => {
            let taken = named.find(engine)?;
            jobs.map_or(Ok(()), |count| run::set_jobs(engine, &taken, count, environment))?;
            go_on(&taken, detach)
        }
        Action::Status(named) => {
            let report = run::run_report(engine, &named.find(engine)?, environment)?;
            print(&report, form, context).map(|_| exit_status(&report))
        }
        Action::Cancel(named) => print(&run::cancel_run(engine, &named.find(engine)?, environment)?, form, context),
        Action::Answer { item, words } => {
            let agrees = words.first().and_then(|first| ["no", "yes"].iter().position(|word| word == first));
            let rest = words[usize::from(agrees.is_some())..].join(" ");
            let (reply, answerer) = (Reply { agrees: agrees.map(|at| at == 1), words: &rest }, Caller::of_process());
            let change = run::answer_run(engine, &item, reply, Answerer::Caller(answerer), environment)?;
            print_change(&change, form, context)
        }
        Action::Retry { unit, words, plan, detach } => {
            let taken = Named { plan }.find(engine)?;
            let change = run::send_back(engine, &taken, &unit, &words.join(" "), Caller::of_process(), environment)?;
            match change.report.state {
                State::Running => print_change(&change, form, context),
                _ => go_on(&taken, detach),
            }
        }
        Action::Land(args) => land::run(args, engine, environment, context),
    }
}

fn check_is_no_command(plan: &str) -> Result<(), Failure> {
    let meant =
        ["status", "cancel", "resume", "answer", "retry", "land"].into_iter().find(|command| resembles(plan, command));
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
    form: Form,
    context: &Context,
) -> Outcome {
    let show = |event: &Event| {
        let mut page = Page::new();
        match event {
            Event::Finished | Event::Cancelled | Event::LimitReached | Event::SetupFailed { .. } => page.line([]),
            _ => render::run::progress(event).into_iter().for_each(|line| page.line(line)),
        }
        output::notice(&page);
    };
    let report = run::run_plan(engine, taken, environment, &show)?;
    print(&report, form, context)?;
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

fn print(report: &Report, form: Form, context: &Context) -> Outcome {
    let markdown = |page: &mut Page, outline: Outline| {
        outline::markdown(&outline).lines().for_each(|line| page.line([plain(line)]));
    };
    context.print(report, |page, report| match form {
        Form { markdown: true, .. } => markdown(page, report::outline(report, true)),
        Form { pull_request: true, .. } => markdown(page, report::pull_request(report)),
        _ => outline::draw(page, &report::outline(report, false)),
    })
}

/// JSON and Markdown have the whole report.
fn print_change(change: &Change, form: Form, context: &Context) -> Outcome {
    if form.markdown || form.pull_request {
        return print(&change.report, form, context);
    }
    context.print(&change.report, |page, _| outline::draw(page, &report::change(change)))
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
