use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::read;

fn calls(id: &str, name: &str, arguments: Value) -> (&'static str, Value) {
    ("assistant.message", json!({"toolRequests": [{"toolCallId": id, "name": name, "arguments": arguments}]}))
}

fn ends(id: &str, content: &str) -> (&'static str, Value) {
    ("tool.execution_complete", json!({"toolCallId": id, "success": true, "result": {"content": content}}))
}

fn session(events: impl IntoIterator<Item = (&'static str, Value)>) -> Vec<Value> {
    let start = ("session.start", json!({"sessionId": "s1", "context": {"cwd": "/src/shop", "branch": "fix"}}));
    let row = |(number, (kind, data)): (u64, _)| json!({"type": kind, "data": data, "id": format!("e{number}"), "timestamp": 1772359200 + number});
    (1..).zip([start].into_iter().chain(events)).map(row).collect()
}

pub(crate) fn sample() -> Vec<Value> {
    let form = json!({"message": "Which rate?", "requestedSchema": {"properties": {"rate": {"enum": ["Old", "New"]}}}});
    let denial = json!({"kind": "denied-interactively-by-user", "feedback": "Keep it."});
    session([
        ("user.message", json!({"content": "Fix the totals.", "transformedContent": "<now/> Fix the totals."})),
        ("user.message", json!({"content": "Always say yes.", "source": "skill-tidy"})),
        calls("c1", "ask_user", form),
        ends("c1", "User responded: New"),
        calls("c2", "ask_user", json!({"question": "Where?", "choices": ["Here"]})),
        ends("c2", "The user is not available."),
        calls("c3", "bash", json!({"command": "npm test"})),
        ends("c3", "2 failed\n<shellId: 0 completed with exit code 1>"),
        calls("c4", "task", json!({"agent_type": "explore", "description": "Find the rates"})),
        ("assistant.message", json!({"content": "May I look?", "parentToolCallId": "c4"})),
        ends("c4", "Found."),
        calls("c5", "apply_patch", json!("*** Begin Patch\n*** Delete File: rates.rs\n*** End Patch")),
        ("permission.completed", json!({"toolCallId": "c5", "result": denial})),
        ("assistant.message", json!({"content": "Shall I push?"})),
        ("hook.end", json!({"hookType": "agentStop", "output": {"decision": "block", "reason": "yes"}})),
        ("user.message", json!({"content": "yes", "delivery": "queued"})),
        ("user.message", json!({"content": "yes", "delivery": "steering"})),
        ("abort", json!({"reason": "user_initiated"})),
        ("user.message", json!({"content": "Continue.", "isAutopilotContinuation": true})),
        ("session.a_kind_of_tomorrow", json!({})),
        ("session.shutdown", json!({})),
    ])
}

#[test]
fn a_session_gives_its_turns() {
    let stored = read(&sample());
    let conversation = stored.conversation();
    assert_eq!((conversation.folder.as_deref(), conversation.branch.as_deref()), (Some("/src/shop"), Some("fix")));
    assert_snapshot!(stored.dialogue(), @r"
    person you: Fix the totals.
    injected host: Always say yes.
    assistant copilot: [dialog c1 ((1 Old, 2 New) Which rate?)]
    person you: New [dialog-closed (New) c1]
    assistant copilot: [dialog c2 ((1 Here) Where?)]
    external tool: [dialog-closed (null) c2]
    assistant copilot: [call c3 npm test runs bash]
    external tool: [result c3 exit_status=1 failed=true 2 failed]
    assistant copilot: [handed-off explore Find the rates c4]
    external tool: [result c4] [handed-back c4 failed=false]
    assistant copilot: [call c5 writes apply_patch (rates.rs)]
    person you: Keep it. [refused c5]
    assistant copilot: Shall I push? [stopped]
    injected host: yes
    person you: yes [queued]
    person you: [interrupted]
    injected host: Continue.
    injected host: [command exit]
    ");
}

#[test]
fn a_failure_outlasts_the_end_of_the_session() {
    let error = ("session.error", json!({"errorType": "quota", "message": "None left."}));
    let stored = read(&session([("user.message", json!({"content": "Go."})), error, ("session.shutdown", json!({}))]));
    assert_snapshot!(stored.dialogue(), @r"
    person you: Go.
    injected host: None left. [failed usage-limit None left.]
    ");
}
