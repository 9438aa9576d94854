use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{jsonl, read_among, read_bytes};
use crate::write::with;

fn request(id: &str, words: &str, response: Value) -> Value {
    json!({"requestId": id, "timestamp": 1772359200000_u64, "message": {"text": words}, "response": response})
}

fn document(requests: Value) -> Value {
    json!({"version": 3, "responderUsername": "Copilot", "requests": requests, "sessionId": "s1"})
}

pub(crate) fn sample() -> Value {
    let terminal = |id: &str, confirmed: Value, state: Value| {
        let data = json!({"kind": "terminal", "commandLine": {"original": "npm test"}, "terminalCommandState": state});
        json!({"kind": "toolInvocationSerialized", "toolId": "run", "toolCallId": id, "isConfirmed": confirmed, "toolSpecificData": data})
    };
    let questions = json!([{"id": "q", "title": "Rate", "message": "Which rate?", "options": [{"label": "Old"}]}]);
    let response = json!([
        {"kind": "thinking", "value": "Should I?"},
        {"value": "I changed "},
        {"kind": "inlineReference", "inlineReference": {"path": "/src/shop/totals.js"}},
        {"value": ".\n```\n"},
        {"kind": "textEditGroup", "uri": {"path": "/src/shop/totals.js"}},
        {"value": "\n```\n"},
        terminal("c1", json!({"type": 4}), json!({"exitCode": 1})),
        terminal("c2", json!({"type": 4}), Value::Null),
        terminal("c3", json!({"type": 5}), Value::Null),
        {"kind": "questionCarousel", "questions": questions, "isUsed": true, "data": {"q": {"selectedValue": "Old"}}},
        {"kind": "questionCarousel", "questions": questions, "isUsed": true, "autoReply": true, "data": {"q": "Old"}},
        {"value": "Shall I push?"},
    ]);
    document(json!([
        request("r1", "Fix the totals.", response),
        with(request("r2", "yes", json!([])), json!({"isSystemInitiated": true, "modelState": {"value": 2}})),
        with(request("r3", "Go on.", json!([])), json!({"result": {"errorDetails": {"message": "Over your quota."}}})),
    ]))
}

#[test]
fn a_document_gives_its_turns_and_its_workspace() {
    let laid_out = format!("{:#}", sample());
    let folder = |address: &str| {
        let noted = json!({"folder": address}).to_string();
        let stored = read_among(&[("0a/chatSessions/s1.json", &laid_out), ("0a/workspace.json", &noted)]);
        stored.conversation().folder.clone().unwrap()
    };
    let addresses = ["file:///src/my%20shop", "file:///c%3A/src/shop", "vscode-remote://wsl%2Bubuntu/src/shop"];
    assert_eq!(addresses.map(folder), ["/src/my shop", r"c:\src\shop", "/src/shop"]);
    assert_snapshot!(read_bytes(laid_out).dialogue(), @r"
    person you: Fix the totals.
    assistant copilot: I changed `totals.js`.⏎```⏎⏎``` [call r1-4 writes edit (/src/shop/totals.js)] [call c1 npm test runs run]
    external tool: [result r1-4]
    external tool: [result c1 exit_status=1 failed=true]
    assistant copilot: [call c2 npm test runs run]
    assistant copilot: [call c3 npm test runs run]
    person you: [refused c3]
    assistant copilot: [dialog r1-9 ((1 Old) Which rate?)]
    person you: Old [dialog-closed (Old) r1-9]
    assistant copilot: [dialog r1-10 ((1 Old) Which rate?)]
    external tool: [dialog-closed (null) r1-10]
    assistant copilot: Shall I push? [stopped]
    external tool: yes
    person you: [interrupted]
    person you: Go on. (provisional)
    injected host: Over your quota. [failed usage-limit Over your quota.] (provisional)
    ");
}

#[test]
fn a_log_of_edits_is_played_and_a_dropped_request_is_taken_back() {
    let pending = |request| json!([with(request, json!({"modelState": {"value": 0}}))]);
    let stored = read_bytes(jsonl(&[
        json!({"kind": 0, "v": document(json!([]))}),
        json!({"kind": 2, "k": ["requests"], "v": pending(request("r1", "Tidy.", json!([{"value": "Shall"}])))}),
        json!({"kind": 2, "k": ["requests", 0, "response"], "i": 0, "v": [{"value": "Shall I drop it?"}]}),
        json!({"kind": 1, "k": ["requests", 0, "modelState"], "v": {"value": 1}}),
        json!({"kind": 1, "k": ["customTitle"], "v": "Tidying"}),
        json!({"kind": 2, "k": ["requests"], "v": [request("r2", "yes", json!([]))]}),
        json!({"kind": 2, "k": ["requests"], "i": 1, "v": pending(request("r3", "no", json!([])))}),
        json!({"kind": 1, "k": ["requests", 0, "vote"], "v": 1}),
        json!({"kind": 2, "k": ["requests", 1, "response"], "v": [{"kind": "confirmation", "title": "Keep going?"}]}),
    ]));
    assert_eq!(stored.conversation().title.as_deref(), Some("Tidying"));
    assert_snapshot!(stored.dialogue(), @r"
    person you: Tidy.
    assistant copilot: Shall I drop it? [stopped]
    person you: yes
    person you: [rewound r2]
    person you: no (provisional)
    assistant copilot: [dialog r3-0 (() Keep going?)] (provisional)
    ");
}
