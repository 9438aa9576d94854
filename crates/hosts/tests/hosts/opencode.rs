use std::fs;
use std::path::Path;

use owed_ledger::Attendance;
use owed_transcripts::companion;
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::support::{Stored, read_bytes};
use crate::write::with;

fn user(id: &str, parts: Value) -> Value {
    json!({"info": {"id": id, "role": "user", "time": {"created": 1_790_000_000_000_i64}}, "parts": parts})
}

fn reply(id: &str, more: Value, parts: Value) -> Value {
    let time = json!({"created": 1_790_000_001_000_i64, "completed": 1_790_000_002_000_i64});
    json!({"info": with(json!({"id": id, "role": "assistant", "time": time}), more), "parts": parts})
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn added(words: &str) -> Value {
    with(text(words), json!({"synthetic": true}))
}

fn tool(name: &str, input: Value, state: Value) -> Value {
    json!({"type": "tool", "tool": name, "callID": name, "state": with(json!({"status": "completed", "input": input}), state)})
}

fn question(state: Value) -> Value {
    tool("question", json!({"questions": [{"question": "Tabs?", "options": [{"label": "Yes"}]}]}), state)
}

fn messages() -> Vec<Value> {
    let refusal = "The user rejected permission to use this specific tool call with the following feedback: not that";
    let committed = json!({"output": "[main 1a2b3c4] Split", "metadata": {"exit": 0}});
    vec![
        user("m1", json!([text("Split it."), added("Called the Read tool")])),
        reply(
            "m2",
            json!({}),
            json!([{"type": "reasoning", "text": "Hm?"}, question(json!({"metadata": {"answers": [["Yes"]]}}))]),
        ),
        reply(
            "m3",
            json!({}),
            json!([tool("edit", json!({"filePath": "a"}), json!({"status": "error", "error": refusal}))]),
        ),
        reply("m4", json!({}), json!([text("Now."), tool("bash", json!({"command": "git commit"}), committed)])),
        user("m5", json!([{"type": "compaction"}])),
        reply("m6", json!({"summary": true}), json!([text("Shall I split it?")])),
        user("m7", json!([added("The following tool was executed by the user")])),
        reply("m8", json!({}), json!([tool("bash", json!({"command": "ls"}), json!({}))])),
        reply("m9", json!({"error": {"name": "MessageAbortedError"}}), json!([question(json!({"status": "error"}))])),
    ]
}

pub(crate) fn export(more: Value) -> Value {
    json!({"info": with(json!({"id": "ses_1", "title": "Split", "directory": "/src/shop"}), more), "messages": messages()})
}

#[test]
fn only_what_the_person_typed_or_chose_is_theirs() {
    let stored = read_bytes(format!("{:#}", export(json!({}))));
    assert_eq!(stored.conversation().project(), Some("shop"));
    insta::assert_snapshot!(stored.dialogue(), @r"
    person you: Split it.
    assistant opencode: [dialog question ((1 Yes) Tabs?)]
    person you: Yes [dialog-closed (Yes) question]
    assistant opencode: [call edit writes edit (a)]
    person you: not that [refused edit]
    assistant opencode: Now. [call bash git commit runs bash]
    external tool: [result bash exit_status=0 [main 1a2b3c4] Split] [commit 1a2b3c4 Split]
    injected host: Shall I split it? [compacted]
    person you: [shell ls]
    assistant opencode: [dialog question ((1 Yes) Tabs?)]
    external tool: [dialog-closed (null) question]
    person you: [interrupted]
    ");
}

#[test]
fn a_fork_shares_its_originals_anchors_and_another_session_none() {
    let original = export(json!({})).to_string();
    let fork = original.replace("ses_1", "ses_2").replace(r#""id":"m"#, r#""id":"copy"#);
    let other = fork.replace("Split it.", "Join it.");
    let [original, fork, other] = [original, fork, other].map(|session| read_bytes(session).anchors());
    assert_eq!(fork, original);
    assert!(other.iter().all(|anchor| !original.contains(anchor)));
}

#[test]
fn a_subagent_and_a_script_are_not_the_person() {
    let run = json!({"permission": [{"permission": "question", "pattern": "*", "action": "deny"}]});
    for (more, attendance) in [(json!({"parentID": "ses_0"}), Attendance::Subagent), (run, Attendance::Headless)] {
        let stored = read_bytes(export(more).to_string());
        assert_eq!(stored.conversation().attendance, attendance);
        assert!(stored.turns().all(|turn| turn.origin != owed_ledger::Origin::Person));
    }
}

fn create(path: &Path) -> Connection {
    let database = Connection::open(path).unwrap();
    database
        .execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
             CREATE TABLE session (id PRIMARY KEY, parent_id, title, directory);
             CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
             CREATE TABLE part (id PRIMARY KEY, message_id, data);
             INSERT INTO session VALUES ('ses_1', NULL, 'Split', '/src/shop');",
        )
        .unwrap();
    database
}

fn put(database: &Connection, message: &Value) {
    let id = message["info"]["id"].as_str().unwrap();
    let info = with(message["info"].clone(), json!({"id": null}));
    database.execute("REPLACE INTO message VALUES (?, 'ses_1', 1, ?)", params![id, info.to_string()]).unwrap();
    for (place, part) in message["parts"].as_array().unwrap().iter().enumerate() {
        database
            .execute("REPLACE INTO part VALUES (?, ?, ?)", params![format!("{id}{place}"), id, part.to_string()])
            .unwrap();
    }
}

#[test]
fn the_database_reads_as_its_export_and_stays_as_it_was() {
    let folder = tempfile::Builder::new().prefix("a b%#").tempdir().unwrap();
    let path = folder.path().join("opencode.db");
    let database = create(&path);
    messages().iter().for_each(|message| put(&database, message));
    drop(database);
    let before = fs::read(&path).unwrap();

    let mut stored = Stored::default();
    stored.sync(&path).unwrap();
    assert_eq!(stored.conversations, read_bytes(export(json!({})).to_string()).conversations);
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (before, 1));
}

#[test]
fn rows_edited_in_the_log_are_read_until_the_session_rests() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("opencode.db");
    let database = create(&path);
    let mut cursor = None;
    let mut news = || {
        let mut stored = Stored { cursor: cursor.take(), ..Stored::default() };
        stored.sync(&path).unwrap();
        cursor.clone_from(&stored.cursor);
        stored.dialogue()
    };
    let unfinished = json!({"time": {"created": 1_790_000_001_000_i64}});
    put(&database, &reply("m1", unfinished, json!([question(json!({"status": "running"}))])));
    assert!(news().ends_with("(provisional)\n"));
    put(&database, &reply("m1", json!({}), json!([question(json!({"metadata": {"answers": [["Yes"]]}}))])));
    assert!(news().contains("person you: Yes"));
    assert_eq!(news(), "");
    put(&database, &user("m2", json!([text("Thanks.")])));
    assert!(news().ends_with("person you: Thanks. (provisional)\n"));
    assert!(companion(&path).unwrap().exists());
}

#[test]
fn version_2_has_flat_messages() {
    let state =
        json!({"status": "completed", "input": {"command": "ls"}, "content": [text("a")], "structured": {"exit": 1}});
    let call = json!({"type": "tool", "id": "c1", "name": "shell", "state": state});
    let messages = [
        json!({"id": "m1", "type": "user", "text": "List it."}),
        json!({"id": "m2", "type": "synthetic", "text": "yes"}),
        json!({"id": "m3", "type": "model-switched"}),
        json!({"id": "m4", "type": "assistant", "content": [text("Here."), call], "finish": "tool-calls"}),
    ];
    let exported = read_bytes(json!({"info": {"id": "ses_2"}, "messages": messages}).to_string());
    insta::assert_snapshot!(exported.dialogue(), @r"
    person you: List it.
    injected host: yes
    assistant opencode: Here. [call c1 ls runs shell]
    external tool: [result c1 exit_status=1 failed=true a]
    ");

    let file = tempfile::NamedTempFile::new().unwrap();
    let database = Connection::open(&file).unwrap();
    let tables = "PRAGMA synchronous = OFF; CREATE TABLE session_v2 (id); INSERT INTO session_v2 VALUES ('ses_2');
                  CREATE TABLE session_message (id, session_id, type, seq, data)";
    database.execute_batch(tables).unwrap();
    for (seq, message) in (0..4).zip(&messages).rev() {
        let data = with(message.clone(), json!({"id": null, "type": null})).to_string();
        let row = params![message["id"].as_str(), message["type"].as_str(), seq, data];
        database.execute("INSERT INTO session_message VALUES (?, 'ses_2', ?, ?, ?)", row).unwrap();
    }
    let mut stored = Stored::default();
    stored.sync(file.path()).unwrap();
    assert_eq!(stored.conversations, exported.conversations);
}
