//! The left side.

use jiff::Timestamp;
use owed_app::digest::Tone;
use owed_app::words::{self, time};
use owed_ledger::{Side, clip};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{List, ListItem, ListState};

use super::{faint, toned};
use crate::cards::Card;
use crate::inbox::{Inbox, Tab};
use crate::shelf::Entry;
use crate::text::{span, wrapped};

const WORDS_LINES_MAX: usize = 2;
/// The columns that the cursor's mark takes.
const MARGIN: usize = 2;

pub(super) fn draw(frame: &mut Frame, area: Rect, inbox: &Inbox, state: &mut ListState, now: Timestamp) {
    let width = usize::from(area.width).saturating_sub(MARGIN);
    let (rows, cursor): (Vec<ListItem>, _) = match inbox.tab {
        Tab::Inbox => {
            let (cards, cursor) = (&inbox.cards.shown, inbox.cards.cursor);
            let row = |(at, card)| {
                let mut lines = heading(card, cards[..at].last(), now, width);
                lines.extend(marked(words_of(card, width), at == cursor));
                ListItem::new(lines)
            };
            (cards.iter().enumerate().map(row).collect(), cursor)
        }
        _ => {
            let row = |(at, entry)| ListItem::new(marked(entry_lines(entry, width), at == inbox.shelf.cursor));
            (inbox.shelf.entries.iter().enumerate().map(row).collect(), inbox.shelf.cursor)
        }
    };
    state.select(Some(cursor));
    frame.render_stateful_widget(List::new(rows).scroll_padding(1), area, state);
}

/// What comes before a card that begins a section or a conversation.
fn heading(card: &Card, previous: Option<&Card>, now: Timestamp, width: usize) -> Vec<Line<'static>> {
    let (item, mut lines) = (&card.item, Vec::new());
    let begins_owed = item.waits_on == Side::Agent && previous.is_none_or(|it| it.item.waits_on != Side::Agent);
    if begins_owed {
        lines.push(Line::from(format!("{:─<width$}", "── Owed to you ")).dim());
    }
    if begins_owed || previous.is_none_or(|it| it.item.conversation != item.conversation) {
        let age = format!(" {}", time::age(item.at, now));
        let mut place =
            wrapped(&words::place(item), Style::new().bold(), (width + MARGIN).saturating_sub(age.len()), 1).remove(0);
        place.push_span(age.not_bold().dim());
        let room = (width + MARGIN).saturating_sub(place.width() + 2);
        place.extend(
            words::goal(item)
                .into_iter()
                .flat_map(|goal| [" ".into(), span(&clip(goal, room.max(1)), faint().not_bold())]),
        );
        lines.push(place);
    }
    lines
}

fn words_of(Card { item, is_gone }: &Card, width: usize) -> Vec<Line<'static>> {
    let is_grave = item.stuck || item.irreversible.is_some() || item.finding.is_some() || item.went_ahead;
    let (flag, style) = match () {
        () if *is_gone => ("", faint().crossed_out()),
        () if is_grave => ("! ", toned(Tone::Doubt)),
        () => ("", Style::new()),
    };
    wrapped(&format!("{flag}{}", words::words(item)), style, width, WORDS_LINES_MAX)
}

fn entry_lines(entry: &Entry, width: usize) -> Vec<Line<'static>> {
    let (state, tone) = &entry.state;
    let mut lines = wrapped(&entry.place, Style::new().bold(), width, 1);
    lines.push(Line::from_iter([
        span(state, toned(*tone)),
        " ".into(),
        span(&clip(&entry.goal, width.saturating_sub(state.len() + 1).max(1)), Style::new()),
    ]));
    lines
}

/// The bar shows the cursor without colour too.
fn marked(mut lines: Vec<Line<'static>>, is_selected: bool) -> Vec<Line<'static>> {
    for line in &mut lines {
        line.spans.insert(0, if is_selected { "▌ ".cyan() } else { "  ".into() });
    }
    lines
}
