use std::path::PathBuf;
use std::process::ExitCode;

use owed_app::admin::{self, SkippedLine};
use owed_app::environment::Environment;
use owed_app::settings::Settings;
use owed_engine::sharing::{self, Exchanged};
use owed_engine::{Engine, Synced, holds_transcript};
use owed_review::ModelReport;
use serde::Serialize;

use crate::context::{self, Context};
use crate::failure::Outcome;
use crate::output::{self, Calls, Page, dim, plain};
use crate::render::{self, count};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Transcripts or folders of them; `-` reads standard input [default: the hosts' usual folders]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also list every line that a sync has had to skip
    #[arg(long)]
    skipped: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    synced: Synced,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<ModelReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    team: Option<Exchanged>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped_lines: Option<Vec<SkippedLine>>,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    let engine = context.engine()?;
    let is_usual = args.paths.is_empty();
    let inputs = if is_usual { context::usual_inputs(&engine)? } else { context::named_inputs(args.paths.clone()) };
    let synced = context::sync(&engine, inputs)?;
    context::look_at_repositories(&engine)?;
    synced.failures.iter().for_each(|failure| output::error(&failure.error, &failure.hint));
    let model = read_with_model(&engine)?;
    let team = sharing::exchange(&engine)?;
    team.iter().filter_map(|team| team.warning.as_deref()).for_each(output::warning);
    let found_none = if is_usual { engine.is_empty()? } else { warn_of_empty_folders(&args.paths) == args.paths.len() };
    if is_usual && found_none {
        render::no_transcripts()?;
    }
    let report =
        Report { synced, model, team, skipped_lines: args.skipped.then(|| admin::skipped_lines(&engine)).transpose()? };
    context.print(&report, |page, report| draw(page, report, found_none))?;
    Ok(if report.synced.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns how many there are.
fn warn_of_empty_folders(paths: &[PathBuf]) -> usize {
    let empty: Vec<_> = paths.iter().filter(|path| path.is_dir() && !holds_transcript(path)).collect();
    for folder in &empty {
        output::warning(&format!(
            "no transcript in {}; a pasted chat is read only if you name its file",
            folder.display()
        ));
    }
    empty.len()
}

fn read_with_model(engine: &Engine) -> Result<Option<ModelReport>, owed_engine::Error> {
    // With a named store a sync needs no home, and without one there are no settings.
    let Ok(environment) = Environment::of_process() else { return Ok(None) };
    let calls = Calls::default();
    let Settings { model, model_reader, .. } = Settings::load(&environment.settings)?;
    let report =
        owed_review::read_with_model(engine, model.as_ref(), &model_reader, &environment.data, &|| calls.count())?;
    drop(calls);
    report.iter().filter_map(|report| report.warning.as_deref()).for_each(output::warning);
    Ok(report)
}

fn draw(page: &mut Page, Report { synced, model, team, skipped_lines }: &Report, found_none: bool) {
    let moved = team.as_ref().filter(|team| team.pushed + team.pulled.records + team.pulled.forgotten > 0);
    if synced.turns > 0 {
        let (turns, conversations) =
            (count(synced.turns, "new turn"), count(synced.conversations.len(), "conversation"));
        page.line([plain(format!("Read {turns} in {conversations}."))]);
    } else if synced.failures.is_empty() && moved.is_none() && !found_none {
        page.line([plain("Nothing new.")]);
    }
    if let Some(model) = model.as_ref().filter(|model| model.turns > 0) {
        let more = if model.more { " `owed sync` again reads more." } else { "" };
        page.line([plain(format!("The model read {}.", count(model.turns, "turn"))), dim(more)]);
    }
    if let Some(Exchanged { pushed, pulled, .. }) = moved {
        page.line([plain(format!("Pushed {} and pulled {}.", count(*pushed, "record"), pulled.records))]);
        super::transfer::draw_forgotten(page, pulled);
    }
    match skipped_lines {
        Some(lines) if lines.is_empty() => page.line([plain("No line has been skipped.")]),
        Some(lines) => lines.iter().for_each(|line| page.line([plain(place(line))])),
        None if synced.skipped > 0 => {
            let lines = count(synced.skipped, "line");
            page.line([plain(format!("Skipped {lines}. ")), dim("`owed sync --skipped` says where and why.")]);
        }
        None => {}
    }
}

pub(crate) fn place(SkippedLine { path, line, reason }: &SkippedLine) -> String {
    format!("{path}:{line}: {reason}")
}
