pub(super) mod background;

use std::process::ExitCode;

use owed_app::environment::Environment;
use owed_app::settings::Settings;
use owed_engine::Error;
use owed_review::{Preview, Report, ReviewProgress, Reviewer};
use serde::Serialize;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{self, Page, dim, plain, strong};
use crate::render::count;

#[derive(Debug, clap::Args)]
#[command(after_help = "It sends abridged dialogue to the model under [model] in the settings. \
                        The [review] table sets the daily budget.")]
pub(crate) struct Args {
    /// A conversation's id or an item's, or the start of either [default: those recently active]
    #[arg(value_name = "CONVERSATION")]
    conversation: Option<String>,
    /// Print what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct Previews {
    prompts: Vec<Preview>,
}

const NOTHING_NEW: &str = "Nothing new to review.";

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let reviewer = (!args.dry_run).then(reviewer).transpose()?;
    let engine = context.synced_engine(false)?;
    let named = args.conversation.as_deref().map(|name| engine.find_conversation(name)).transpose()?;

    let Some(reviewer) = reviewer else {
        let settings = Settings::load(&Environment::of_process()?.settings)?;
        let prompts = owed_review::preview_review(&engine, &settings.review, named.as_ref())?;
        return context.print(&Previews { prompts }, |page, Previews { prompts }| draw_previews(page, prompts));
    };
    let report = owed_review::review(&engine, &reviewer, named.as_ref(), &|step| tell(step, &reviewer))?;
    report.warning.as_deref().into_iter().for_each(output::warning);
    context.print(&report, draw)?;
    Ok(if report.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub(super) fn reviewer() -> Result<Reviewer, Error> {
    let environment = Environment::of_process()?;
    Settings::load(&environment.settings)?.reviewer(&environment)
}

/// What left the machine.
pub(super) fn sent(Report { model, conversations, bytes, tokens, failed, .. }: &Report) -> String {
    let (conversations, size) = (count(conversations.len() + failed, "conversation"), bytes.div_ceil(1024));
    format!("Sent {conversations} to {model}: {size} KB, about {tokens} tokens.")
}

fn over_budget(report: &Report) -> Option<String> {
    let left = count(report.over_budget, "conversation");
    let hint = "review again later, or raise `tokens_per_day` under [review]";
    (report.over_budget > 0).then(|| format!("The day's budget had no room for {left}; {hint}."))
}

/// A call can take a minute, so each gets a line.
fn tell(step: ReviewProgress<'_>, reviewer: &Reviewer) {
    output::notice_line(dim(match step {
        ReviewProgress::Waiting => "Waiting for another review to end…".to_owned(),
        ReviewProgress::Sending { conversation, tokens } => {
            let name = conversation.project().unwrap_or(conversation.id.as_str());
            format!("Asking {} about {name} (about {tokens} tokens)…", reviewer.name)
        }
    }));
}

fn draw(page: &mut Page, report: &Report) {
    for reviewed in &report.conversations {
        let notes = [(reviewed.missed, "newly found"), (reviewed.rejected, "rejected")];
        let notes =
            notes.into_iter().filter(|&(number, _)| number > 0).map(|(number, what)| format!(", {number} {what}"));
        let project = reviewed.project.as_ref().map(|project| strong(format!("{project} · ")));
        let verdicts = format!("  {}{}", count(reviewed.verdicts, "verdict"), notes.collect::<String>());
        page.line(project.into_iter().chain([dim(reviewed.conversation.as_str()), plain(verdicts)]));
    }
    if report.bytes > 0 {
        page.line([plain(sent(report))]);
    } else if report.over_budget == 0 {
        page.line([plain(NOTHING_NEW)]);
    }
    over_budget(report).into_iter().for_each(|line| page.line([plain(line)]));
}

fn draw_previews(page: &mut Page, prompts: &[Preview]) {
    for Preview { conversation, tokens, prompt } in prompts {
        page.gap();
        page.line([strong(conversation.as_str()), dim(format!(" · about {tokens} tokens"))]);
        prompt.lines().for_each(|line| page.line([plain(line)]));
    }
    if prompts.is_empty() {
        page.line([plain(NOTHING_NEW)]);
    }
}
