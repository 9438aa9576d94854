mod sitting;
mod status;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use owed_app::current::Whereabouts;
use owed_app::environment::{Caller, Environment};
use owed_app::settings::Settings;
use owed_app::vet::{self, Judgment, Vetting};
use serde_json::{Value, json};

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, dim};
use crate::slip::resembles;

const JUDGMENT_BYTES_MAX: u64 = 256 * 1024;

#[derive(Debug, clap::Args)]
#[command(disable_help_subcommand = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// What is about to be done. Without it, the open vetting carries on
    action: Vec<String>,
    /// Add the claims or readings in this JSON file; - is standard input
    #[arg(long, value_name = "FILE")]
    judgment: Option<PathBuf>,
    /// The conversation to look through, by the start of its id or of an item's [default: the latest in this folder]
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Do not ask the configured model
    #[arg(long)]
    no_model: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Succeed only if you closed this project's latest vetting by answering it
    Status(status::Args),
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    if let Some(Command::Status(args)) = &args.command {
        return status::run(args, context);
    }
    check_is_action(&args.action)?;
    let judgment = judgment(args)?;
    let engine = context.synced_engine(false)?;
    // A round that goes to a pipe or a file has not been shown to anyone.
    let is_seen = io::stdout().is_terminal() && !context.json;
    let caller = if is_seen { Caller::of_process() } else { Caller::Unknown };
    let mut place = Whereabouts::of_process();
    if let Some(name) = &args.conversation {
        place.conversation = Some(engine.find_conversation(name)?.id);
    }
    let mut vetting =
        vet::vetting_here(&engine, &place, judgment.action.as_deref(), caller)?.running_commands(&sitting::confirm);
    if let Some(action) = judgment.action.as_deref().filter(|_| !args.no_model && args.judgment.is_none())
        && let Err(error) = consult(&mut vetting, action)
    {
        output::warning(&format!("{}. Going on without the model", error.with_hint()));
    }
    vetting.judge(&judgment, "a judgment file")?;
    if caller == Caller::Person {
        let status = sitting::hold(&mut vetting)?;
        return vetting.goal_to_plan().map_or(Ok(status), |goal| super::plan::start(goal.to_owned(), context));
    }
    context.print(&vetting.view(), |page, _| sitting::draw(page, &vetting.page()))
}

/// A word that was meant as a command must not start a run, or rename the open one.
fn check_is_action(words: &[String]) -> Result<(), Failure> {
    let [first, rest @ ..] = words else { return Ok(()) };
    let hint = match first.to_lowercase().as_str() {
        word if resembles(word, "status") => "did you mean `owed vet status`? If not, put the whole action in quotes",
        _ if !rest.is_empty() => return Ok(()),
        "stop" | "done" | "cancel" | "end" | "close" | "abort" | "quit" => {
            "to end the open vetting, run `owed vet` at a terminal and reply `stop` or `done`"
        }
        "show" | "list" | "resume" | "continue" => "`owed vet` alone shows the vetting and carries it on",
        "help" => "did you mean `owed vet --help`?",
        _ => return Ok(()),
    };
    Err(Failure::new(format!("`{first}` is neither a command of `owed vet` nor an action to vet"), hint))
}

fn consult(vetting: &mut Vetting<'_>, action: &str) -> owed_engine::Result<()> {
    let environment = Environment::of_process()?;
    let Some(model) = vetting.model_for(action, &Settings::load(&environment.settings)?, &environment)? else {
        return Ok(());
    };
    output::notice_line(dim("Asking your model…"));
    for problem in vetting.consult(&model, action)? {
        output::warning(&format!("left out a claim of the model's: {problem}"));
    }
    Ok(())
}

fn judgment(args: &Args) -> Result<Judgment, Failure> {
    let mut given = args.judgment.as_deref().map_or(Ok(json!({})), read)?;
    if let (Some(fields), false) = (given.as_object_mut(), args.action.is_empty()) {
        fields.insert("action".to_owned(), args.action.join(" ").into());
    }
    Ok(vet::judgment(given)?)
}

fn read(path: &Path) -> Result<Value, Failure> {
    let hint = "it is one JSON object; see docs/vet.md";
    let unreadable =
        |cause: String| Failure::new(format!("cannot read the judgment {}: {cause}", path.display()), hint);
    let text = owed_files::read_argument(path, JUDGMENT_BYTES_MAX).map_err(|error| unreadable(error.to_string()))?;
    serde_json::from_str(&text).map_err(|error| unreadable(error.to_string()))
}
