//! How an item reads on a terminal.

use jiff::Timestamp;
use owed_app::items::ItemView;
pub(crate) use owed_app::words::{WENT_AHEAD, kind, unmarked, words};
use owed_app::words::{next_move, parties};
use owed_ledger::{ItemKind, Outcome};

use super::time;
use crate::output::{Page, Span, dim, good, id, plain, warn};

const TEXT_LINES_MAX: usize = 3;
const ABOUT_LINES_MAX: usize = 3;
const OPTIONS_MAX: usize = 5;
/// Where the words of a listed item begin: after its id and its age.
const MARGIN: &str = "                ";

pub(crate) fn state(item: &ItemView) -> Span<'static> {
    let text = owed_app::words::state(item);
    match item.outcome {
        Some(Outcome::Lapsed) => warn(text),
        Some(_) => good(text),
        None if item.listed => warn(text),
        None => dim(text),
    }
}

/// An item on the list: id, age, words, options, and anything that sets it apart.
pub(crate) fn row(page: &mut Page, item: &ItemView, now: Timestamp, with_state: bool) {
    let lead = [plain("  "), id(item.id.short()), dim(format!(" {:>5}  ", time::age(item.at, now)))];
    page.hang(lead, plain(words(item)), TEXT_LINES_MAX);
    options(page, item, MARGIN);
    item.about
        .iter()
        .filter(|_| !item.is_closed())
        .for_each(|about| page.hang([plain(MARGIN), dim("│ ")], dim(about), ABOUT_LINES_MAX));
    let notes = [
        with_state.then(|| state(item)),
        (with_state || !item.kind.is_ask() || item.kind == ItemKind::Propose).then(|| dim(parties(item))),
        item.due.map(time::local).map(|due| match item.overdue {
            true => warn(format!("overdue since {due}")),
            false => dim(format!("due {due}")),
        }),
        (item.stuck && item.listed).then(|| plain(format!("owed open {}", item.id.short()))),
        owed_app::words::written_since(item).map(dim),
        next_move(item).map(|name| plain(format!("next move: {name}"))),
    ];
    let notes: Vec<Span<'_>> = notes
        .into_iter()
        .flatten()
        .chain(owed_app::words::alarms(item).map(warn))
        .flat_map(|note| [dim(" · "), note])
        .skip(1)
        .collect();
    if !notes.is_empty() {
        page.line([plain(MARGIN)].into_iter().chain(notes));
    }
    owed_app::words::checks(item).into_iter().for_each(|check| page.hang([plain(MARGIN)], dim(check), 2));
}

pub(crate) fn options(page: &mut Page, item: &ItemView, margin: &'static str) {
    for option in item.options.iter().take(OPTIONS_MAX) {
        page.hang([plain(margin), dim(format!("{}. ", option.key))], plain(unmarked(&option.text)), 1);
    }
    if let Some(more @ 1..) = item.options.len().checked_sub(OPTIONS_MAX) {
        page.line([plain(margin), dim(format!("and {more} more"))]);
    }
}
