//! A conversation's words, made safe and fit for a terminal.

use owed_ledger::{is_unprintable, one_line};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

/// Line ends stay, a tab becomes spaces, and any other control character gets a visible stand-in.
pub(crate) fn printable(text: &str) -> String {
    text.replace('\r', "").replace('\t', "    ").replace(|c| c != '\n' && is_unprintable(c), "\u{fffd}")
}

pub(crate) fn span(text: &str, style: Style) -> Span<'static> {
    Span::styled(printable(&one_line(text)), style)
}

/// One paragraph in at most `lines_max` lines of `width` columns.
pub(crate) fn wrapped(text: &str, style: Style, width: usize, lines_max: usize) -> Vec<Line<'static>> {
    let text = printable(&one_line(text));
    // One column is kept for the ellipsis.
    let lines = textwrap::wrap(&text, width.saturating_sub(1).max(1));
    let is_cut = |index: usize| index + 1 == lines_max && lines.len() > lines_max;
    let line = |(index, line)| Line::styled(if is_cut(index) { format!("{line}…") } else { format!("{line}") }, style);
    lines.iter().enumerate().take(lines_max).map(line).collect()
}

pub(crate) fn markdown(text: &str) -> Vec<Line<'static>> {
    let text = printable(text);
    // An entity may stand for a control character.
    let own = |span: Span<'_>| Span::styled(printable(&span.content), span.style);
    let lines = tui_markdown::from_str(&text).lines.into_iter();
    lines.map(|line| Line::from_iter(line.spans.into_iter().map(own)).style(line.style)).collect()
}
