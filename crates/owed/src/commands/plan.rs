//! `plan`: the sheet, the prompt below it, and the handoff.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use owed_app::environment::{Caller, Environment};
use owed_app::plan::{self, Drafted, HandOff, PlanLocation, Planned, SheetView, Taken, TakenView};
use owed_engine::Engine;

use super::run::{self, here};
use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, dim, id, plain};
use crate::render::outline;
use crate::slip::resembles;

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
pub(crate) struct Args {
    /// The goal, in words or in a file, or a plan's .toml file [default: the plan that waits in this repository]
    #[arg(value_name = "GOAL|FILE")]
    goal: Option<String>,
    /// Show a taken plan [default: the latest in this repository]
    #[arg(long, value_name = "PLAN", num_args = 0..=1)]
    show: Option<Option<String>>,
    /// Print the JSON Schema of a plan file
    #[arg(long)]
    schema: bool,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    if args.schema {
        output::verbatim(&format!("{:#}\n", plan::schema().as_value()))?;
        return Ok(ExitCode::SUCCESS);
    }
    let (engine, environment, folder) = (context.engine()?, Environment::of_process()?, here()?);
    if let Some(name) = &args.show {
        let taken = plan::taken_or_latest(&engine, name.as_deref(), &folder, &environment)?;
        return context.print(&taken.view(), draw_taken);
    }
    let asking = || output::notice_line(dim("Asking the model for a draft…"));
    let drafted = match args.goal.as_deref() {
        Some(file) if is_plan_file(file) => Drafted { file: file.into(), template: false },
        Some(file) if Path::new(file).is_file() => {
            plan::draft_plan(&engine, &plan::read_text(file.as_ref())?, &folder, &environment, &asking)?
        }
        Some(goal) => {
            check_is_no_command(goal)?;
            plan::draft_plan(&engine, goal, &folder, &environment, &asking)?
        }
        None => {
            let Some(location) = plan::latest_location(&engine, &folder)? else {
                return Err(Failure::new(
                    "no plan waits in this repository",
                    "give a goal in quotes, or a plan's .toml file",
                ));
            };
            return converse(&engine, &location, &environment, context);
        }
    };
    if drafted.template {
        return context.print(&drafted, draw_template);
    }
    converse(&engine, &PlanLocation::of_file(&drafted.file, &folder)?, &environment, context)
}

/// As `owed plan GOAL`.
pub(super) fn start(goal: String, context: &Context) -> Outcome {
    run(&Args { goal: Some(goal), show: None, schema: false }, context)
}

fn check_is_no_command(goal: &str) -> Result<(), Failure> {
    let commands = [
        ("show", "plan --show"),
        ("list", "plan --show"),
        ("schema", "plan --schema"),
        ("help", "plan --help"),
        ("status", "run status"),
    ];
    match commands.into_iter().find(|(word, _)| resembles(goal, word)) {
        Some((_, meant)) => Err(Failure::new(
            format!("`{goal}` is neither a command of `owed plan` nor a goal"),
            format!("did you mean `owed {meant}`? If not, say the goal in a few words"),
        )),
        None => Ok(()),
    }
}

/// A goal may well end in a file's name.
fn is_plan_file(words: &str) -> bool {
    words.to_ascii_lowercase().ends_with(".toml") && (!words.contains(' ') || fs::exists(words).unwrap_or_default())
}

/// Shows sheet after sheet, until the person takes one or leaves.
fn converse(engine: &Engine, location: &PlanLocation, environment: &Environment, context: &Context) -> Outcome {
    let is_attended = Caller::of_process() == Caller::Person && io::stdout().is_terminal() && !context.json;
    let first = if is_attended { plan::show_plan } else { plan::draw_plan };
    let mut planned = first(engine, location, environment)?;
    loop {
        let sheet = match planned {
            Planned::Sheet(sheet) => sheet,
            Planned::Stopped => return Ok(ExitCode::SUCCESS),
            Planned::Discarded => {
                output::notice_line(plain("The sheet is discarded. No file was touched."));
                return Ok(ExitCode::SUCCESS);
            }
            Planned::Taken { taken, hand_off: HandOff::Hold(reason) } => return announce(&taken, &reason, context),
            Planned::Taken { taken, hand_off: HandOff::Start } => {
                announce(&taken, "The run starts now.", context)?;
                return run::in_foreground(engine, &taken, environment, run::Form::default(), context);
            }
        };
        context.print(&sheet, |page, sheet| outline::draw(page, &sheet.sheet))?;
        let next = if is_attended { ask(engine, location, &sheet, environment)? } else { None };
        let Some(next) = next else {
            let file = location.file.as_deref().map(|file| format!(" {}", nearby(file))).unwrap_or_default();
            output::notice_line(dim(format!("Nothing was taken. To take it, run `owed plan{file}` at a terminal.")));
            return Ok(ExitCode::SUCCESS);
        };
        planned = next;
    }
}

/// `None` when the person leaves.
fn ask(
    engine: &Engine,
    location: &PlanLocation,
    sheet: &SheetView,
    environment: &Environment,
) -> Result<Option<Planned>, Failure> {
    output::notice(&replies(sheet));
    loop {
        let Some(words) = output::ask("> ").filter(|words| words != "no") else {
            return Ok(None);
        };
        let planned = match (words.as_str(), &location.file) {
            ("edit", Some(file)) => edit(file).and_then(|()| Ok(plan::show_plan(engine, location, environment)?)),
            _ => plan::reply_to_plan(engine, location, sheet, &words, Caller::of_process(), environment)
                .map_err(Failure::from),
        };
        match planned {
            Ok(planned) => return Ok(Some(planned)),
            Err(failure) => output::error(&failure.message, &failure.hint),
        }
    }
}

fn replies(sheet: &SheetView) -> Page {
    let is_ready = sheet.blockers.is_empty();
    let replies = [
        (is_ready, "take", "take the plan and start the run"),
        (is_ready, "keep", "take the plan, and start the run yourself later"),
        (sheet.file.is_some(), "edit", "change it in your editor"),
        (sheet.asks_fit, "fits [UNIT]", "say that one attempt is enough, where the draft does not"),
        (sheet.has_questions(), "answer N WORDS", "answer question N, with an option's letter or in words"),
        (!sheet.status.fit_settled, "accept UNIT WHY", "take a unit that may not fit, and say what is uncertain"),
        (true, "done when WORDS", "say when the whole goal is done; or `open` to judge it later, or `waive`"),
        (true, "discard", "drop this sheet"),
        (true, "Enter", "leave it for now"),
    ];
    let mut page = Page::new();
    page.line([]);
    for (_, words, effect) in replies.into_iter().filter(|&(applies, ..)| applies) {
        page.hang([id(format!("  {words:15} "))], plain(effect), usize::MAX);
    }
    page
}

fn edit(file: &Path) -> Result<(), Failure> {
    let editor = ["VISUAL", "EDITOR"].iter().find_map(|name| env::var(name).ok().filter(|editor| !editor.is_empty()));
    // The variable may hold arguments, as in `code --wait`.
    let line = format!("{} \"$1\"", editor.as_deref().unwrap_or(if cfg!(windows) { "notepad" } else { "vi" }));
    match Command::new("sh").args(["-c", &line, "sh"]).arg(file).status() {
        Ok(status) if status.success() => Ok(()),
        _ => Err(Failure::new("the editor failed", "set EDITOR, or edit the file and run `owed plan` again")),
    }
}

/// Shows what the taking settled, and says what happens `next`.
fn announce(taken: &Taken, next: &str, context: &Context) -> Outcome {
    context.print(&TakenView { trace: taken.plan.taking(&taken.id), ..taken.view() }, |page, taken| {
        page.line([]);
        draw_taken(page, taken);
        page.gap();
        page.paragraph(dim(format!("`owed plan --show {}` has every line.", taken.id)));
        page.paragraph(plain(next));
    })
}

fn draw_taken(page: &mut Page, taken: &TakenView<'_>) {
    taken.navigation.lines().for_each(|line| page.line([plain(line)]));
    page.gap();
    outline::draw(page, &taken.trace);
}

fn draw_template(page: &mut Page, drafted: &Drafted) {
    let file = nearby(&drafted.file);
    page.line([plain(format!("Wrote {file}. Fill in its blanks, then run ")), id(format!("owed plan {file}"))]);
    page.paragraph(dim("To have it drafted for you, use /owed-plan in your agent, or set a [model] in the settings."));
}

fn nearby(file: &Path) -> String {
    file.strip_prefix(here().unwrap_or_default()).unwrap_or(file).display().to_string()
}
