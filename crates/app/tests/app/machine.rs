use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;
use owed_app::admin;
use owed_app::environment::Caller;
use owed_app::items::{self, ItemView, Query};
use owed_app::settings::{AgentContext, WatchSettings};
use owed_app::settle::{self, Response, Verb};
use owed_engine::{Engine, Error, Input, sharing};
use owed_explain::{ConversationView, LoadedPatterns, TurnJudge};
use owed_ledger::ItemKind;
use serde_json::json;
use tempfile::TempDir;

/// 2026-03-02 at 09:00 UTC.
const START: i64 = 1_772_442_000;

/// A store, one native transcript, and a clock in minutes.
pub(crate) struct Machine {
    pub(crate) engine: Engine,
    pub(crate) folder: TempDir,
    minutes: Arc<AtomicI64>,
}

pub(crate) fn minute(minutes: i64) -> Timestamp {
    Timestamp::from_second(START + 60 * minutes).unwrap()
}

pub(crate) fn line(origin: &str, text: &str, at: Timestamp) -> String {
    format!("{}\n", json!({"conversation": "c", "origin": origin, "text": text, "at": at}))
}

impl Machine {
    pub(crate) fn new() -> Self {
        Self::with_clock(Arc::default())
    }

    /// The same person's other machine.
    pub(crate) fn another(&self) -> Self {
        Self::with_clock(Arc::clone(&self.minutes))
    }

    pub(crate) fn send_to(&self, other: &Self) {
        let mut export = Vec::new();
        sharing::export(&self.engine, &mut export).unwrap();
        admin::import(&other.engine, &export[..]).unwrap();
    }

    fn with_clock(minutes: Arc<AtomicI64>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let clock = Arc::clone(&minutes);
        let engine = Engine::open(&folder.path().join("owed.db"), Engine::PATIENCE).unwrap();
        Self { engine: engine.with_clock(move || minute(clock.load(Relaxed))), folder, minutes }
    }

    pub(crate) fn wait(&self, minutes: i64) {
        self.minutes.fetch_add(minutes, Relaxed);
    }

    pub(crate) fn transcript(&self) -> PathBuf {
        self.folder.path().join("transcript.jsonl")
    }

    /// Adds to the transcript, and syncs a minute later.
    pub(crate) fn write(&self, bytes: &[u8]) {
        OpenOptions::new().create(true).append(true).open(self.transcript()).unwrap().write_all(bytes).unwrap();
        self.wait(1);
        let synced =
            admin::sync(&self.engine, &AgentContext::default(), vec![Input::Named(self.transcript())], &|_| {})
                .unwrap();
        assert!(synced.failures.is_empty(), "{:?} in {:?}", synced.failures, fs::read_to_string(self.transcript()));
    }

    pub(crate) fn say(&self, origin: &str, text: &str) {
        self.wait(1);
        self.write(line(origin, text, self.engine.now()).as_bytes());
    }

    pub(crate) fn all(&self) -> Vec<ItemView> {
        items::list(&self.engine, &Query { all: true, ..Query::default() }).unwrap()
    }

    pub(crate) fn listed(&self) -> Vec<String> {
        items::list(&self.engine, &Query::default()).unwrap().into_iter().map(|item| item.text).collect()
    }

    /// The one item whose text has these words.
    #[track_caller]
    pub(crate) fn item(&self, words: &str) -> ItemView {
        let mut matching = self.all();
        matching.retain(|item| item.text.contains(words) && item.kind != ItemKind::Agreement);
        assert_eq!(matching.len(), 1, "{matching:#?}");
        matching.remove(0)
    }

    pub(crate) fn settle(&self, words: &str, verb: Verb, caller: Caller) -> Result<Vec<ItemView>, Error> {
        self.wait(1);
        settle::settle(&self.engine, &[self.item(words).id.short()], &verb, caller)
    }

    pub(crate) fn answer_yes(&self, words: &str) {
        settle::answer(&self.engine, &AgentContext::default(), &self.item(words).id.short(), Response::Yes, "")
            .unwrap();
    }

    /// Makes the store look as an older release left it.
    pub(crate) fn age_the_readings(&self) {
        let store = rusqlite::Connection::open(self.folder.path().join("owed.db")).unwrap();
        store
            .execute_batch("UPDATE conversations SET reader = 0; UPDATE checkpoints SET body = x''; DELETE FROM items")
            .unwrap();
    }
}

/// The conversations as `owed read` has them, without a store.
pub(crate) fn read(inputs: Vec<Input>) -> Vec<ConversationView> {
    let (patterns, watch) = (LoadedPatterns::load(&[]), WatchSettings::default());
    owed_explain::read(inputs, false, TurnJudge::new(&patterns, None, &watch).unwrap()).unwrap().0
}
