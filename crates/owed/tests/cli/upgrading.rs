//! What the person decided under an older reader holds under this one.
//!
//! `tests/stores/reader-3` was written by d68047b, which took each ask below to start at the sentence quoted.

use std::time::{Duration, Instant};
use std::{fs, thread};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::harness::Home;
use crate::script::{Host, Script};

const STORE: &str = ".local/share/owed/owed.db";

fn old_home() -> Home {
    let home = Home::new();
    home.append(".config/owed/settings.toml", "[team]\nmachine = 'laptop'\nperson = 'owner'\n");
    home.append(STORE, fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stores/reader-3/owed.db")).unwrap());
    home
}

fn alter(home: &Home, sql: &str) {
    Connection::open(home.path(STORE)).unwrap().execute_batch(sql).unwrap();
}

/// Whether or not the present reader differs from the old one, the store is treated as outdated.
fn outdate(home: &Home) {
    alter(home, "UPDATE conversations SET reader = 1; UPDATE checkpoints SET body = '{}' WHERE part = 'fold'");
}

#[track_caller]
fn assert_decisions_hold(items: &[Value]) {
    let decided = [
        ("closed", "I can add a trigram index", json!(["closed", "answered", "manual", false])),
        ("chosen", "Which one do you want?", json!(["closed", "accepted", "manual", false])),
        ("dismissed", "Want me to delete it?", json!(["closed", "dismissed", "manual", false])),
        ("corrected", "Should I delete the staging bucket?", json!(["closed", "declined", "manual", false])),
        ("snoozed", "Should I renew the staging", json!(["open", null, null, true])),
        ("agreed", "Shall I add an index", json!(["open", null, null, true])),
        ("tasks", "Translate the manual", json!(["closed", "dismissed", "manual", false])),
    ];
    for (conversation, words, expected) in decided {
        let own = || items.iter().filter(|item| item["conversation"] == conversation);
        let is_it = |item: &&Value| {
            item["text"].as_str().unwrap().starts_with(words)
                && (conversation == "agreed") == (item["kind"] == "agreement")
        };
        let item = own().find(is_it).unwrap_or_else(|| panic!("{conversation} lost its item"));
        assert_eq!(json!([item["state"], item["outcome"], item["link"], !item["snoozed_until"].is_null()]), expected);
        let listed: Vec<_> = own().filter(|item| item["listed"] == true && item["author"] != "you").collect();
        assert_eq!(listed.is_empty(), conversation != "tasks", "{conversation}: {listed:#?}");
    }
    let mut unanswered =
        items.iter().filter(|item| item["conversation"] == "unanswered" && item["waits_on"] == "person");
    assert!(unanswered.all(|item| item["outcome"].is_null()));
}

#[test]
fn closes_dismissals_snoozes_and_corrections_outlast_the_reader() {
    let home = old_home();
    assert_decisions_hold(&home.items(&["list", "--all", "--no-sync"]));
    outdate(&home);
    let upgraded = home.items(&["list", "--all"]);
    assert_decisions_hold(&upgraded);

    outdate(&home);
    assert_eq!(home.items(&["list", "--all"]), upgraded);
    assert_eq!(home.items(&["list", "--all", "--known-at", "2998-01-01"]).len(), upgraded.len());
}

#[test]
fn a_hook_may_be_the_first_to_open_an_old_store() {
    let home = old_home();
    outdate(&home);
    for conversation in ["closed", "chosen", "dismissed", "corrected"] {
        let payload = json!({"hook_event_name": "UserPromptSubmit", "session_id": conversation, "prompt": "Thanks."});
        let said = home.feed(&["hook", "claude-code"], &payload.to_string()).stdout;
        assert_eq!(said.contains("The person has answered"), ["closed", "chosen"].contains(&conversation), "{said}");
    }
    assert_eq!(home.json(&["show", "ybp5f3", "--no-sync"])["turns"][2]["text"], "Thanks.");
    assert_decisions_hold(&home.items(&["list", "--all", "--no-sync"]));
}

#[test]
fn a_turn_from_a_hook_is_still_replaced_when_the_saved_fold_is_unreadable() {
    let (home, mut script) = (Home::new(), Script::new(Host::ClaudeCode, "c"));
    let path = script.person("Fix the export.").save(&home);
    let reply = "🈸 Shall I delete the old writer?";
    let payload = json!({"hook_event_name": "Stop", "session_id": "c", "prompt_id": script.prompt,
        "transcript_path": path, "last_assistant_message": reply});
    home.feed(&["hook", "claude-code"], &payload.to_string());
    outdate(&home);

    script.agent(reply).save(&home);
    assert_eq!(home.item("old writer")["turn"], "c-1");
}

#[test]
fn a_hook_migrates_a_small_store_itself_and_a_large_one_in_the_background_and_each_is_copied_first() {
    let version = |home: &Home, file: &str| -> u32 {
        Connection::open(home.path(file)).unwrap().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
    };
    for (padding_bytes, is_heard) in [(0, true), (65_000_000, false)] {
        let home = old_home();
        alter(&home, &format!("INSERT INTO checkpoints VALUES (0, 'padding', zeroblob({padding_bytes}))"));
        let payload = json!({"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Shall I fly?"});

        let ran = home.feed(&["hook", "codex"], &payload.to_string());

        assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
        let deadline = Instant::now() + Duration::from_secs(120);
        while version(&home, STORE) == 1 {
            assert!(Instant::now() < deadline, "the store was never migrated");
            thread::sleep(Duration::from_millis(50));
        }
        assert_eq!(version(&home, &format!("{STORE}.before-upgrade")), 1);
        assert_eq!(home.text(&["list", "--no-sync"]).contains("Shall I fly?"), is_heard);
    }
}
