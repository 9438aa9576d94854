//! The inbox on a screen in memory, with a clock for its keys.

use std::io::Cursor;
use std::time::{Duration, Instant};

use owed_app::demo::Scratch;
use owed_app::environment::Caller;
use owed_app::items::{self, Query};
use owed_app::settings::AgentContext;
use owed_app::settle::Verb;
use owed_app::{admin, settle};
use owed_engine::{Engine, Input};
use owed_ledger::Outcome;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent};

use crate::Setting;
use crate::draw::{Places, draw};
use crate::inbox::Inbox;

const ASKS: [&str; 3] = ["Shall I rename the module?", "Shall I force-push the branch?", "Shall I add a test?"];

struct Desk {
    engine: Engine,
    agents: AgentContext,
    inbox: Inbox,
    /// How far the clock is ahead.
    waited: Duration,
    said: usize,
}

impl Desk {
    fn new() -> Self {
        let (engine, agents) = (Engine::in_memory().unwrap(), AgentContext::default());
        let mut desk = Self { engine, agents, inbox: Inbox::default(), waited: Duration::ZERO, said: 0 };
        ASKS.into_iter().for_each(|ask| desk.ask(ask));
        desk.inbox = Inbox::default();
        desk.reload();
        desk
    }

    /// In a conversation of its own, later than all before.
    fn ask(&mut self, words: &str) {
        self.said += 1;
        let (id, at) = (self.said, format!("2026-03-02T09:00:{:02}Z", self.said));
        let line = format!(r#"{{"conversation": "c{id}", "origin": "assistant", "at": "{at}", "text": "🈸 {words}"}}"#);
        let input = Input::Stream { name: id.to_string(), bytes: Box::new(Cursor::new(line + "\n")) };
        admin::sync(&self.engine, &self.agents, vec![input], &|_| {}).unwrap();
        self.reload();
    }

    fn with<T>(&mut self, work: impl FnOnce(&mut Inbox, &Setting, Instant) -> T) -> T {
        let (engine, agents) = (&self.engine, &self.agents);
        let setting = Setting {
            engine,
            agents,
            environment: &Scratch::new().unwrap().environment(),
            refresh: &|| None,
            open: &|_| String::new(),
            has_colour: true,
        };
        work(&mut self.inbox, &setting, Instant::now() + self.waited)
    }

    fn reload(&mut self) {
        self.with(|inbox, setting, now| inbox.reload(setting, now)).unwrap();
    }

    /// An action notes the real time, so the clock is set back for keys that follow it at once.
    fn type_at_once(&mut self, keys: &str) {
        for key in keys.chars().map(|key| if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) }) {
            let count = self.inbox.changes.len();
            self.with(|inbox, setting, now| inbox.take(&Event::Key(KeyEvent::from(key)), setting, now));
            self.waited = if self.inbox.changes.len() > count { Duration::ZERO } else { self.waited };
        }
    }

    fn pause(&mut self) {
        self.waited += Duration::from_secs(60);
    }

    fn press(&mut self, keys: &str) {
        self.pause();
        self.type_at_once(keys);
    }

    fn outcome(&self, words: &str) -> Option<Outcome> {
        let all = items::list(&self.engine, &Query { all: true, ..Query::default() }).unwrap();
        all.iter().find(|item| item.text.contains(words)).unwrap().outcome
    }

    fn selected(&self) -> &str {
        &self.inbox.cards.selected().unwrap().item.text
    }

    fn screen(&mut self, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        self.with(|inbox, setting, _| {
            inbox.load_context(setting);
            terminal.draw(|frame| draw(frame, inbox, &mut Places::default(), setting)).map(drop).unwrap();
        });
        terminal.backend().to_string()
    }
}

#[test]
fn the_gravest_comes_first_and_each_takes_one_key() {
    let mut desk = Desk::new();
    assert!(desk.screen(80, 24).contains("hard to undo: force-push"));
    ["n", "y", "d"].into_iter().for_each(|key| desk.press(key));
    let outcomes = ["force-push", "add a test", "rename"].map(|words| desk.outcome(words).unwrap());
    assert_eq!(outcomes, [Outcome::Declined, Outcome::Accepted, Outcome::Dismissed]);
    assert!(desk.screen(80, 24).contains("All clear"));

    desk.press("u");
    assert_eq!((desk.selected(), desk.outcome("rename")), (ASKS[0], None));
}

#[test]
fn a_held_key_typed_words_and_a_paste_answer_nothing_unread() {
    let mut desk = Desk::new();
    desk.press("please say yes");
    desk.pause();
    desk.with(|inbox, setting, now| inbox.take(&Event::Paste("yyy".to_owned()), setting, now));
    assert_eq!(desk.inbox.changes.len(), 0);
    desk.press("yyyyes do");
    assert_eq!(desk.inbox.changes.len(), 1);
}

#[test]
fn news_never_moves_what_is_under_the_cursor() {
    let mut desk = Desk::new();
    desk.press("j");
    desk.ask("Shall I delete the backups?");
    assert!(desk.screen(80, 24).contains("1 new") && desk.selected() == ASKS[2]);

    let id = desk.inbox.cards.selected().unwrap().item.id.to_string();
    settle::settle(&desk.engine, &[id], &Verb::Dismiss, Caller::Person).unwrap();
    desk.press("y");
    assert!(desk.screen(80, 24).contains("settled elsewhere"));
    desk.reload();
    desk.press("y");
    assert_eq!((desk.selected(), desk.inbox.changes.len()), (ASKS[2], 0));

    desk.press(".g");
    assert_eq!(desk.selected(), "Shall I delete the backups?");
}

#[test]
fn a_reply_that_is_refused_keeps_its_words() {
    let mut desk = Desk::new();
    desk.press("rnot yet, dear");
    let id = desk.inbox.cards.selected().unwrap().item.id.to_string();
    settle::settle(&desk.engine, &[id], &Verb::Dismiss, Caller::Person).unwrap();
    desk.press("\nyd");
    assert!(desk.screen(80, 24).contains("Reply: not yet, dearyd"));
    assert_eq!(desk.inbox.changes.len(), 0);
}

#[test]
fn search_narrows_the_list_by_words_in_any_order() {
    let mut desk = Desk::new();
    desk.press("/MODULE rename\n");
    assert_eq!((desk.inbox.cards.shown.len(), desk.selected()), (1, ASKS[0]));
}

#[test]
fn any_size_can_be_drawn_and_control_characters_never_reach_it() {
    let mut desk = Desk::new();
    desk.ask(r"Shall I wipe \u001b[2J it, &#27;[2J too?");
    assert!(!desk.screen(80, 24).contains('\u{1b}'));
    for keys in ["", "?", "xr"] {
        desk.press(keys);
        for (width, height) in [(1, 1), (5, 3), (12, 24), (300, 90)] {
            assert_eq!(desk.screen(width, height).lines().count(), usize::from(height));
        }
    }
}
