use std::fs;
use std::path::Path;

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

fn at(minute: u32) -> String {
    format!("2026-03-01T10:{minute:02}:00Z")
}

fn started() -> Value {
    with(header(), json!({"startTime": at(1)}))
}

fn resumed() -> Value {
    json!({"$set": {"sessionId": "g1"}})
}

fn prompt(minute: u32, text: &str) -> Value {
    with(message(&minute.to_string(), "user", json!([{"text": text}])), json!({"timestamp": at(minute)}))
}

fn shown_as(prompt: Value, text: &str) -> Value {
    with(prompt, json!({"displayContent": [{"text": text}]}))
}

/// An entry of `logs.json`.
fn typed(session: &str, minute: u32, line: &str) -> Value {
    json!({"sessionId": session, "messageId": 0, "type": "user", "message": line, "timestamp": at(minute)})
}

/// Reads a session in the client's own folder, which also holds these files.
fn in_project(files: &[(&str, String)], records: impl IntoIterator<Item = Value>) -> Stored {
    let project = tempfile::tempdir().unwrap();
    fs::create_dir(project.path().join("logs")).unwrap();
    files.iter().for_each(|(name, text)| fs::write(project.path().join(name), text).unwrap());
    in_chats(project.path(), &[started()].into_iter().chain(records).collect::<Vec<_>>())
}

/// Syncs after each record, so that the cursor has to carry what is known.
fn in_chats(project: &Path, records: &[Value]) -> Stored {
    let path = project.join("chats/session-1.jsonl");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut stored = Stored::default();
    for count in 1..=records.len() {
        fs::write(&path, jsonl(&records[..count])).unwrap();
        stored.sync(&path).unwrap();
    }
    stored
}

fn origins(stored: &Stored) -> String {
    stored.dialogue().lines().filter_map(|line| line.split(' ').next()).collect::<Vec<_>>().join(" ")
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
fn the_clients_own_prompts_are_injected() {
    for own in [
        "[System: You successfully executed a tool but returned an empty response. Please analyze the tool output.]",
        "[System: You previously generated thoughts but failed to provide a final user-facing response.]",
        "[System: You previously returned an empty response with no text or thoughts.]",
        "System: Potential loop detected. Details: Repetitive patterns identified.",
        "System: Please continue.",
        "Here is the user's editor context as a JSON object. This is for your information only.",
        "Here is a summary of changes in the user's editor context, in JSON format.",
        "User has manually exited Plan Mode. Switching to Default mode.",
        "- **Workspace Directories:**\n  - /src/shop",
        "### [System Note: Conversation History Truncated]",
        "[Continuing from previous AI thoughts...]",
        "<intent_summary>They agreed.</intent_summary>",
    ] {
        let stored = log([prompt(1, "yes"), prompt(2, own), shown_as(prompt(3, own), "yes")]);
        assert_eq!(origins(&stored), "person injected injected", "{own}");
    }
}

#[test]
fn what_is_sent_under_the_last_request_is_not_that_request_again() {
    let after_call = with(prompt(4, "Please continue."), json!({"displayContent": [{"functionResponse": {}}]}));
    assert_snapshot!(log([
        prompt(1, "yes"),
        shown_as(prompt(2, "Please continue."), "yes"),
        shown_as(prompt(3, "A hook wants tests."), "yes"),
        after_call,
        shown_as(prompt(5, "yes<hook_context>Still open.</hook_context>"), "yes"),
        prompt(6, "Please continue."),
        shown_as(prompt(7, "Review a.rs."), "/review"),
        shown_as(prompt(8, "Review b.rs."), "/review"),
        shown_as(prompt(9, "Please continue."), "/review"),
    ]).dialogue(), @"
    person you: yes
    injected host: Please continue.
    injected host: A hook wants tests.
    injected host: Please continue.
    person you: yes
    person you: Please continue.
    person you: [command review]
    person you: [command review]
    injected host: Please continue.
    ");
}

#[test]
fn a_prompt_that_the_terminal_did_not_log_is_a_scripts() {
    let elsewhere = [typed("g0", 0, "yes"), typed("g0", 2, "no"), typed("g0", 3, "yes")];
    for files in [vec![], vec![("logs.json", json!(elsewhere).to_string())]] {
        let stored = in_project(&files, [prompt(2, "yes"), resumed(), prompt(20, "yes")]);
        assert_eq!(
            (origins(&stored), stored.conversation().attendance),
            ("unknown unknown".into(), Attendance::Headless)
        );
    }
    let command = |minute, words| shown_as(prompt(minute, words), "/review");
    assert_eq!(
        origins(&in_project(&[], [command(2, "Review."), command(3, "A hook wants tests.")])),
        "unknown unknown"
    );
}

#[test]
fn each_launch_of_a_session_is_judged_alone() {
    let files = [("logs.json", json!([typed("g1", 3, "yes"), typed("g1", 31, "/quit")]).to_string())];
    let stored = in_project(&files, [prompt(2, "yes"), resumed(), prompt(30, "yes"), resumed(), prompt(32, "yes")]);
    assert_eq!(origins(&stored), "unknown person unknown");
    assert_eq!(stored.conversation().attendance, Attendance::Attended);
}

#[test]
fn a_typed_prompt_stays_the_persons() {
    let shell = "I ran the following shell command:\n```sh\nls\n```";
    for (line, record) in [
        ("yes", prompt(2, "yes")),
        ("yes", shown_as(prompt(2, "yes<hook_context>Still open.</hook_context>"), " yes\n")),
        ("/review", shown_as(prompt(2, "Review a.rs."), "/review")),
        ("See @a", prompt(2, "See @a.rs")),
        ("ls", prompt(2, shell)),
    ] {
        // The id is that of the session before `/clear`.
        let stored = in_project(&[("logs.json", json!([typed("g0", 2, line)]).to_string())], [record]);
        assert_eq!(
            (origins(&stored), stored.conversation().attendance),
            ("person".into(), Attendance::Attended),
            "{line}"
        );
    }
    // An editor logs nothing, but only a launch's first prompt can be that of `gemini -p`.
    assert_eq!(origins(&in_project(&[], [prompt(2, "Tidy up."), prompt(3, "yes")])), "unknown person");
}

#[test]
fn a_log_that_cannot_tell_takes_nothing_from_the_person() {
    let reset = |name| vec![("logs.json", "[]".to_owned()), (name, String::new())];
    for files in [vec![("logs.json", "[{".to_owned())], reset("logs.json.invalid_json.1800000000000.bak")] {
        assert_eq!(origins(&in_project(&files, [prompt(2, "yes")])), "person");
    }
    assert_eq!(origins(&in_project(&reset("logs.json.invalid_json.1700000000000.bak"), [prompt(2, "yes")])), "unknown");
    assert_eq!(origins(&in_project(&[], [with(prompt(2, ""), json!({"content": "yes"}))])), "person");

    let project = tempfile::tempdir().unwrap();
    assert_eq!(origins(&in_chats(project.path(), &[started(), prompt(2, "yes")])), "person", "a copy");
    fs::create_dir(project.path().join("logs")).unwrap();
    let document = with(started(), json!({"messages": [prompt(2, "yes")]}));
    assert_eq!(origins(&in_chats(project.path(), &[document])), "person");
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
