//! `owed doctor`, above all when things are broken.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::harness::{Home, OWED};

const STORE: &str = "ledger.db";

/// Its exit status, and a line for each check: "problem codex: text -> fix".
fn doctor(home: &Home, options: &[&str]) -> (i32, String) {
    let ran = home.run(&[&["doctor", "--json"], options].concat());
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let line = |check: &Value| {
        let [status, topic, text, fix] =
            ["status", "topic", "text", "fix"].map(|key| check[key].as_str().unwrap_or(""));
        format!("{status} {topic}: {text} -> {fix}\n")
    };
    (ran.status, report["checks"].as_array().unwrap().iter().map(line).collect())
}

#[track_caller]
fn assert_finds(home: &Home, options: &[&str], status: i32, findings: &[&str]) {
    let (actual, report) = doctor(home, options);
    assert!(actual == status && findings.iter().all(|finding| report.contains(finding)), "{actual}\n{report}");
}

fn start_hook(home: &Home) {
    home.feed(&["hook", "codex"], &json!({"hook_event_name": "SessionStart", "session_id": "one"}).to_string());
}

#[test]
fn a_new_home_has_no_problems_and_stays_empty() {
    let home = Home::new();
    assert_finds(&home, &[], 0, &["does not exist yet", "note transcripts: none found", "note codex: not found"]);
    assert!(home.text(&["doctor"]).ends_with("No problems.\n"));
    assert_eq!(fs::read_dir(home.path("")).unwrap().count(), 0);
}

#[test]
fn it_follows_a_host_from_setup_through_a_fault() {
    let home = Home::new();
    home.append(".codex/config.toml", "");
    assert_finds(&home, &[], 0, &["note codex: not set up", "-> run `owed setup codex`"]);
    home.text(&["setup", "--yes"]);
    assert_finds(&home, &[], 0, &["ok codex: hooks, MCP server and skills", "no hook has fired yet", "/hooks"]);
    start_hook(&home);
    assert_finds(&home, &[], 0, &["ok codex: SessionStart last fired", "note codex: Stop has not fired"]);
    home.feed(&["hook", "codex"], "not JSON");
    assert_finds(&home, &[], 1, &["problem codex: a hook failed: the payload"]);
    start_hook(&home);
    assert_finds(&home, &[], 0, &["note codex: a hook failed"]);
    assert_finds(&home, &["--store", STORE], 0, &["another store", "SessionStart last fired"]);
    home.run(&["hook", "codecs"]);
    assert_finds(&home, &[], 1, &["problem hooks: a hook failed"]);
    home.text(&["setup", "--yes"]);
    assert!(!doctor(&home, &[]).1.contains("a hook failed"));
}

#[test]
fn an_emptied_store_is_not_called_sound() {
    let home = Home::new();
    let store = home.append(STORE, "");
    assert_finds(&home, &["--store", STORE], 0, &["note store: ledger.db is empty"]);
    assert!(home.run(&["doctor", "--recover", "--store", STORE]).stderr.contains("is empty"));
    assert_eq!(fs::metadata(store).unwrap().len(), 0);
}

#[test]
fn it_notices_a_setup_that_has_decayed() {
    let home = Home::new();
    symlink(OWED, home.path("owed")).unwrap();
    home.append(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    home.append(".codex/config.toml", "[features]\nhooks = false\n");
    home.append(".gemini/settings.json", "{");
    home.finish(home.command(OWED).env("PATH", home.path("")).args(["setup", "--yes"]), "");
    fs::remove_file(home.path(".codex/hooks.json")).unwrap();
    let findings = ["`disableAllHooks`", "`features.hooks`", "hooks.json is incomplete", "does not parse"];
    assert_finds(&home, &[], 1, &findings);
    fs::remove_file(home.path("owed")).unwrap();
    assert_finds(&home, &[], 1, &["problem claude-code: set up to run ~/owed, which is gone"]);
}

#[test]
fn it_reports_skipped_lines_and_bad_settings() {
    let home = Home::new();
    let transcript = home.append(".codex/sessions/a.jsonl", "{\"origin\": \"person\", \"text\": \"Hello\"}\n{oops\n");
    home.text(&["sync", transcript.to_str().unwrap()]);
    assert_finds(&home, &[], 0, &["1 conversation,", "1 file in ~/.codex/sessions", "a.jsonl:2: "]);
    home.append("settings.toml", "folder = 1");
    let ran = home.finish(home.command(OWED).env("OWED_SETTINGS", "settings.toml").arg("doctor"), "");
    assert!(
        ran.status == 1 && ran.stdout.contains("cannot read the settings") && ran.stdout.contains("1 file"),
        "{ran:?}"
    );
}

#[test]
fn a_locked_or_damaged_store_does_not_stop_it() {
    let home = Home::new();
    let options = ["--store", STORE];
    home.feed(&["sync", "-", "--store", STORE], "{\"origin\": \"person\", \"text\": \"Hello\"}\n");
    let writer = rusqlite::Connection::open(home.path(STORE)).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_finds(&home, &options, 1, &["problem store: ", "locked", "gemini-cli"]);
    drop(writer);
    assert_finds(&home, &options, 0, &["is sound"]);

    let mut bytes = fs::read(home.path(STORE)).unwrap();
    let half = bytes.len() / 2;
    bytes[half..].fill(0xff);
    for (bytes, cause) in [(bytes, "damaged"), (b"Not a database at all, just words.".to_vec(), "not a store")] {
        fs::write(home.path(STORE), &bytes).unwrap();
        assert_finds(&home, &options, 1, &["problem store: ", cause, "gemini-cli"]);
        assert_eq!(fs::read(home.path(STORE)).unwrap(), bytes);
    }
}

#[test]
fn a_settings_error_keeps_its_lines() {
    let home = Home::new();
    home.append(".config/owed/settings.toml", "[wach]\n");
    let told = home.run(&["doctor"]).stdout;
    assert!(told.lines().any(|line| line.trim() == "1 | [wach]"), "{told}");
}

#[test]
fn it_notices_settings_that_a_host_passes_over() {
    let home = Home::new();
    home.append(".claude/settings.json", "// Mine.\n{}\n");
    home.append(".gemini/settings.json", r#"{"hooksConfig": {"disabled": ["owed"]}}"#);
    assert!(home.text(&["setup", "--yes"]).contains("until you remove its comments"));
    home.append(".claude/.config.json", r#"{"theme": "dark"}"#);
    let findings = [
        "problem claude-code: it ignores ~/.claude/settings.json",
        "`hooksConfig.disabled`",
        ".config.json is incomplete",
    ];
    assert_finds(&home, &[], 1, &findings);
    home.text(&["setup", "--yes"]);
    assert!(fs::read_to_string(home.path(".claude/.config.json")).unwrap().contains("mcpServers"));
}

#[test]
fn it_says_how_to_turn_task_lists_on_until_they_are() {
    let home = Home::new();
    let files = [".claude/settings.json", ".codex/config.toml"].map(|file| home.append(file, ""));
    assert_finds(&home, &[], 0, &["CLAUDE_CODE_ENABLE_TODO_TOOLS", "[tools.update_plan]"]);
    fs::write(&files[0], r#"{"env": {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}}"#).unwrap();
    fs::write(&files[1], "[tools.update_plan]\nenabled = true\n").unwrap();
    assert!(!doctor(&home, &[]).1.contains("task list"));
}
