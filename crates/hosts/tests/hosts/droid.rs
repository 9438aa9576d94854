use insta::assert_snapshot;
use owed_ledger::{Attendance, Origin};
use serde_json::{Value, json};

use crate::support::{jsonl, read, read_among};
use crate::write::with;

fn session(header: Value, rows: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let header = with(json!({"type": "session_start", "id": "s1", "title": "Totals", "cwd": "/src/shop"}), header);
    let name = |(number, row): (usize, Value)| match row.get("role") {
        Some(_) => {
            json!({"type": "message", "id": format!("m{number}"), "timestamp": 1772359200 + number, "message": row})
        }
        None => row,
    };
    [header].into_iter().chain((1..).zip(rows).map(name)).collect()
}

fn text(role: &str, words: &str) -> Value {
    json!({"role": role, "content": [{"type": "text", "text": words}]})
}

fn calls(id: &str, name: &str, input: Value) -> Value {
    json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": name, "input": input}]})
}

fn result(id: &str, is_error: bool, content: &str) -> Value {
    json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": content}]})
}

pub(crate) fn sample() -> Vec<Value> {
    let form = "1. [question] Which rate?\n[topic] Rate\n[option] Old\n[option] New\n\n2. [question] Where? (multi)\n[option] Here";
    let hook = json!({"exitCode": 0, "stdout": r#"{"decision": "block", "reason": "yes"}"#});
    let rows = [
        with(text("user", "Tools are deferred."), json!({"visibility": "llm_only"})),
        text("user", "<system-reminder>Be brief.</system-reminder>\nFix the totals."),
        calls("c1", "TodoWrite", json!({"todos": "1. [completed] Read\n2. [in_progress] Fix"})),
        calls("c2", "AskUser", json!({"questionnaire": form})),
        result("c2", false, "1. [question] Which rate?\n[answer] New\n\n2. [question] Where?\n[answer] Here"),
        calls("c3", "Execute", json!({"command": "git commit -am Fix"})),
        result("c3", false, "[main 1a2b3c4] Fix\n\n[Process exited with code 0]"),
        calls("c4", "Edit", json!({"file_path": "totals.rs"})),
        result("c4", true, "Error: Tool execution cancelled by user"),
        text("assistant", "Shall I push?"),
        json!({"role": "user", "content": [], "visibility": "user_only", "hookEventName": "Stop", "hookResults": [hook]}),
        text("user", "yes"),
        text("assistant", "I need your word."),
        json!({"type": "agent_turn_outcome", "reason": "completed"}),
        text("user", "Push it."),
        with(text("user", "Your credits are spent.\n\nBuy more."), json!({"visibility": "user_only"})),
        json!({"type": "agent_turn_outcome", "reason": "model_usage_exhausted"}),
    ];
    session(json!({}), rows)
}

#[test]
fn a_session_gives_its_turns() {
    assert_snapshot!(read(&sample()).dialogue(), @r"
    person you: Fix the totals.
    assistant droid: [task-list (Read done Read, Fix started Fix)]
    assistant droid: [dialog c2 ((1 Old, 2 New) Which rate?, (1 Here) Where?)]
    person you: New⏎Here [dialog-closed (New, Here) c2]
    assistant droid: [call c3 git commit -am Fix runs Execute]
    external tool: [result c3 exit_status=0 [main 1a2b3c4] Fix] [commit 1a2b3c4 Fix]
    assistant droid: [call c4 writes Edit (totals.rs)]
    person you: [refused c4]
    assistant droid: Shall I push? [stopped]
    injected host: yes
    assistant droid: I need your word. [stopped]
    person you: Push it.
    injected host: Your credits are spent. [failed usage-limit Your credits are spent.]
    ");
}

#[test]
fn a_scripts_and_an_agents_prompts_are_not_the_persons() {
    let log = |header| jsonl(&session(header, [text("user", "yes")]));
    let scripted =
        read_among(&[("s1.jsonl", &log(json!({}))), ("s1.settings.json", r#"{"tags": [{"name": "exec"}]}"#)]);
    assert_eq!(scripted.conversation().attendance, Attendance::Headless);
    let spawned = read_among(&[("s1.jsonl", &log(json!({"callingSessionId": "s0"})))]);
    assert_eq!(spawned.conversation().spawned_by(), Some(&"s0".into()));
    let origins: Vec<_> = scripted.turns().chain(spawned.turns()).map(|turn| turn.origin).collect();
    assert_eq!(origins, [Origin::Unknown, Origin::Peer]);
}
