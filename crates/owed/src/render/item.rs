//! How an item reads on a terminal.

use jiff::Timestamp;
use owed_app::{ItemView, StateView};
use owed_ledger::{Basis, ItemKind, Outcome, Side, Turn};

use super::time;
use crate::output::{Page, Span, dim, good, id, plain, warn};

const TEXT_LINES_MAX: usize = 3;
const OPTIONS_MAX: usize = 5;
/// Where the words of a listed item begin: after its id and its age.
const MARGIN: &str = "                ";

pub(crate) const WENT_AHEAD: &str = "went ahead without an answer";

/// The everyday word for a kind of item.
pub(crate) fn kind(kind: ItemKind) -> &'static str {
    match kind {
        ItemKind::AskAction | ItemKind::Clarify => "question",
        ItemKind::Offer => "choice",
        ItemKind::Propose => "proposal",
        ItemKind::Delegate => "request",
        ItemKind::ReportProblem => "problem",
        ItemKind::Verify => "check",
        other => other.name(),
    }
}

pub(crate) fn state(item: &ItemView) -> Span<'static> {
    match (item.state, item.outcome, item.snoozed_until) {
        (StateView::Closed, Some(outcome), _) => {
            let chosen =
                if item.chosen.is_empty() { String::new() } else { format!(" (option {})", item.chosen.join(", ")) };
            let inferred = if item.link == Some(Basis::Inferred) { ", inferred" } else { "" };
            let text = format!("{}{chosen}{inferred}", outcome.name());
            if outcome == Outcome::Lapsed { warn(text) } else { good(text) }
        }
        (StateView::Superseded, ..) => dim("superseded"),
        (_, _, Some(until)) => dim(format!("snoozed until {}", time::local(until))),
        _ if item.listed => warn("open"),
        _ => dim("open, not listed"),
    }
}

/// An item on the list: id, age, words, options, and anything that sets it apart.
pub(crate) fn row(page: &mut Page, item: &ItemView, now: Timestamp, with_state: bool) {
    let lead = [plain("  "), id(item.id.short()), dim(format!(" {:>5}  ", time::age(item.at, now)))];
    page.hang(lead, plain(words(item)), TEXT_LINES_MAX);
    for option in item.options.iter().take(OPTIONS_MAX) {
        page.hang([plain(MARGIN), dim(format!("{}. ", option.key))], plain(unmarked(&option.text)), 1);
    }
    if let Some(more @ 1..) = item.options.len().checked_sub(OPTIONS_MAX) {
        page.line([plain(MARGIN), dim(format!("and {more} more"))]);
    }
    let notes = [
        with_state.then(|| state(item)),
        (with_state || !item.kind.is_ask()).then(|| dim(parties(item))),
        item.due.map(|due| dim(format!("due {}", time::local(due)))),
        item.went_ahead.then(|| warn(WENT_AHEAD)),
        (item.escalated && item.listed).then(|| warn("left undone after a reminder")),
        next_move(item).map(|name| plain(format!("next move: {name}"))),
    ];
    let notes: Vec<Span<'_>> = notes.into_iter().flatten().flat_map(|note| [dim(" · "), note]).skip(1).collect();
    if !notes.is_empty() {
        page.line([plain(MARGIN)].into_iter().chain(notes));
    }
}

/// The item's text, less the options that it repeats.
pub(crate) fn words(item: &ItemView) -> String {
    let start = item.options.first().and_then(|first| {
        let opening: String = first.text.chars().take(20).collect();
        item.text.rfind(&opening).and_then(|start| item.text[..start].rfind('\n'))
    });
    unmarked(start.map_or(&item.text, |start| &item.text[..start]))
}

/// Markdown's bold markers are noise on a terminal.
pub(crate) fn unmarked(text: &str) -> String {
    text.replace("**", "")
}

/// Who must act, where that is not plain from the heading: the work is between agents, or was handed on.
fn next_move(item: &ItemView) -> Option<&str> {
    let between_agents = item.waits_on == Side::Agent && item.kind == ItemKind::Delegate && item.author != Turn::PERSON;
    item.next_move.as_deref().filter(|&name| !item.escalated && (between_agents || name != item.holder))
}

/// "promise by claude", "request to reviewer".
fn parties(item: &ItemView) -> String {
    let word = kind(item.kind);
    match item.waits_on {
        _ if item.kind == ItemKind::Pause => "reminders are off until then".to_owned(),
        _ if item.kind.is_gate() => word.to_owned(),
        _ if item.kind == ItemKind::Agreement => format!("agreed with {}", item.holder),
        _ if item.kind.is_undertaking() => format!("{word} by {}", item.holder),
        Side::Agent if item.author == Turn::PERSON => format!("your {word} to {}", item.holder),
        Side::Agent => format!("{word} from {} to {}", item.author, item.holder),
        Side::Person => format!("{word} from {}", item.author),
    }
}
