use jiff::Timestamp;
use owed_app::digest::{self, ConversationDigest, Digest, Line, Tone};
use owed_app::items::Filter;
use owed_app::when::When;

use super::filter::Project;
use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{self, Page, Span, bad, dim, good, id, plain, strong, warn};
use crate::render::{self, count, time};

/// About one screen. Past so many lines a conversation gets only its heading and any alarm.
const LINES_MAX: usize = 40;
const HEADINGS_MAX: usize = 20;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// From when: 3d, yesterday, 2026-10-01 [default: 24h]
    #[arg(long, value_name = "WHEN")]
    since: Option<When>,
    /// Every conversation, claim, commit and aside
    #[arg(long, short)]
    full: bool,
    /// Print Markdown, as for a stand-up
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    #[command(flatten)]
    project: Project,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let engine = context.synced_engine(args.project.no_sync)?;
    if engine.is_empty()? {
        render::no_transcripts()?;
    }
    let since = args.since.map(|since| since.before(engine.now())).transpose()?;
    let digest = digest::digest(&engine, &context.agents()?, &Filter { since, ..args.project.filter() })?;
    if args.markdown {
        output::verbatim(&render::markdown::digest(&digest, args.full))?;
        return Ok(std::process::ExitCode::SUCCESS);
    }
    context.print(&digest, |page, digest| draw(page, digest, args.full, engine.now()))
}

fn draw(page: &mut Page, Digest { since, conversations }: &Digest, is_full: bool, now: Timestamp) {
    if conversations.is_empty() {
        page.paragraph(plain(format!(
            "No conversation since {}. `--since 7d` looks further back.",
            time::local(*since)
        )));
        return;
    }
    page.line([strong(format!("{} since {}", count(conversations.len(), "conversation"), time::local(*since)))]);
    let (mut room, mut is_cut) = (LINES_MAX.saturating_sub(conversations.len().min(HEADINGS_MAX)), false);
    let shown = if is_full { conversations.len() } else { HEADINGS_MAX };
    for conversation in conversations.iter().take(shown) {
        let mut lines = conversation.lines(is_full);
        if !is_full && lines.len() >= room {
            is_cut |= lines.iter().any(|line| line.tone != Tone::Alarm);
            lines.retain(|line| line.tone == Tone::Alarm);
        }
        if !lines.is_empty() {
            room = room.saturating_sub(lines.len() + 1);
            page.gap();
        }
        heading(page, conversation, now);
        lines.iter().for_each(|line| row(page, line, is_full));
        if !lines.is_empty() {
            page.gap();
        }
    }
    if is_cut || conversations.len() > shown {
        page.gap();
        page.paragraph(dim(
            "That is what fits a screen; `--full` shows everything, and `--project WORDS` one project.",
        ));
    }
}

fn heading(page: &mut Page, conversation: &ConversationDigest, now: Timestamp) {
    let facts = format!(
        " · {} · {} {} · ",
        conversation.agent,
        conversation.state.name(),
        time::age(conversation.last_at, now)
    );
    page.hang([strong(conversation.place()), dim(facts)], plain(&conversation.goal), 1);
}

fn row(page: &mut Page, line: &Line, is_full: bool) {
    let style: fn(String) -> Span<'static> = match line.tone {
        Tone::Alarm => bad,
        Tone::Doubt => warn,
        Tone::Good => good,
        Tone::Plain | Tone::Faint => dim,
    };
    let lead = [style(format!("  {:<13}", line.label))]
        .into_iter()
        .chain(line.item.map(|item| id(format!("{}  ", item.short()))));
    let lines_max = if is_full {
        4
    } else if line.turn_number.is_some() {
        2
    } else {
        1
    };
    page.hang(lead, if line.tone == Tone::Faint { dim(&line.text) } else { plain(&line.text) }, lines_max);
}
