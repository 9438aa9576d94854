use insta::assert_snapshot;
use owed_ledger::Attendance;
use serde_json::{Value, json};

use crate::support::{read_among, read_bytes};
use crate::write::with;

fn message(role: &str, block: Value) -> Value {
    json!({"role": role, "content": [block]})
}

fn text(role: &str, words: &str) -> Value {
    message(role, json!({"type": "text", "text": words}))
}

fn exchange(id: &str, name: &str, input: Value, result: Value) -> [Value; 2] {
    let result = with(json!({"type": "tool_result", "tool_use_id": id, "name": name}), result);
    [message("assistant", json!({"type": "tool_use", "id": id, "name": name, "input": input})), message("user", result)]
}

pub(crate) fn sample() -> Value {
    let runs =
        json!([{"result": "2 failed", "error": "Command exited with code 2", "success": false}, {"success": true}]);
    let refusal = json!({"is_error": true, "content": r#"{"error": "This tool call was rejected by the user."}"#});
    let messages = [
        &[text("user", "<user_input mode=\"act\"><mode_notice>Now acting.</mode_notice>Fix the totals.</user_input>")]
            [..],
        &exchange(
            "c1",
            "ask_question",
            json!({"question": "Which rate?", "options": ["Old", "New"]}),
            json!({"content": "New"}),
        ),
        &[with(text("user", "yes"), json!({"metadata": {"displayRole": "system", "userRunSpan": 0}}))],
        &exchange(
            "c2",
            "run_commands",
            json!({"commands": ["npm test", {"command": "ls", "args": ["-a"]}]}),
            json!({"content": runs}),
        ),
        &exchange("c3", "editor", json!({"path": "totals.js"}), refusal),
        &[text("assistant", "Shall I push?"), text("user", "<user_input mode=\"act\">yes</user_input>")],
        &[with(text("assistant", "Overloaded"), json!({"metadata": {"displayRole": "error"}}))],
    ];
    json!({"version": 1, "updated_at": "2026-03-01T10:00:00Z", "agent": "lead", "sessionId": "s1", "messages": messages.concat()})
}

pub(crate) fn older_sample() -> Value {
    let question = json!({"question": "Which rate?", "options": ["Old", "New"]}).to_string();
    let request = json!({"request": "<task>…</task>\n# Current Working Directory (/src/shop) Files\n"}).to_string();
    let rows = [
        ("say", "text", "Fix the totals."),
        ("say", "api_req_started", &request),
        ("say", "task_progress", "- [x] Read\n- [ ] Fix"),
        ("ask", "followup", &question),
        ("say", "user_feedback", "New"),
        ("say", "tool", r#"{"tool": "editedExistingFile", "path": "totals.js"}"#),
        ("ask", "command", "npm testREQ_APP"),
        ("ask", "command_output", "3 passed"),
        ("say", "command_output", "1 failed"),
        ("say", "completion_result", "Shall I push?HAS_CHANGES"),
        ("ask", "completion_result", ""),
        ("say", "user_feedback", "yes"),
        ("ask", "api_req_failed", "Overloaded"),
    ];
    let row = |(number, (side, kind, words)): (u64, (&str, &str, &str))| json!({"ts": 1772359200000 + number, "type": side, side: kind, "text": words});
    (0..).zip(rows).map(row).collect()
}

#[test]
fn a_session_gives_its_turns() {
    assert_snapshot!(read_bytes(format!("{:#}", sample())).dialogue(), @r"
    person you: Fix the totals.
    assistant cline: [dialog c1 ((1 Old, 2 New) Which rate?)]
    person you: New [dialog-closed (New) c1]
    injected host: yes
    assistant cline: [call c2 npm test runs run_commands] [call c2.1 ls -a runs run_commands]
    external tool: [result c2 exit_status=2 failed=true 2 failed]
    external tool: [result c2.1 exit_status=0]
    assistant cline: [call c3 writes editor (totals.js)]
    person you: [refused c3]
    assistant cline: Shall I push? [stopped]
    person you: yes
    injected host: Overloaded [failed error Overloaded]
    ");
}

#[test]
fn the_manifest_and_the_files_place_say_who_attends() {
    let about = |name: &str, agent: &str, interactive: bool| {
        let manifest = json!({"source": "cli", "interactive": interactive, "cwd": "/src/shop"}).to_string();
        let document = with(sample(), json!({"agent": agent})).to_string();
        let stored = read_among(&[(&format!("s1/{name}.messages.json"), &document), ("s1/s1.json", &manifest)]);
        assert_eq!(stored.conversation().folder.as_deref(), Some("/src/shop"));
        (stored.conversation().id.to_string(), stored.conversation().attendance)
    };
    assert_eq!(about("s1", "lead", true), ("s1".to_owned(), Attendance::Attended));
    assert_eq!(about("s1", "lead", false), ("s1".to_owned(), Attendance::Headless));
    assert_eq!(about("helper", "subagent", true), ("s1/helper".to_owned(), Attendance::Subagent));
}

#[test]
fn a_task_of_the_older_extension_gives_its_turns() {
    let stored = read_among(&[("tasks/17/ui_messages.json", &older_sample().to_string())]);
    let conversation = stored.conversation();
    assert_eq!((conversation.id.as_str(), conversation.folder.as_deref()), ("cline-17", Some("/src/shop")));
    assert_snapshot!(stored.dialogue(), @r"
    person you: Fix the totals.
    assistant cline: [task-list (Read done Read, Fix pending Fix)]
    assistant cline: [dialog 4 ((1 Old, 2 New) Which rate?)]
    person you: New [dialog-closed (New) 4]
    assistant cline: [call 6 writes editedExistingFile (totals.js)]
    assistant cline: [call 7 npm test runs execute_command]
    external tool: [result 7 3 passed⏎1 failed]
    assistant cline: Shall I push? [stopped]
    person you: yes
    injected host: Overloaded [failed error Overloaded]
    ");
}
