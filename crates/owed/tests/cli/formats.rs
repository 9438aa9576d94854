//! Files that name no conversation, and formats that are not logs.

use std::fs;

use serde_json::{Value, json};

use crate::harness::Home;

/// The same turns as a native file, a message array and a pasted chat. The person speaks first.
fn spellings(turns: &[&str]) -> [String; 3] {
    let spoken = |names: [&'static str; 2]| names.into_iter().cycle().zip(turns);
    let messages = spoken(["user", "assistant"]).map(|(role, text)| json!({"role": role, "content": text}));
    [
        spoken(["person", "assistant"])
            .map(|(origin, text)| format!("{}\n", json!({"origin": origin, "text": text})))
            .collect(),
        Value::from_iter(messages).to_string(),
        spoken(["User", "Assistant"]).map(|(label, text)| format!("{label}: {text}\n")).collect(),
    ]
}

fn states(items: &[Value]) -> Vec<String> {
    let mut states: Vec<_> =
        items.iter().filter(|item| item["waits_on"] == "person").map(|item| item["state"].to_string()).collect();
    states.sort();
    states
}

#[test]
fn files_that_open_alike_keep_their_own_ledgers() {
    for format in 0..3 {
        let home = Home::new();
        let chat = |turns: &[&str]| spellings(turns)[format].clone();
        let save = |name: &str, turns: &[&str]| fs::write(home.path(name), chat(turns)).unwrap();
        save("a", &["Hi.", "🈸 Deploy?"]);
        save("b", &["Hi.", "🈸 Deploy?", "yes"]);
        home.text(&["sync", "a", "b"]);
        save("a", &["Hi.", "🈸 Deploy?", "What time is it?"]);
        home.text(&["sync", "a", "b"]);
        assert_eq!(home.feed(&["sync", "-"], &chat(&["Hi.", "🈸 Rename it?"])).status, 0);
        let items = home.items(&["list", "--all"]);
        assert_eq!(states(&items), ["\"closed\"", "\"open\"", "\"open\""], "{items:#?}");

        fs::rename(home.path("a"), home.path("moved")).unwrap();
        assert_eq!(home.text(&["sync", "moved", "b"]), "Nothing new.\n");
        let read = home.json(&["read", "b", "moved"]);
        let turns = |place: usize| read["conversations"][place]["turns"].as_array().unwrap().len();
        assert_eq!((turns(0), turns(1)), (3, 3));
    }
}

#[test]
fn a_folder_search_takes_no_notes_for_chats() {
    let home = Home::new();
    let chat = "User: Hi.\nAssistant: 🈸 Deploy?\n";
    home.append("notes/a.txt", chat);
    home.append("notes/a.md", chat);
    let ran = home.run(&["sync", "notes"]);
    assert!(ran.stdout.is_empty() && ran.stderr.contains("no transcript in notes"), "{ran:?}");
    home.text(&["sync", "notes/a.md"]);
    assert!(home.text(&[]).contains("  pasted chat · "));
    assert_eq!(home.item("Deploy")["listed"], true);
}

#[test]
fn a_change_that_is_only_in_opencodes_log_is_noticed() {
    let home = Home::new();
    let database = rusqlite::Connection::open(home.append(".local/share/opencode/opencode.db", "")).unwrap();
    let run = |statements| database.execute_batch(statements).unwrap();
    run("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
         CREATE TABLE session_v2 (id); CREATE TABLE session_message (id, session_id, type, seq, data);
         INSERT INTO session_v2 VALUES ('ses_1');
         INSERT INTO session_message VALUES ('m1', 'ses_1', 'assistant', 1, json_object('text', '🈸 Deploy?', 'finish', 'stop'));");
    home.text(&["sync"]);
    assert_eq!(home.item("Deploy")["state"], "open");
    run("INSERT INTO session_message VALUES ('m2', 'ses_1', 'user', 2, json_object('text', 'yes'))");
    home.text(&["sync"]);
    assert_eq!(home.item("Deploy")["outcome"], "accepted");
}

#[test]
fn an_imported_conversation_is_headed_by_its_source_and_title() {
    let home = Home::new();
    let messages = [("human", "Hi."), ("assistant", "🈸 Deploy?")]
        .map(|(sender, text)| json!({"uuid": sender, "sender": sender, "text": text}));
    let export = json!([{"uuid": "684915fa", "name": "Release day", "chat_messages": messages}]);
    home.append("export/conversations.json", export.to_string());
    home.text(&["sync", "export"]);
    assert_eq!(home.item("Deploy")["title"], "Release day");
    assert!(home.text(&[]).contains("  claude.ai · Release day\n"));
    assert_eq!(home.text(&["sync", "export"]), "Nothing new.\n");
}
