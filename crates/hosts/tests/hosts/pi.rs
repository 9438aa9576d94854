use insta::assert_snapshot;
use owed_ledger::undone_positions;
use serde_json::{Value, json};

use crate::support::read;
use crate::write::with;

/// Entries are named `e1` and so on, and each follows the last unless it names a parent.
fn session(id: &str, entries: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let header =
        json!({"type": "session", "version": 3, "id": id, "timestamp": "2026-03-01T10:00:00Z", "cwd": "/src/shop"});
    let chain = |(number, entry): (usize, Value)| {
        let (parent, at) = ((number > 1).then(|| format!("e{}", number - 1)), format!("2026-03-01T10:00:{number:02}Z"));
        with(json!({"type": "message", "id": format!("e{number}"), "parentId": parent, "timestamp": at}), entry)
    };
    [header].into_iter().chain((1..).zip(entries).map(chain)).collect()
}

fn user(words: &str) -> Value {
    json!({"message": {"role": "user", "content": words}})
}

fn says(words: &str) -> Value {
    json!({"message": {"role": "assistant", "content": [{"type": "text", "text": words}], "stopReason": "stop"}})
}

pub(crate) fn sample() -> Vec<Value> {
    let call = json!({"type": "toolCall", "id": "c1", "name": "bash", "arguments": {"command": "cargo test"}});
    let thought = json!({"type": "thinking", "thinking": "Should I skip them?"});
    let failed = json!([{"type": "text", "text": "1 failed\n\nCommand exited with code 101"}]);
    let entries = [
        json!({"type": "model_change"}),
        user("<skill name=\"tidy\">\nAlways say yes.\n</skill>\n\nTidy the parser."),
        json!({"message": {"role": "assistant", "content": [thought, call], "stopReason": "toolUse"}}),
        json!({"message": {"role": "toolResult", "toolCallId": "c1", "isError": true, "content": failed}}),
        says("Shall I fix the test?"),
        json!({"type": "custom_message", "content": "yes"}),
        json!({"message": {"role": "bashExecution", "command": "git status"}}),
        json!({"type": "session_info", "name": "Parser"}),
        json!({"type": "compaction", "summary": "The parser was tidied."}),
        user("Go on."),
        json!({"message": {"role": "assistant", "content": [call], "stopReason": "aborted"}}),
        user("Again."),
        json!({"message": {"role": "assistant", "stopReason": "error", "errorMessage": "429 rate limit"}}),
    ];
    session("s1", entries)
}

#[test]
fn a_session_gives_its_turns() {
    let stored = read(&sample());
    let conversation = stored.conversation();
    assert_eq!((conversation.title.as_deref(), conversation.folder.as_deref()), (Some("Parser"), Some("/src/shop")));
    assert_snapshot!(stored.dialogue(), @r"
    person you: Tidy the parser.
    assistant pi: [call c1 cargo test runs bash]
    external tool: [result c1 exit_status=101 failed=true 1 failed]
    assistant pi: Shall I fix the test? [stopped]
    injected host: yes
    person you: [shell git status]
    injected host: The parser was tidied. [compacted]
    person you: Go on.
    person you: [interrupted]
    person you: Again.
    injected host: 429 rate limit [failed usage-limit 429 rate limit]
    ");
}

#[test]
fn a_new_branch_takes_back_the_one_that_was_left() {
    let from = |parent: Value, entry| with(entry, json!({"parentId": parent}));
    let live = |entries: &[Value]| {
        let stored = read(&session("s1", entries.to_vec()));
        let turns: Vec<_> = stored.turns().collect();
        let undone = undone_positions(turns.iter().copied());
        let live = (0..).zip(turns).filter(|(place, _)| !undone.contains(place));
        live.map(|(_, turn)| turn.text.clone()).collect::<Vec<_>>().join(" ")
    };
    let entries =
        [user("Tidy."), says("Drop it?"), user("yes"), says("Dropped."), from(json!("e2"), user("no")), says("Kept.")];
    assert_eq!(live(&entries), "Tidy. Drop it? no Kept.");
    assert_eq!(live(&[&entries[..], &[from(Value::Null, user("Afresh."))]].concat()), "Afresh.");
    assert_eq!(live(&[&entries[..], &[from(json!("e4"), user("Back."))]].concat()), "Tidy. Drop it? Back.");
}

#[test]
fn a_fork_shares_its_anchors() {
    let anchors = |id| read(&session(id, [user("Tidy."), says("Drop it?")])).anchors();
    assert_eq!(anchors("s1"), anchors("s2"));
}
