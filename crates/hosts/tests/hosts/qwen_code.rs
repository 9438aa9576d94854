use insta::assert_snapshot;
use owed_hosts::prompt_anchor;
use serde_json::{Value, json};

use crate::support::read;
use crate::write::claude::session;
use crate::write::with;

fn message(kind: &str, part: Value) -> Value {
    json!({"type": kind, "message": {"parts": [part]}})
}

fn text(kind: &str, words: &str) -> Value {
    message(kind, json!({"text": words}))
}

fn calls(id: &str, name: &str, args: Value) -> Value {
    message("assistant", json!({"functionCall": {"id": id, "name": name, "args": args}}))
}

fn responds(id: &str, response: Value) -> Value {
    message("tool_result", json!({"functionResponse": {"id": id, "response": response}}))
}

fn system(subtype: &str, payload: Value) -> Value {
    json!({"type": "system", "subtype": subtype, "systemPayload": payload})
}

fn request(name: &str, prompt: &str) -> Value {
    let event = json!({"event.name": name, "prompt_id": prompt, "error_message": "Slow down", "status_code": 429});
    system("ui_telemetry", json!({"uiEvent": event}))
}

pub(crate) fn sample() -> Vec<Value> {
    let questions = json!([{"question": "Which rate?", "options": [{"label": "Old"}]}, {"question": "Where?"}]);
    let shown = json!({"toolCallResult": {"resultDisplay": {"answers": [{"question": "Where?", "answer": "Here"}]}}});
    let form = "Command: make test\nDirectory: (root)\nOutput: 2 failed\nError: (none)\nExit Code: 2\nSignal: (none)";
    session([
        system("custom_title", json!({"customTitle": "Totals"})),
        with(
            text("user", "Fix @totals.rs and all that is in it"),
            json!({"systemPayload": {"displayText": "Fix it."}}),
        ),
        message("assistant", json!({"text": "Should I?", "thought": true})),
        calls("c1", "ask_user_question", json!({"questions": questions})),
        with(responds("c1", json!({"output": "Answered."})), shown),
        calls("c2", "run_shell_command", json!({"command": "make test"})),
        responds("c2", json!({"error": form})),
        with(text("user", "Be quick."), json!({"subtype": "mid_turn_user_message"})),
        calls("c3", "tool_call", json!({"name": "exit_plan_mode", "arguments": {"plan": "Round it."}})),
        responds("c3", json!({"output": "User approved. Go on."})),
        text("assistant", "Shall I push?"),
        with(text("user", "yes"), json!({"subtype": "cron"})),
        text("user", "Push it."),
        request("qwen-code.api_error", "side-query"),
        with(system("rewind", json!({})), json!({"parentUuid": "u12"})),
        text("user", "Wait."),
        request("qwen-code.api_error", "s1########3"),
    ])
}

#[test]
fn a_chat_gives_its_turns_although_its_envelope_is_another_hosts() {
    let stored = read(&sample());
    assert_eq!(
        (stored.conversation().format.name(), stored.conversation().title.as_deref()),
        ("qwen-code", Some("Totals"))
    );
    assert_snapshot!(stored.dialogue(), @r"
    person you: Fix it.
    assistant qwen: [dialog c1 ((1 Old) Which rate?, () Where?)]
    person you: Here [dialog-closed (null, Here) c1]
    assistant qwen: [call c2 make test runs run_shell_command]
    external tool: [result c2 exit_status=2 failed=true 2 failed]
    person you: Be quick. [queued]
    assistant qwen: [plan c3 Round it.]
    person you: [plan-decided approved=true c3]
    assistant qwen: Shall I push? [stopped]
    injected host: yes
    person you: Push it.
    person you: [rewound u13]
    person you: Wait.
    injected host: Slow down [failed usage-limit Slow down]
    ");
}

#[test]
fn a_reply_has_the_anchor_of_its_hook_unless_that_id_was_used_before() {
    let exchange =
        || [text("user", "Go."), request("qwen-code.api_response", "s1########0"), text("assistant", "Push?")];
    let anchors = read(&session(exchange().into_iter().chain(exchange()))).anchors();
    assert_eq!(anchors[1], prompt_anchor("s1########0"));
    assert_ne!(anchors[3], anchors[1]);
}
