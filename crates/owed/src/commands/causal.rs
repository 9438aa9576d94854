use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use owed_engine::Error;
use owed_explain::causal::{self, Glued, Query, ReportView};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Page, dim, plain, strong};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Join theories by their shared names, and show the inputs and which theory defines each other variable
    Glue(Files),
    /// Answer a question about theories, or each line of a JSON Lines file
    Query(QueryArgs),
    /// Print the glued theories as an SVG picture, coloured by theory
    Draw {
        #[command(flatten)]
        files: Files,
        /// Print DOT, for Graphviz
        #[arg(long)]
        dot: bool,
    },
}

#[derive(Debug, clap::Args)]
struct Files {
    /// Theory files; `-` reads standard input
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
}

#[derive(Debug, clap::Args)]
struct QueryArgs {
    /// Theory files, or without --outcome JSON Lines of {"model", "query"}; `-` reads standard input
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// The variable to ask about
    #[arg(long, value_name = "NAME")]
    outcome: Option<String>,
    /// What was seen: NAME, NAME=false, or NAME=0.8 for an unsure reading
    #[arg(long, value_name = "NAME[=VALUE]", value_delimiter = ',', value_parser = reading, requires = "outcome")]
    given: Vec<(String, f64)>,
    /// What to suppose instead: NAME or NAME=false
    #[arg(long = "do", value_name = "NAME[=VALUE]", value_delimiter = ',', value_parser = setting, requires = "outcome")]
    interventions: Vec<(String, bool)>,
    /// Refuse a query that needs more nodes than this; a million take about 50 MB
    #[arg(long, value_name = "NODES", default_value_t = Query::BUDGET)]
    budget: usize,
}

pub(crate) fn run(args: Args, context: &Context) -> Outcome {
    match args.command {
        Command::Glue(files) => context.print(&Glued::of(&causal::glue(&files.paths)?), draw_glued),
        Command::Query(args) => query(args, context),
        Command::Draw { files, dot } => {
            let model = causal::glue(&files.paths)?;
            let (format, text) = if dot { ("dot", model.dot()) } else { ("svg", model.svg().map_err(Error::from)?) };
            if context.json { output::json(&json!({ format: text })) } else { output::verbatim(&text) }?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn query(args: QueryArgs, context: &Context) -> Outcome {
    let Some(outcome) = args.outcome else { return query_each(&args, context) };
    let query = Query::of(outcome).within(args.budget);
    let query = args.given.into_iter().fold(query, |query, (name, reading)| query.given(name, reading));
    let query = args.interventions.into_iter().fold(query, |query, (name, value)| query.had(name, value));
    context.print(&causal::ask(&causal::glue(&args.paths)?, &query)?, draw_report)
}

/// Every case gets one line, so that answers stay in step with their cases.
fn query_each(args: &QueryArgs, context: &Context) -> Outcome {
    let mut status = ExitCode::SUCCESS;
    for path in &args.paths {
        causal::ask_each(path, args.budget, |report| {
            match report {
                Ok(report) => context.print(&report, draw_report)?,
                Err(error) => {
                    status = ExitCode::FAILURE;
                    output::error(&error.to_string(), &error.hint());
                    context.print(&json!({ "error": error.to_string() }), |page, _| page.line([dim("no answer")]))?
                }
            };
            Ok::<(), Failure>(())
        })?;
    }
    Ok(status)
}

fn draw_report(page: &mut Page, report: &ReportView) {
    let note = match (report.answer.answer, report.without_abduction, report.abduction_changed) {
        ("impossible", ..) => "what was seen cannot happen in this model".to_owned(),
        (_, Some(without), Some(true)) => format!("{without} without reasoning back from what was seen"),
        (.., Some(_)) => "reasoning back changed nothing".to_owned(),
        (.., None) => "whether reasoning back changed it is over the budget".to_owned(),
    };
    page.line([strong(report.answer.to_string()), dim(format!(" · {note}"))]);
}

fn draw_glued(page: &mut Page, glued: &Glued<'_>) {
    let input =
        |(name, prior): (&&str, &Option<f64>)| prior.map_or(name.to_string(), |prior| format!("{name} = {prior}"));
    let mut owned: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    glued.owners.iter().for_each(|(name, owner)| owned.entry(owner).or_default().push(name.to_string()));
    let inputs = ("Inputs".to_owned(), glued.inputs.iter().map(input).collect::<Vec<_>>());
    let groups = owned.into_iter().map(|(owner, names)| (format!("Defined by {owner}"), names));
    for (heading, names) in [inputs].into_iter().chain(groups).filter(|(_, names)| !names.is_empty()) {
        page.line([strong(heading)]);
        page.hang([plain("  ")], plain(names.join(", ")), usize::MAX);
    }
}

fn reading(text: &str) -> Result<(String, f64), &'static str> {
    let (name, value) = text.split_once('=').unwrap_or((text, "true"));
    let reading = match value.trim() {
        "true" | "yes" => Some(1.0),
        "false" | "no" => Some(0.0),
        number => number.parse().ok().filter(|number| (0.0..=1.0).contains(number)),
    };
    Ok((name.trim().to_owned(), reading.ok_or("expected true, false, or a number from 0 to 1")?))
}

fn setting(text: &str) -> Result<(String, bool), &'static str> {
    match reading(text) {
        Ok((name, value @ (0.0 | 1.0))) => Ok((name, value == 1.0)),
        _ => Err("expected true or false"),
    }
}
