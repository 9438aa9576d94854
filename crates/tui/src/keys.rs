//! What each key does. They are the page's keys.

use std::time::{Duration, Instant};

use owed_app::settle;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use crate::Setting;
use crate::act::{Action, why_not};
use crate::inbox::{Inbox, Mode, Tab};

const LETTERS: &str = "qojkgG b?/ynesdru.123456789";
const PAUSE: Duration = Duration::from_millis(700);
const SCROLL_LINES: isize = 10;

pub(crate) const HELP: [(&str, &str); 13] = [
    ("j k", "Next, previous; g and G go to the ends"),
    ("y n", "Yes, no. It is sent at once, if it can be"),
    ("1 to 9", "Choose an option"),
    ("r", "Reply in words"),
    ("e", "Done"),
    ("s d", "Snooze for a day, dismiss"),
    ("u", "Undo"),
    ("o", "Go to the agent"),
    ("space b", "Scroll the context down, up"),
    ("/", "Search; Esc clears it"),
    (".", "Show what is new"),
    ("Tab", "Agents, the digest, conversations found"),
    ("q", "Quit"),
];

/// What only the session can do.
pub(crate) enum Request {
    Quit,
    Suspend,
    /// Go to the agent of this item or conversation.
    Open(String),
}

impl Inbox {
    pub(crate) fn take(&mut self, event: &Event, setting: &Setting, now: Instant) -> Option<Request> {
        let key = event.as_key_press_event();
        self.is_in_use |= key.is_some();
        match (key.map(|key| (key.modifiers, key.code)), &self.mode) {
            (Some((KeyModifiers::CONTROL, KeyCode::Char('c'))), _) => return Some(Request::Quit),
            (Some((KeyModifiers::CONTROL, KeyCode::Char('z'))), _) => return Some(Request::Suspend),
            (_, Mode::Reply { version }) => self.type_reply(event, version.clone(), setting, now),
            (_, Mode::Search) => self.type_search(event, setting, now),
            (Some(_), Mode::Help) => self.mode = Mode::List,
            // Pasted words are no keys, and nor is a letter with Ctrl or Alt.
            (Some((modifiers, _)), Mode::List) if (modifiers - KeyModifiers::SHIFT).is_empty() => {
                return self.press(key?, setting, now);
            }
            _ => {}
        }
        None
    }

    fn press(&mut self, key: KeyEvent, setting: &Setting, now: Instant) -> Option<Request> {
        self.notice = None;
        if self.is_stray(key, now) {
            self.refuse("That looks like typing, so it did nothing. Press r first to reply, or ? for the keys.");
            return None;
        }
        match key.code {
            KeyCode::Char('q') => return Some(Request::Quit),
            KeyCode::Char('o') if self.tab == Tab::Inbox => {
                return Some(Request::Open(self.cards.selected()?.item.id.to_string()));
            }
            KeyCode::Char('o') => return Some(Request::Open(self.shelf.selected()?.conversation.to_string())),
            KeyCode::Char('j') | KeyCode::Down => self.move_by(1),
            KeyCode::Char('k') | KeyCode::Up => self.move_by(-1),
            KeyCode::Char('g') | KeyCode::Home => self.move_by(isize::MIN),
            KeyCode::Char('G') | KeyCode::End => self.move_by(isize::MAX),
            KeyCode::Char(' ') | KeyCode::PageDown => self.scrolled += SCROLL_LINES,
            KeyCode::Char('b') | KeyCode::PageUp => self.scrolled -= SCROLL_LINES,
            KeyCode::Tab | KeyCode::Right => self.turn_to(self.tab.turned(1), setting, now),
            KeyCode::BackTab | KeyCode::Left => self.turn_to(self.tab.turned(Tab::ALL.len() - 1), setting, now),
            KeyCode::Char('?') => self.mode = Mode::Help,
            KeyCode::Char('/') => self.mode = Mode::Search,
            KeyCode::Esc => self.end_search(setting, now),
            KeyCode::Char(letter) if self.tab == Tab::Inbox => self.press_on_item(letter, setting, now),
            _ => {}
        }
        None
    }

    /// Words typed outside a field must not act letter by letter. They begin with a letter that is no key, or with the
    /// second letter of "yes", "no" or "done", and they end with a pause.
    fn is_stray(&mut self, key: KeyEvent, now: Instant) -> bool {
        let KeyCode::Char(letter) = key.code else { return false };
        let goes_on = self.strayed_at.is_some_and(|at| now.saturating_duration_since(at) < PAUSE);
        let is_hasty = matches!(letter, 'o' | 'e') && self.cards.was_just_changed(now) && !self.changes.is_empty();
        let is_stray = !matches!(letter, 'j' | 'k') && (goes_on || is_hasty || !LETTERS.contains(letter));
        self.strayed_at = is_stray.then_some(now).or(self.strayed_at);
        is_stray
    }

    fn press_on_item(&mut self, letter: char, setting: &Setting, now: Instant) {
        let action = match letter {
            'y' => Action::Yes,
            'n' => Action::No,
            '1'..='9' => Action::Choose(letter as usize - '1' as usize),
            'e' => Action::Done,
            's' => Action::Snooze,
            'd' => Action::Dismiss,
            'r' => return self.begin_reply(setting),
            '.' => return self.cards.show_all(None),
            'u' => {
                let undone = self.undo(setting, now);
                return self.report(undone);
            }
            _ => return,
        };
        self.act(&action, setting, now);
    }

    fn begin_reply(&mut self, Setting { engine, agents, .. }: &Setting) {
        match self.cards.selected().map(|card| &card.item) {
            Some(item) if settle::is_answered_only_in_host(engine, agents, item).unwrap_or(false) => {
                self.refuse("This takes only your own keys, in the agent's window. Press o to go there.");
            }
            Some(item) if Action::Reply(String::new(), String::new()).fits(item) => {
                self.mode = Mode::Reply { version: item.version() }
            }
            Some(item) => self.refuse(why_not(item)),
            None => {}
        }
    }

    /// A draft is kept until it has been sent.
    fn type_reply(&mut self, event: &Event, version: String, setting: &Setting, now: Instant) {
        let Some(id) = self.cards.selected().map(|card| card.item.id) else { return self.mode = Mode::List };
        let draft = self.drafts.entry(id).or_default();
        match event.as_key_press_event().map(|key| key.code) {
            Some(KeyCode::Esc) => self.mode = Mode::List,
            Some(KeyCode::Enter) => {
                let reply = Action::Reply(draft.value().to_owned(), version);
                // After a refusal the field stays open, so that what is typed next is not taken for keys.
                if self.act(&reply, setting, now) {
                    self.drafts.remove(&id);
                    self.mode = Mode::List;
                }
            }
            _ => edit(draft, event),
        }
    }

    fn type_search(&mut self, event: &Event, setting: &Setting, now: Instant) {
        match event.as_key_press_event().map(|key| key.code) {
            Some(KeyCode::Esc) => self.end_search(setting, now),
            Some(KeyCode::Enter) => {
                self.mode = Mode::List;
                let has_items = self.tab == Tab::Inbox && !self.cards.shown.is_empty();
                self.turn_to(if has_items { Tab::Inbox } else { Tab::Search }, setting, now);
            }
            _ => {
                edit(&mut self.search, event);
                self.cards.narrow(self.search.value());
            }
        }
    }

    fn end_search(&mut self, setting: &Setting, now: Instant) {
        self.mode = Mode::List;
        if !self.search.value_and_reset().is_empty() {
            self.cards.narrow("");
            self.turn_to(if self.tab == Tab::Search { Tab::Inbox } else { self.tab }, setting, now);
        }
    }

    fn turn_to(&mut self, tab: Tab, setting: &Setting, now: Instant) {
        (self.tab, self.scrolled, self.shelf) = (tab, 0, Default::default());
        let loaded = self.reload(setting, now);
        self.report(loaded);
    }

    fn move_by(&mut self, steps: isize) {
        self.scrolled = 0;
        if self.tab == Tab::Inbox { self.cards.move_by(steps) } else { self.shelf.move_by(steps) }
    }
}

fn edit(input: &mut Input, event: &Event) {
    match event {
        // A terminal pastes a line end as a carriage return.
        Event::Paste(text) => text.replace("\r\n", "\n").replace('\r', "\n").chars().for_each(|character| {
            input.handle(InputRequest::InsertChar(character));
        }),
        event => drop(input.handle_event(event)),
    }
}
