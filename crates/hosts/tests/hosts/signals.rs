//! What a hook's payload says of the agent.

use owed_hosts::{Signal, with_hooks};
use owed_ledger::{Failure, FailureKind};
use serde_json::{Value, json};

use crate::write::with;

fn signal(event: &str, fields: Value) -> Option<Signal> {
    let payload = with(json!({"hook_event_name": event, "session_id": "one"}), fields).to_string();
    with_hooks().next().unwrap().1.read(payload.as_bytes()).unwrap().signal()
}

fn blocked(call: &str) -> Option<Signal> {
    Some(Signal::Blocked { call: Some(call.to_owned()).filter(|call| !call.is_empty()) })
}

#[test]
fn a_permission_request_names_its_call_briefly_and_without_secrets() {
    for (tool, input, call) in [
        ("Bash", json!({"command": "API_KEY=k3yZq81mXv0pLr7Tt make"}), "API_KEY=[redacted] make"),
        ("Bash", json!({"command": "é".repeat(5000)}), &format!("{}…", "é".repeat(199))),
        ("Edit", json!({"file_path": "/src/a.rs", "new_string": "b"}), "Edit /src/a.rs"),
        ("AskUserQuestion", json!({"questions": [{"question": "Tabs?"}]}), "Tabs?"),
        ("mcp__docs__find", json!(["of", "any", "shape"]), "mcp__docs__find"),
    ] {
        assert_eq!(signal("PermissionRequest", json!({"tool_name": tool, "tool_input": input})), blocked(call));
    }
}

#[test]
fn a_notification_counts_by_its_type() {
    for (kind, details, expected) in [
        ("permission_prompt", json!(null), blocked("")),
        ("elicitation_dialog", json!(null), blocked("Sign in")),
        ("ToolPermission", json!({"type": "exec", "command": "make"}), blocked("make")),
        ("ToolPermission", json!({"type": "edit", "filePath": "/src/a.rs"}), blocked("edit /src/a.rs")),
        ("ToolPermission", json!({"type": "ask_user"}), blocked("")),
        ("idle_prompt", json!(null), Some(Signal::Idle)),
        ("auth_success", json!(null), None),
    ] {
        let fields = json!({"notification_type": kind, "message": "Sign in", "details": details});
        assert_eq!(signal("Notification", fields), expected, "{kind}");
    }
}

#[test]
fn the_other_events_tell_of_work_and_its_end() {
    let failed = |kind, message: &str| Some(Signal::Failed(Failure { kind, message: message.into(), resets_at: None }));
    let limited = json!({"error": "rate_limit", "last_assistant_message": "Out until 1pm"});
    for (event, fields, expected) in [
        ("StopFailure", limited, failed(FailureKind::UsageLimit, "Out until 1pm")),
        ("StopFailure", json!({"error": "server_error"}), failed(FailureKind::Error, "server_error")),
        ("Interrupt", json!({"source": "user"}), Some(Signal::Interrupted)),
        ("SessionEnd", json!({}), Some(Signal::Ended)),
        ("PreToolUse", json!({}), Some(Signal::Working)),
        ("PostToolUse", json!({}), Some(Signal::Working)),
        ("PreCompact", json!({}), None),
    ] {
        assert_eq!(signal(event, fields), expected, "{event}");
    }
}
