use std::fs;

use insta::assert_snapshot;
use owed_ledger::Attendance;
use serde_json::{Value, json};

use crate::support::{Stored, jsonl, read, read_bytes, read_in_pieces, try_read};
use crate::write::gemini::*;
use crate::write::with;

fn log(records: impl IntoIterator<Item = Value>) -> Stored {
    read(&[header()].into_iter().chain(records).collect::<Vec<_>>())
}

fn document(messages: &[Value]) -> String {
    format!("{{\n  \"sessionId\": \"g1\",\n  \"projectHash\": \"ab12\",\n  \"messages\": {:#}\n}}", json!(messages))
}

#[test]
fn a_log_and_a_document_give_the_same_turns() {
    let messages = [
        message("0", "user", "<session_context>\n- **Workspace Directories:**\n  - /src/shop\n</session_context>"),
        message(
            "1",
            "user",
            json!([{"text": "Commit @a.rs"}, {"text": "\n--- Content from referenced files ---"}, {"text": "fn a"}]),
        ),
        calls(
            "2",
            "Committing.",
            "run_shell_command",
            json!({"command": "git commit"}),
            "Output: [main 1a2b3c4] Split\nProcess Group PGID: 7",
        ),
        message("3", "user", json!([{"functionResponse": {}}, {"text": "yes"}])),
        message("4", "info", "Request cancelled."),
        message("5", "gemini", json!([{"text": "Hmm.", "thought": true}, {"text": "Push?"}])),
    ];
    let mut records = messages.to_vec();
    records.splice(2..2, [message("2", "gemini", "Committing."), json!({"$set": {"lastUpdated": "now"}})]);
    records.push(json!({"$set": {"messages": messages}}));
    let (log, document) = (log(records), document(&messages));
    assert_eq!(log.conversations, read_bytes(&document).conversations);
    assert_eq!(log.conversations, read_in_pieces(document.as_bytes(), (0..=document.len()).collect()).conversations);
    assert_eq!(log.conversations, read_bytes(document.replace('\n', "")).conversations);
    assert_eq!(log.conversation().project(), Some("shop"));
    assert_snapshot!(log.dialogue(), @"
    person you: Commit @a.rs
    assistant gemini: Committing. [call c git commit runs run_shell_command]
    external tool: [result c exit_status=0 [main 1a2b3c4] Split] [commit 1a2b3c4 Split]
    person you: [interrupted]
    assistant gemini: Push? (provisional)
    ");
}

#[test]
fn a_nudge_is_not_the_prompt_that_is_shown_in_its_place() {
    let nudge = with(message("1", "user", "[owed] Still open."), json!({"displayContent": [{"text": "Fix it."}]}));
    assert!(log([nudge]).dialogue().starts_with("injected"));
}

#[test]
fn dialogs_plans_and_rewinds() {
    let questions = json!({"questions": [{"question": "Which store?"}]});
    assert_snapshot!(log([
        calls("1", "", "ask_user", questions.clone(), r#"{"answers":{"0":"SQLite"}}"#),
        calls("2", "", "ask_user", questions, "User dismissed ask_user dialog without answering."),
        calls("3", "", "exit_plan_mode", json!({"plan_filename": "split.md"}), "Plan rejected. User feedback: Too big.\n\nThe plan is stored at: x"),
        calls("4", "", "write_todos", json!({"todos": [{"description": "Split", "status": "pending"}]}), ""),
        json!({"$rewindTo": "3"}),
    ]).dialogue(), @"
    assistant gemini: [dialog c (() Which store?)]
    person you: SQLite [dialog-closed (SQLite) c]
    assistant gemini: [dialog c (() Which store?)]
    external tool: [dialog-closed (null) c]
    assistant gemini: [plan c split.md]
    person you: Too big. [plan-decided approved=false c]
    assistant gemini: [task-list (Split pending Split)]
    external tool: [result c]
    person you: [rewound 3]
    ");
}

#[test]
fn the_history_that_a_summary_restates_is_not_said_again() {
    let summary = |id| message(id, "user", "<state_snapshot>They agreed.</state_snapshot>");
    let restated = || [summary("3"), message("4", "user", "Tidy up."), message("5", "gemini", "Tabs?")];
    for lines in [vec![], restated().to_vec()] {
        let before = [message("1", "user", "Tidy up."), message("2", "gemini", "Tabs?")];
        let checkpoint = json!({"$set": {"messages": restated()}});
        let after = [checkpoint.clone(), message("6", "user", "yes"), checkpoint];
        assert_eq!(
            log(before.into_iter().chain(lines).chain(after)).dialogue(),
            "person you: Tidy up.\nassistant gemini: Tabs?\n\
             injected host: <state_snapshot>They agreed.</state_snapshot> [compacted]\nperson you: yes\n"
        );
    }
}

#[test]
fn the_project_and_the_parent_come_from_the_files_place() {
    let project = tempfile::tempdir().unwrap();
    let path = project.path().join("chats/g0/g1.jsonl");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(project.path().join(".project_root"), "/src/shop\n").unwrap();
    fs::write(&path, jsonl(&[with(header(), json!({"kind": "subagent"})), message("1", "user", "yes")])).unwrap();
    let mut stored = Stored::default();
    stored.sync(&path).unwrap();
    let conversation = stored.conversation();
    assert_eq!((conversation.attendance, &conversation.parent), (Attendance::Subagent, &Some("g0".into())));
    assert_eq!((conversation.project(), stored.dialogue().as_str()), (Some("shop"), "peer peer: yes\n"));
}

#[test]
fn a_damaged_document_says_where() {
    let error = try_read("chat.json", document(&[]).replace("[]", "[,]")).unwrap_err().to_string();
    assert!(error.contains("chat.json is a damaged JSON document") && error.contains("line 4"), "{error}");
}
