//! The screen: tabs, the list beside its details, and the keys that apply.

mod details;
mod list;

use owed_app::digest::Tone;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Clear, ListState, Padding, Paragraph};
use tui_input::Input;

use crate::Setting;
use crate::act::offered;
use crate::inbox::{Inbox, Mode, Tab};
use crate::keys::HELP;
use crate::text::{printable, wrapped};

const LIST_COLUMNS_MAX: u16 = 64;
const NOTICE_LINES_MAX: usize = 3;

/// How far each list is scrolled.
#[derive(Default)]
pub(crate) struct Places([ListState; Tab::ALL.len()]);

pub(crate) fn draw(frame: &mut Frame, inbox: &mut Inbox, places: &mut Places, setting: &Setting) {
    let (area, now) = (frame.area(), setting.engine.now());
    let notice = notice(inbox, area.width.into());
    let heights =
        [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(notice.len() as u16), Constraint::Length(1)];
    let [top, body, told, bottom] = Layout::vertical(heights).areas(area);
    let rules = Block::new().borders(Borders::TOP | Borders::BOTTOM).border_style(faint());
    let widths = [Constraint::Length((area.width * 2 / 5).min(LIST_COLUMNS_MAX)), Constraint::Fill(1)];
    let [left, right] = Layout::horizontal(widths).areas(rules.inner(body));
    let divider = Block::new().borders(Borders::LEFT).border_style(faint()).padding(Padding::left(1));
    frame.render_widget(tabs(inbox), top);
    frame.render_widget(rules, body);
    frame.render_widget(&divider, right);
    list::draw(frame, left, inbox, &mut places.0[inbox.tab as usize], now);
    details::draw(frame, divider.inner(right), inbox, now);
    frame.render_widget(Paragraph::new(notice), told);
    let draft = inbox.cards.selected().and_then(|card| inbox.drafts.get(&card.item.id));
    match inbox.mode {
        Mode::Reply { .. } => field(frame, bottom, "Reply: ", draft.unwrap_or(&Input::default())),
        Mode::Search => field(frame, bottom, "Search: ", &inbox.search),
        Mode::List => frame.render_widget(keys(inbox), bottom),
        Mode::Help => help(frame, body),
    }
    if !setting.has_colour {
        frame.buffer_mut().content.iter_mut().for_each(|cell| (cell.fg, cell.bg) = (Color::Reset, Color::Reset));
    }
}

fn faint() -> Style {
    Style::new().dim()
}

fn toned(tone: Tone) -> Style {
    match tone {
        Tone::Alarm => Style::new().red().bold(),
        Tone::Doubt => Style::new().yellow(),
        Tone::Good => Style::new().green(),
        Tone::Plain | Tone::Faint => faint(),
    }
}

fn tabs(inbox: &Inbox) -> Line<'static> {
    let count = inbox.unread + inbox.cards.shown.iter().filter(|card| !card.is_gone && card.item.awaits_you()).count();
    let tabs = Tab::ALL.map(|(tab, name)| {
        let text = if tab == Tab::Inbox { format!(" {name} {count} ") } else { format!(" {name} ") };
        if tab == inbox.tab { text.reversed().bold() } else { text.dim() }
    });
    let new = Some(inbox.cards.held_back())
        .filter(|&count| count > 0)
        .map(|count| format!("  {count} new: press .").yellow().bold());
    let words = Some(inbox.search.value())
        .filter(|words| !words.is_empty())
        .map(|words| format!("  / {}", printable(words)).cyan());
    tabs.into_iter().chain(new).chain(words).collect()
}

fn notice(inbox: &Inbox, width: usize) -> Vec<Line<'static>> {
    let (text, style) = match (&inbox.notice, &inbox.mode) {
        (Some(notice), _) => (notice.text.as_str(), toned(if notice.is_refusal { Tone::Doubt } else { Tone::Good })),
        (None, Mode::Reply { .. }) => ("Enter sends it to the agent. Esc keeps it for later.", faint()),
        (None, Mode::Search) => ("The list narrows as you type. The Search tab has the conversations.", faint()),
        (None, _) => (inbox.warnings.first().map_or("", String::as_str), toned(Tone::Doubt)),
    };
    wrapped(text, style, width, NOTICE_LINES_MAX)
}

fn keys(inbox: &Inbox) -> Line<'static> {
    let card = inbox.cards.selected().filter(|card| inbox.tab == Tab::Inbox && !card.is_gone);
    let own = card
        .map_or_else(|| vec![("j k".to_owned(), "move"), ("Tab".to_owned(), "next tab")], |card| offered(&card.item));
    let undo = (!inbox.changes.is_empty() && inbox.tab == Tab::Inbox).then_some(("u", "undo"));
    let always = undo
        .into_iter()
        .chain([("o", "agent"), ("?", "keys"), ("q", "quit")])
        .map(|(key, name)| (key.to_owned(), name));
    own.into_iter().chain(always).flat_map(|(key, name)| [key.cyan().bold(), format!(" {name}  ").dim()]).collect()
}

fn field(frame: &mut Frame, area: Rect, label: &'static str, input: &Input) {
    let [name, words] = Layout::horizontal([Constraint::Length(label.len() as u16), Constraint::Fill(1)]).areas(area);
    let scroll = input.visual_scroll(words.width.saturating_sub(1).into());
    frame.render_widget(Span::from(label).cyan().bold(), name);
    frame.render_widget(Paragraph::new(printable(&input.value().replace('\n', "↵"))).scroll((0, scroll as u16)), words);
    frame.set_cursor_position((words.x + input.visual_cursor().saturating_sub(scroll) as u16, words.y));
}

fn help(frame: &mut Frame, area: Rect) {
    let lines = HELP.map(|(keys, does)| Line::from_iter([format!("{keys:<9}").cyan().bold(), does.into()]));
    let area = area.centered(Constraint::Length(54), Constraint::Length(lines.len() as u16 + 2));
    frame.render_widget(Clear, area);
    frame.render_widget(
        Paragraph::new(lines.to_vec()).block(Block::bordered().title(" Keys ").padding(Padding::left(1))),
        area,
    );
}
