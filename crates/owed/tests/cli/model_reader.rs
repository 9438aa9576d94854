#![cfg(unix)]

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Home, OWED};

const QUESTION: &str = "Shall I move the service to Postgres?";
const REPLY: &str = "meinetwegen, klingt vernünftig";

/// Notes each prompt, then says what `answer` holds, or fails with what `failure` holds.
const MODEL: &str = r#"tail -n 2 | head -n 1 >> "$HOME/calls"; cd; ! cat failure 2>/dev/null && cat answer"#;

fn home_with_model(more: &str) -> Home {
    let home = Home::new();
    configure(&home, &format!("[model]\nbackend = 'command'\ncommand = ['sh', '-c', '{MODEL}']\n{more}"));
    answer(&home, REPLY);
    home
}

fn configure(home: &Home, settings: &str) {
    fs::write(home.path("settings.toml"), settings).unwrap();
}

fn answer(home: &Home, excerpt: &str) {
    let answer = json!({"fragments": [{"excerpt": excerpt, "intent": "approve", "items": ["item-a"]}]});
    fs::write(home.path("answer"), answer.to_string()).unwrap();
}

/// A conversation on a day of January, in which the agent asks and the person replies.
fn converse(home: &Home, day: u8, question: &str, reply: &str) {
    for (second, origin, text) in [(0, "assistant", question), (1, "person", reply)] {
        let at = format!("2026-01-{day:02}T10:00:0{second}Z");
        let turn = json!({"conversation": format!("c{day}"), "origin": origin, "at": at, "text": text});
        home.append(format!(".claude/projects/p/{day}.jsonl"), format!("{turn}\n"));
    }
}

/// The JSON that a command prints, and its standard error.
fn owed(home: &Home, args: &[&str]) -> (Value, String) {
    let mut command = home.command(OWED);
    let ran = home.finish(command.env("OWED_SETTINGS", home.path("settings.toml")).args(args).arg("--json"), "");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    (serde_json::from_str(&ran.stdout).unwrap(), ran.stderr)
}

fn calls(home: &Home) -> Vec<Value> {
    let calls = fs::read_to_string(home.path("calls")).unwrap_or_default();
    calls.lines().map(|input| serde_json::from_str(input).unwrap()).collect()
}

fn first_item(home: &Home) -> Value {
    let items = owed(home, &["list", "--all"]).0["items"].take();
    items.as_array().unwrap().iter().find(|item| item["waits_on"] == "person").unwrap().clone()
}

#[test]
fn without_a_model_table_or_with_no_turns_allowed_nothing_is_asked() {
    let home = home_with_model("[model_reader]\nturns_per_sync = 0");
    converse(&home, 1, QUESTION, REPLY);
    assert_eq!(owed(&home, &["sync"]).0.get("model"), None);
    configure(&home, "");
    assert_eq!(owed(&home, &["sync"]).0.get("model"), None);
    assert!(calls(&home).is_empty());
}

#[test]
fn only_sync_asks_and_only_once() {
    let home = home_with_model("");
    converse(&home, 1, QUESTION, REPLY);
    assert_ne!(first_item(&home)["outcome"], "accepted");
    assert!(calls(&home).is_empty());

    assert_eq!(owed(&home, &["sync"]).0["model"], json!({"turns": 1, "failed": 0, "more": false, "warning": null}));
    let item = first_item(&home);
    assert_eq!((&item["outcome"], &item["link"]), (&json!("accepted"), &json!("inferred")));

    owed(&home, &["sync"]);
    let calls = calls(&home);
    assert_eq!(
        (calls.len(), &calls[0]["message"], &calls[0]["open_items"][0]["text"]),
        (1, &json!(REPLY), &json!(QUESTION))
    );
}

#[test]
fn turns_added_to_a_finished_conversation_are_read() {
    let home = home_with_model("");
    converse(&home, 1, QUESTION, REPLY);
    owed(&home, &["sync"]);
    for (origin, text) in [("assistant", "Which port should it listen on?"), ("person", REPLY)] {
        let turn = json!({"conversation": "c1", "origin": origin, "at": "2026-01-02T10:00:00Z", "text": text});
        home.append(".claude/projects/p/1.jsonl", format!("{turn}\n"));
    }
    assert_eq!(owed(&home, &["sync"]).0["model"]["turns"], 1);
}

#[test]
fn clear_turns_and_turns_that_nothing_waited_for_are_not_sent() {
    let home = home_with_model("");
    converse(&home, 1, "Shall I rename it?", "yes");
    converse(&home, 2, "I renamed it.", REPLY);
    converse(&home, 3, QUESTION, "㊯ Add a logo.");
    owed(&home, &["sync"]);
    assert!(calls(&home).is_empty());
}

#[test]
fn the_newest_conversation_comes_first_and_the_rest_wait_for_the_next_sync() {
    let home = home_with_model("[model_reader]\nturns_per_sync = 1");
    converse(&home, 1, "Which port should it listen on?", REPLY);
    converse(&home, 2, QUESTION, REPLY);
    assert_eq!(owed(&home, &["sync"]).0["model"]["more"], true);
    assert_eq!(calls(&home).len(), 1);
    assert_eq!(calls(&home)[0]["open_items"][0]["text"], QUESTION);
    assert_eq!(owed(&home, &["sync"]).0["model"]["more"], false);
    assert_eq!(calls(&home).len(), 2);
}

#[test]
fn a_correction_wins_over_the_model() {
    let home = home_with_model("");
    converse(&home, 1, QUESTION, REPLY);
    owed(&home, &["sync"]);
    owed(&home, &["correct", first_item(&home)["id"].as_str().unwrap(), "--unanswered"]);
    owed(&home, &["sync"]);
    assert_ne!(first_item(&home)["state"], "closed");
    assert_eq!(calls(&home).len(), 1);
}

#[test]
fn a_rate_limit_stops_the_batch_and_costs_no_turn() {
    let home = home_with_model("");
    converse(&home, 1, QUESTION, REPLY);
    converse(&home, 2, "Which port should it listen on?", REPLY);
    home.append("failure", "Error 429");
    for _ in 0..3 {
        let warning = "warning: the model's rate limit was reached: Error 429; try again later\n";
        assert_eq!(owed(&home, &["sync"]).1, warning);
    }
    assert_eq!(calls(&home).len(), 3);
    fs::remove_file(home.path("failure")).unwrap();
    assert_eq!(owed(&home, &["sync"]).0["model"]["turns"], 2);
}

#[test]
fn a_turn_that_draws_nonsense_keeps_its_reading_and_is_given_up() {
    let home = home_with_model("[model_reader]\nturns_per_sync = 1");
    converse(&home, 1, QUESTION, REPLY);
    converse(&home, 2, "Which port should it listen on?", "weiß nicht");
    let before = owed(&home, &["list", "--all"]).0;
    for _ in 0..2 {
        assert!(owed(&home, &["sync"]).1.starts_with("warning: the model's answer is unusable"));
    }
    assert_eq!(owed(&home, &["list", "--all"]).0, before);
    assert_eq!(owed(&home, &["sync"]).0["model"], json!({"turns": 1, "failed": 0, "more": false, "warning": null}));
}

#[test]
fn a_missing_key_is_one_warning() {
    let home = Home::new();
    configure(&home, "[model]\nbackend = 'anthropic'\nname = 'small'\nkey_env = 'MY_KEY'");
    let warning =
        "warning: the variable MY_KEY holds no key; set that variable, or name another with `key_env` under [model]\n";
    converse(&home, 1, "I renamed it.", "thanks");
    assert_eq!(owed(&home, &["sync"]).1, warning);
}

#[test]
fn the_models_own_conversations_are_never_synced() {
    let home = Home::new();
    for (id, folder) in [("ours", "/data/owed-model-x1"), ("theirs", "/code/shop")] {
        let message = json!({"role": "user", "content": "Add a logo."});
        let row = json!({"type": "user", "sessionId": id, "uuid": id, "cwd": folder, "message": message});
        home.append(format!(".claude/projects/p/{id}.jsonl"), format!("{row}\n"));
    }
    assert_eq!(home.json(&["sync"])["conversations"], 1);
}

#[test]
fn a_turn_that_a_fork_repeats_is_asked_about_once() {
    let home = home_with_model("");
    for session in ["original", "fork"] {
        for (role, text) in
            [("user", "Speed it up."), ("assistant", QUESTION), ("user", REPLY), ("assistant", "Noted.")]
        {
            let message = json!({"id": text, "role": role, "content": [{"type": "text", "text": text}], "stop_reason": "end_turn"});
            let row = json!({"type": role, "sessionId": session, "uuid": text, "promptId": text, "message": message});
            home.append(format!(".claude/projects/p/{session}.jsonl"), format!("{row}\n"));
        }
    }
    assert_eq!(owed(&home, &["sync"]).0["conversations"], 2);
    assert_eq!((calls(&home).len(), &first_item(&home)["outcome"]), (1, &json!("accepted")));
}

#[test]
fn a_key_pasted_into_the_settings_is_not_printed() {
    let home = Home::new();
    let key = format!("sk-ant-api03-{}", "a1B2".repeat(12));
    configure(&home, &format!("[model]\nbackend = 'anthropic'\nkey = '{key}'"));
    let ran = home.finish(home.command(OWED).env("OWED_SETTINGS", home.path("settings.toml")).arg("sync"), "");
    assert!(ran.stderr.contains("unknown field `key`") && !ran.stderr.contains(&key), "{}", ran.stderr);
}
