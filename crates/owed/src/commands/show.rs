use owed_app::inbox::{self, Detail, Part};
use owed_app::items::{EvidenceView, ItemView, TurnView};
use owed_app::words;
use owed_explain::Facts;
use serde::Serialize;

use crate::context::Context;
use crate::failure::Outcome;
use crate::output::{Page, dim, good, id, plain, strong, warn};
use crate::render::{facts, item, time};

/// How much of a turn is shown around the item's own words, and of the turns beside it.
const LINES_AROUND: usize = 6;
const LINES_BESIDE: usize = 3;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The item's id, or its first characters
    pub(super) id: String,
    /// Do not look for new turns first
    #[arg(long)]
    pub(super) no_sync: bool,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    detail: Detail,
    facts: Facts,
}

pub(crate) fn run(args: &Args, context: &Context) -> Outcome {
    let engine = context.synced_engine(args.no_sync)?;
    let detail = inbox::show(&engine, &args.id).map_err(|error| context.lookup_failure("show", error))?;
    let facts = owed_explain::facts(&engine, &detail.item.id.to_string())?;
    context.print(&Shown { detail, facts }, |page, Shown { detail: Detail { item, evidence, turns, parts }, facts }| {
        summary(page, item, facts);
        progress(page, item, parts);
        if !turns.is_empty() {
            page.gap();
            page.line([strong("Context")]);
            turns.iter().for_each(|turn| excerpt(page, turn, item));
        }
        page.gap();
        page.line([strong("Evidence")]);
        evidence.iter().for_each(|evidence| explain(page, evidence));
        if evidence.is_empty() {
            page.line([plain("  Nothing said since bears on it.")]);
        }
    })
}

fn summary(page: &mut Page, item: &ItemView, facts: &Facts) {
    let went_ahead = item.went_ahead.then(|| [dim(" · "), warn(item::WENT_AHEAD)]);
    let heading = [id(item.id.short()), plain(format!("  {}", item::kind(item.kind))), dim(" · "), item::state(item)];
    page.line(heading.into_iter().chain(went_ahead.into_iter().flatten()));
    page.gap();
    page.hang([plain("  ")], strong(item::words(item)), usize::MAX);
    for option in &item.options {
        page.hang([dim(format!("  {}. ", option.key))], plain(item::unmarked(&option.text)), usize::MAX);
    }
    item.about.iter().for_each(|about| page.hang([dim("  │ ")], plain(about), usize::MAX));
    page.gap();
    facts::draw(page, facts);
    for (label, value) in
        [("Goal", &item.goal), ("Branch", &item.branch), ("Folder", &item.folder), ("Resume", &item.resume)]
    {
        value.iter().for_each(|value| page.line([facts::label(label), plain(value)]));
    }
}

/// What is done of the work and what is not, where it has parts or a check.
fn progress(page: &mut Page, item: &ItemView, parts: &[Part]) {
    if parts.is_empty() && words::checks(item).is_empty() {
        return;
    }
    page.gap();
    page.line([strong("Progress")]);
    for (depth, item) in std::iter::once((0, item)).chain(parts.iter().map(|part| (part.depth, &part.item))) {
        let (indent, mark) = ("    ".repeat(depth), words::progress_mark(item));
        let mark =
            if item.is_closed() { good(format!("  {indent}{mark} ")) } else { warn(format!("  {indent}{mark} ")) };
        let lead = [mark, id(item.id.short()), dim(format!("  {} · {}  ", item.holder, words::state(item)))];
        page.hang(lead, plain(item::words(item)), 2);
        words::checks(item)
            .into_iter()
            .for_each(|check| page.hang([plain(format!("      {indent}"))], dim(check), usize::MAX));
    }
}

fn excerpt(page: &mut Page, turn: &TurnView, item: &ItemView) {
    page.line([dim(format!("  #{} ", turn.number)), plain(&turn.author)]);
    let lines: Vec<&str> = turn.text.lines().filter(|line| !line.trim().is_empty()).collect();
    let opens_it = item.turn.as_ref() == Some(&turn.id);
    let opening: String = item.text.lines().next().unwrap_or_default().chars().take(30).collect();
    let own = lines.iter().position(|line| opens_it && line.contains(&opening));
    let (start, end) = match own {
        Some(own) => (own.saturating_sub(LINES_AROUND), own + LINES_AROUND),
        None => (0, LINES_BESIDE),
    };
    let bar = || [dim("  │ ")];
    if start > 0 {
        page.hang(bar(), dim("…"), 1);
    }
    for (index, line) in lines.iter().enumerate().take(end).skip(start) {
        let line = item::unmarked(line);
        page.hang(bar(), if own == Some(index) { plain(line) } else { dim(line) }, LINES_AROUND);
    }
    if end < lines.len() {
        page.hang(bar(), dim("…"), 1);
    }
    if lines.is_empty() {
        page.hang(bar(), dim("(no words: a tool call, a dialog or a command)"), 1);
    }
}

fn explain(page: &mut Page, evidence: &EvidenceView) {
    let effect = words::effect(evidence);
    let place = evidence.number.map(|number| format!("#{number}")).or_else(|| evidence.at.map(time::local));
    page.line([
        dim(format!("  {} ", place.unwrap_or_default())),
        plain(format!("{} {effect}", words::author(evidence))),
    ]);
    if !evidence.text.is_empty() {
        page.hang([dim("  │ ")], plain(item::unmarked(&evidence.text)), LINES_BESIDE);
    }
    page.hang([plain("    ")], dim(words::basis(evidence)), usize::MAX);
}
