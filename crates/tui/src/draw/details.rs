//! The right side.

use jiff::Timestamp;
use owed_app::digest::Tone;
use owed_app::items::{ItemView, TurnView};
use owed_app::words::{self, time};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};

use super::{faint, toned};
use crate::cards::Card;
use crate::inbox::{Inbox, Tab};
use crate::shelf::Entry;
use crate::text::{markdown, span, wrapped};

const PROMPT_LINES_MAX: usize = 6;

pub(super) fn draw(frame: &mut Frame, area: Rect, inbox: &mut Inbox, now: Timestamp) {
    let width = usize::from(area.width);
    let lines = match (inbox.tab, inbox.cards.selected(), inbox.shelf.selected()) {
        (Tab::Inbox, Some(card), _) => {
            let turns = inbox.context.iter().filter(|(id, _)| *id == card.item.id).flat_map(|(_, turns)| turns);
            summary(card, now, width)
                .into_iter()
                .chain(turns.flat_map(|turn| context(turn, &card.item, width)))
                .collect()
        }
        (Tab::Inbox, None, _) if inbox.search.value().is_empty() => vec!["All clear. Nothing waits on you.".into()],
        (Tab::Inbox, None, _) => vec!["No item has all those words.".into()],
        (_, _, Some(entry)) => facts(entry, width),
        (_, _, None) => vec![inbox.shelf.if_empty.into()],
    };
    inbox.scrolled = inbox.scrolled.clamp(0, lines.len().saturating_sub(1) as isize);
    let shown: Vec<Line> = lines.into_iter().skip(inbox.scrolled as usize).take(area.height.into()).collect();
    frame.render_widget(Paragraph::new(shown).wrap(Wrap { trim: false }), area);
}

/// All that it takes to decide the item.
fn summary(Card { item, is_gone }: &Card, now: Timestamp, width: usize) -> Vec<Line<'static>> {
    let whole = |text: &str, style| wrapped(text, style, width, usize::MAX);
    let mut lines = wrapped(&words::project_and_branch(&words::place(item), item.branch.as_deref()), faint(), width, 1);
    lines.extend(words::goal(item).into_iter().flat_map(|goal| wrapped(goal, faint(), width, 2)));
    lines.push(Line::default());
    lines.extend(whole(&words::words(item), Style::new().bold()));
    for (number, option) in (1..).zip(&item.options) {
        // The agent may have lettered its options, and the keys are digits.
        let key = if option.key == number.to_string() { String::new() } else { format!("{}: ", option.key) };
        lines.extend(whole(&format!("{number}. {key}{}", words::unmarked(&option.text)), Style::new()));
    }
    lines.extend(item.multi_select.then(|| Line::from("For several, press r and type 1,3").dim()));
    let gone = is_gone.then(|| "no longer current".to_owned());
    let alarms = gone.into_iter().chain(words::alarms(item)).chain(words::checks(item));
    lines.extend(alarms.flat_map(|alarm| whole(&alarm, toned(Tone::Doubt))));
    let age = item.at.map(|at| format!("{} ago", time::age(Some(at), now)));
    let due = item.due.map(|due| format!("due {}", time::local(due)));
    let notes =
        [Some(words::parties(item)), age, due, words::written_since(item).map(str::to_owned), Some(item.id.short())];
    lines.extend(whole(&notes.into_iter().flatten().collect::<Vec<_>>().join(" · "), faint()));
    if let Some(about) = &item.about {
        lines.extend([Line::default(), rule("About", width)].into_iter().chain(whole(about, Style::new())));
    }
    lines
}

fn context(turn: &TurnView, item: &ItemView, width: usize) -> Vec<Line<'static>> {
    let body = match () {
        () if turn.text.is_empty() => return Vec::new(),
        () if item.turn.as_ref() == Some(&turn.id) && !turn.origin.is_prompt() => markdown(&turn.text),
        () => wrapped(&turn.text, Style::new(), width, PROMPT_LINES_MAX),
    };
    [Line::default(), rule(&format!("#{} {}", turn.number, turn.author), width)].into_iter().chain(body).collect()
}

fn facts(entry: &Entry, width: usize) -> Vec<Line<'static>> {
    let mut lines = wrapped(&entry.goal, Style::new().bold(), width, 3);
    let mut previous = "";
    for (label, tone, text) in &entry.facts {
        lines.push(Line::default());
        if std::mem::replace(&mut previous, label) != *label && !label.is_empty() {
            lines.push(span(label, toned(*tone)).into());
        }
        lines.extend(wrapped(text, Style::new(), width, usize::MAX));
    }
    lines
}

fn rule(title: &str, width: usize) -> Line<'static> {
    let title = span(title, faint());
    let rest = "─".repeat(width.saturating_sub(title.width() + 4));
    Line::from_iter(["── ".dim(), title, format!(" {rest}").dim()])
}
