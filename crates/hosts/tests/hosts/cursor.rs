use std::fs;

use insta::assert_snapshot;
use owed_hosts::resume_command;
use owed_transcripts::time;
use serde_json::{Value, json};

use crate::support::{Stored, jsonl, read, read_among};

fn row(role: &str, block: Value) -> Value {
    json!({"role": role, "message": {"content": [block]}})
}

fn text(role: &str, words: &str) -> Value {
    row(role, json!({"type": "text", "text": words}))
}

fn calls(name: &str, input: Value) -> Value {
    row("assistant", json!({"type": "tool_use", "name": name, "input": input}))
}

fn asks() -> Value {
    calls("AskQuestion", json!({"questions": [{"prompt": "Which rate?", "options": [{"id": "a", "label": "Old"}]}]}))
}

pub(crate) fn sample() -> Vec<Value> {
    let prompt =
        "<timestamp>Sunday, Mar 1, 2026, 3:29 PM (UTC-3:30)</timestamp>\n<user_query>\nFix the totals.\n</user_query>";
    vec![
        text("user", prompt),
        calls("TodoWrite", json!({"merge": false, "todos": [{"id": "1", "content": "Fix", "status": "pending"}]})),
        asks(),
        calls("Shell", json!({"command": "npm test"})),
        calls("TodoWrite", json!({"merge": true, "todos": [{"id": "1", "status": "completed"}]})),
        text("assistant", "Shall I push?\n\n[REDACTED]"),
        text("user", "<system_notification>The task has ended.</system_notification>\n<user_query>yes</user_query>"),
        text("assistant", "The tests pass."),
        json!({"type": "turn_ended", "status": "success"}),
    ]
}

#[test]
fn a_transcript_gives_its_turns_and_the_prompts_time() {
    let stored = read(&sample());
    assert!(stored.turns().all(|turn| turn.at == time::parse("2026-03-01T18:59:00Z")));
    assert_snapshot!(stored.dialogue(), @r"
    person you: Fix the totals.
    assistant cursor: [task-list (1 pending Fix)]
    assistant cursor: [call 4-0 npm test runs Shell]
    assistant cursor: [task 1 done]
    assistant cursor: Shall I push?
    external tool: The task has ended.
    assistant cursor: The tests pass. [stopped] (provisional)
    ");
}

#[test]
fn how_a_turn_ends_shows_and_a_dialog_counts_only_while_it_is_last() {
    let ending = |last| read(&[text("user", "Go."), last]).dialogue().lines().last().unwrap().to_owned();
    let error = |words: &str| json!({"type": "turn_ended", "status": "error", "error": words});
    assert_snapshot!([asks(), error("User aborted request"), error("Usage limit reached")].map(ending).join("\n"), @r"
    assistant cursor: [dialog 2-0 ((1 Old) Which rate?)] (provisional)
    person you: [interrupted]
    injected host: Usage limit reached [failed usage-limit Usage limit reached]
    ");
}

#[test]
fn the_files_place_names_the_conversation_and_its_folder() {
    let home = tempfile::tempdir().unwrap();
    let shop = home.path().join("my work/web-shop.v2");
    fs::create_dir_all(&shop).unwrap();
    fs::create_dir_all(home.path().join("my/work")).unwrap();
    let words = shop.to_str().unwrap().split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let folder =
        home.path().join(".cursor/projects").join(words.collect::<Vec<_>>().join("-")).join("agent-transcripts/c1");
    fs::create_dir_all(folder.join("subagents")).unwrap();
    let [own, subagents] = ["c1.jsonl", "subagents/c2.jsonl"].map(|name| {
        fs::write(folder.join(name), jsonl(&sample())).unwrap();
        let mut stored = Stored::default();
        stored.sync(&folder.join(name)).unwrap();
        stored.conversation().clone()
    });
    assert_eq!((own.id.as_str(), own.folder.as_deref(), resume_command(&own)), ("c1", shop.to_str(), None));
    assert_eq!((subagents.id.as_str(), subagents.spawned_by()), ("c2", Some(&own.id)));
}

#[test]
fn only_a_chat_of_the_command_line_is_resumed() {
    let stored = read_among(&[
        (".cursor/projects/gone/agent-transcripts/c1/c1.jsonl", &jsonl(&sample())),
        (".cursor/chats/0a1b/c1/meta.json", r#"{"cwd": "/src/shop"}"#),
    ]);
    assert_eq!(resume_command(stored.conversation()).unwrap(), "cd /src/shop && cursor-agent --resume c1");
}
