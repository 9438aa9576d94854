//! A store with a bit of everything in it, and ways to damage it.

use std::fs;

use serde_json::Value;

use crate::crashes::settling;
use crate::harness::Home;
use crate::script::{HOSTS, Host, Script};

pub(super) const STORE: &str = ".local/share/owed/owed.db";
pub(super) const PAGE: usize = 4096;

/// The home, and what it held while it was sound.
pub(super) struct Ledger {
    pub(super) home: Home,
    pub(super) bytes: Vec<u8>,
    pub(super) items: Vec<Value>,
    pub(super) export: String,
}

impl Ledger {
    pub(super) fn new() -> Self {
        let home = Home::new();
        Script::new(Host::ClaudeCode, "private").person("Hi").agent("Shall I tell the secret?").save(&home);
        home.text(&["forget", "private", "--yes"]);
        let mut scripts = [0, 1].map(|number| Script::new(HOSTS[number], &format!("talk-{number}")));
        for round in 0..6 {
            let script = &mut scripts[round % 2];
            for number in 0..10 {
                script.person("Look at the logs.").runs("ls").agent(&format!("Should I rename {round}-{number}?"));
            }
            script.save(&home);
            let id = home.item(&format!("{round}-9"))["id"].as_str().unwrap().to_owned();
            home.text(&settling(&id)[round % 3]);
        }
        scripts[0].person("Go on.").agent("Done. All tests pass.").save(&home);
        home.text(&["vet", "ship it", "--conversation", "talk-0"]);
        let (items, export) = (home.items(&["--all"]), home.text(&["export"]));
        Self { bytes: fs::read(home.path(STORE)).unwrap(), home, items, export }
    }

    /// Puts the sound store back, with nothing beside it.
    pub(super) fn reset(&self) {
        fs::remove_dir_all(self.home.path(STORE).parent().unwrap()).unwrap();
        self.home.append(STORE, &self.bytes);
    }

    /// Returns the damaged file.
    pub(super) fn damage(&self, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        change(&mut bytes);
        fs::write(self.home.path(STORE), &bytes).unwrap();
        bytes
    }

    /// Gives some records another body, within sound pages.
    pub(super) fn spoil(&self, body: &str, seqs: &str) {
        let store = rusqlite::Connection::open(self.home.path(STORE)).unwrap();
        store.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false).unwrap();
        assert!(store.execute(&format!("UPDATE records SET body = {body} WHERE seq IN ({seqs})"), []).unwrap() > 0);
    }

    pub(super) fn manual_records_missing(&self) -> u64 {
        let export = self.home.text(&["export"]);
        let is_manual = |line: &&str| {
            let line: Value = serde_json::from_str(line).unwrap();
            matches!(line["record"]["kind"].as_str(), Some("command" | "verdict" | "vet"))
        };
        self.export.lines().filter(is_manual).filter(|line| !export.contains(line)).count() as u64
    }
}

/// The report of a recovery that must leave a sound store.
#[track_caller]
pub(super) fn recover(home: &Home) -> Value {
    let report = home.json(&["doctor", "--recover"]);
    assert!(home.run(&["doctor"]).stdout.contains("is sound"));
    report
}
