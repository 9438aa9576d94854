//! Styled, wrapped text for a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use owed_ledger::{is_unprintable, one_line};
use textwrap::core::display_width;

const WIDTH_MIN: usize = 40;
/// Longer lines are hard to read, however wide the terminal.
const WIDTH_MAX: usize = 100;

#[derive(Debug)]
pub(crate) struct Page {
    text: String,
    width: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct Span<'a> {
    style: Style,
    text: Cow<'a, str>,
}

macro_rules! styles {
    ($($name:ident: $style:expr;)*) => {$(
        pub(crate) fn $name<'a>(text: impl Into<Cow<'a, str>>) -> Span<'a> {
            Span { style: $style, text: text.into() }
        }
    )*};
}

styles! {
    plain: Style::new();
    strong: Style::new().bold();
    dim: Style::new().dimmed();
    id: AnsiColor::Cyan.on_default();
    good: AnsiColor::Green.on_default();
    warn: AnsiColor::Yellow.on_default();
    bad: AnsiColor::Red.on_default().bold();
}

impl Page {
    pub(crate) fn new() -> Self {
        let columns = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let width = columns.or_else(|| terminal_size::terminal_size().map(|(width, _)| usize::from(width.0)));
        Self { text: String::new(), width: width.unwrap_or(WIDTH_MAX).clamp(WIDTH_MIN, WIDTH_MAX) }
    }

    /// One line, never wrapped, so that a command in it can be copied.
    pub(crate) fn line<'a>(&mut self, spans: impl IntoIterator<Item = Span<'a>>) {
        for Span { style, text } in spans {
            let _ = write!(self.text, "{style}{}{style:#}", printable(&text));
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    /// An empty line, unless the page is at its start or already has one here.
    pub(crate) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// `body` as one paragraph, wrapped to hang beside `lead`, and cut after `lines_max` lines.
    pub(crate) fn hang<'a>(&mut self, lead: impl IntoIterator<Item = Span<'a>>, body: Span<'_>, lines_max: usize) {
        let mut lead: Vec<Span<'_>> = lead.into_iter().collect();
        let indent: usize = lead.iter().map(|span| display_width(&printable(&span.text))).sum();
        let words = one_line(&printable(&body.text));
        // One column is kept for the ellipsis.
        let width = self.width.saturating_sub(indent + 1).max(WIDTH_MIN / 2);
        let lines =
            textwrap::wrap(&words, textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation));
        for (index, line) in lines.iter().enumerate().take(lines_max) {
            let is_cut = index + 1 == lines_max && lines.len() > lines_max;
            let text = if is_cut { format!("{line}…") } else { line.to_string() };
            self.line(lead.into_iter().chain([Span { style: body.style, text: text.into() }]));
            lead = vec![plain(" ".repeat(indent))];
        }
    }

    /// A paragraph of any length, wrapped at the margin.
    pub(crate) fn paragraph(&mut self, body: Span<'_>) {
        self.hang([], body, usize::MAX);
    }

    pub(super) fn as_str(&self) -> &str {
        &self.text
    }
}

/// White space becomes a space, and any other control character a visible stand-in.
fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let stand_in = |character: char| if character.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER };
    text.chars().map(|character| if is_unprintable(character) { stand_in(character) } else { character }).collect()
}
