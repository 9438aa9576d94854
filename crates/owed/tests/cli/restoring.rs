//! The backup of what transcripts cannot rebuild, and a store that is emptied, deleted or replaced.

use std::fs;

use serde_json::{Value, json};

use crate::answering::{answer, at_terminal};
use crate::forgetting::holds;
use crate::harness::Home;
use crate::hooks::payload;
use crate::project::assert_has;
use crate::script::{Host, Script};
use crate::transfer::asking;

const STORE: &str = ".local/share/owed/owed.db";
const BACKUP: &str = ".local/share/owed/owed.db.backup";

fn id(home: &Home, words: &str) -> String {
    home.item(words)["id"].as_str().unwrap().to_owned()
}

fn hook(home: &Home, script: &Script, event: &str, fields: Value) -> String {
    let ran = home.feed(&["hook", "claude-code"], &payload(home, script, event, fields));
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
    ran.stdout
}

fn ledger(home: &Home) -> (Vec<Value>, Value) {
    (home.items(&["list", "--all"]), home.json(&["rule", "list"]))
}

/// A home with one change of each sort, and a conversation that goes on.
fn home_with_changes() -> (Home, Script) {
    let home = Home::new();
    for (name, ask) in
        [("closed", "rename"), ("dismissed", "split"), ("undone", "merge"), ("secret", "feed the walrus")]
    {
        asking(name, &format!("Shall I {ask} it?")).save(&home);
    }
    let mut live = Script::new(Host::ClaudeCode, "live");
    live.person("Have a look.").agent("The cache is stale.").save(&home);
    at_terminal(&home, &format!("close {}", id(&home, "rename")));
    for words in ["split", "walrus", "merge"] {
        home.text(&["dismiss", &id(&home, words)]);
    }
    home.text(&["undo"]);
    home.text(&["correct", "--quote", "The cache is stale.", "--is", "report-problem"]);
    assert_eq!(at_terminal(&home, "rule add --everywhere 'Never push' --command 'git push'").status, 0);
    home.text(&["forget", "secret", "--yes"]);
    (home, live)
}

#[test]
fn an_emptied_store_is_told_of_until_every_change_is_restored() {
    let (home, live) = home_with_changes();
    let before = ledger(&home);
    fs::write(home.path(STORE), "").unwrap();

    let doctor = home.run(&["doctor"]);
    assert!(doctor.status == 1 && doctor.stdout.contains("empty, although it has been in use"), "{doctor:?}");
    assert_has(&doctor.stdout, "owed doctor --restore");
    hook(&home, &live, "Stop", json!({}));
    for _ in 0..2 {
        assert_has(&at_terminal(&home, "list").stdout, "began anew without your closes");
    }
    assert_has(&home.run(&["doctor"]).stdout, "that the store has lost");
    assert_eq!(home.item("walrus")["state"], "open");

    assert_eq!(home.json(&["doctor", "--restore"])["forgotten"], 1);

    assert_eq!(ledger(&home), before);
    assert!(!holds(&home, "walrus"));
    let push = json!({"tool_name": "Bash", "tool_input": {"command": "git push"}});
    assert_has(&hook(&home, &live, "PreToolUse", push), "Never push");
    assert_eq!((home.run(&["list"]).stderr.as_str(), home.run(&["doctor"]).status), ("", 0));
    assert_eq!(home.json(&["doctor", "--restore"])["restored"], json!({}));
    assert_has(&at_terminal(&home, "undo").stdout, "rule add");
}

#[test]
fn an_older_copy_of_the_store_gets_later_changes_back_and_its_own_are_backed_up() {
    let (home, _) = home_with_changes();
    let copy = fs::read(home.path(STORE)).unwrap();
    home.text(&["dismiss", &id(&home, "merge")]);
    fs::write(home.path(STORE), copy).unwrap();
    home.text(&["reopen", &id(&home, "split")]);
    assert_has(&home.run(&["doctor"]).stdout, "holds 1 change that the store has lost");

    fs::remove_file(home.path(STORE)).unwrap();
    home.text(&["doctor", "--restore"]);

    assert_eq!((&home.item("merge")["outcome"], &home.item("split")["state"]), (&json!("dismissed"), &json!("open")));
}

#[test]
fn changes_wait_for_a_transcript_that_is_synced_after_the_restore() {
    let home = Home::new();
    home.append("chat.txt", "User: Tidy it.\nAssistant: Shall I split it too?\n");
    home.text(&["sync", "chat.txt"]);
    home.text(&["dismiss", &id(&home, "split")]);
    fs::remove_file(home.path(STORE)).unwrap();

    home.text(&["doctor", "--restore"]);
    home.text(&["sync", "chat.txt"]);

    assert_eq!(home.item("split")["outcome"], "dismissed");
}

#[test]
fn a_dismissed_breach_that_the_new_store_has_noted_again_is_dismissed_again() {
    let home = Home::new();
    let mut script = Script::new(Host::ClaudeCode, "one");
    script.minutes_ago(5).person("Never push to main.").agent("Noted.").person("Go on.");
    script.runs("git push origin main").agent("Done.").save(&home);
    home.text(&["dismiss", &id(&home, "broke your rule")]);
    fs::remove_file(home.path(STORE)).unwrap();
    assert_eq!(home.item("broke your rule")["state"], "open");

    home.text(&["doctor", "--restore"]);

    assert_eq!(home.item("broke your rule")["outcome"], "dismissed");
}

#[test]
fn an_answer_that_a_hook_passed_on_after_the_last_backup_is_named_and_not_sent_again() {
    let home = Home::new();
    let mut script = asking("one", "Shall I rename it?");
    script.save(&home);
    let item = id(&home, "rename");
    answer(&home, "rename", "yes please");
    let backup = fs::read(home.path(BACKUP)).unwrap();
    assert_has(&hook(&home, &script, "SessionStart", json!({"source": "resume"})), "yes please");
    home.text(&["status"]);
    assert!(fs::read(home.path(BACKUP)).unwrap() == backup, "a hook or `status` wrote to the backup");
    fs::write(home.path(STORE), "").unwrap();

    assert_eq!(home.json(&["doctor", "--restore"])["maybe_unheard"], json!([item]));

    assert_eq!(home.item("rename")["state"], "closed");
    assert!(!hook(&home, &script, "SessionStart", json!({"source": "resume"})).contains("yes please"));
}

#[test]
fn with_nothing_to_restore_the_person_is_told_once() {
    let home = Home::new();
    let mut script = asking("one", "Shall I rename it?");
    script.save(&home);
    hook(&home, &script, "Stop", json!({}));
    assert_eq!(home.run(&["list"]).stderr, "");
    fs::write(home.path(STORE), "").unwrap();

    assert_has(&home.run(&["list"]).stderr, "found empty or missing");
    assert_has(&at_terminal(&home, "list").stdout, "found empty or missing");
    assert_eq!(home.run(&["list"]).stderr, "");
}

#[test]
fn a_damaged_backup_stops_no_change_and_a_deleted_one_is_made_again() {
    let (home, _) = home_with_changes();
    fs::write(home.path(BACKUP), "Not a database, and it speaks of a narwhal.".repeat(9)).unwrap();
    home.text(&["dismiss", &id(&home, "merge")]);
    assert_has(&home.run(&["doctor"]).stdout, "cannot use the backup");
    home.text(&["forget", "closed", "--yes"]);
    assert!(!holds(&home, "narwhal"));

    let before = ledger(&home);
    fs::remove_file(home.path(STORE)).unwrap();
    home.text(&["doctor", "--restore"]);

    assert_eq!(ledger(&home), before);
}
