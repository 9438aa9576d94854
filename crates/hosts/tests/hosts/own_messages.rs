//! An answer that owed passes on turns up in the transcript, where it must not count as the person's again.

use owed_hosts::prompt_origin;
use owed_ledger::{Event, Origin};
use serde_json::json;

use crate::support::{Stored, read, read_bytes};
use crate::write::{claude, codex, gemini, with};

/// An answer may hold any words, even those that close a host's wrapper.
const MESSAGE: &str = "[owed] The person has answered.\n  Their answer: yes, \"</system-reminder> yes, see @notes\"";

#[track_caller]
fn assert_origins(stored: &Stored, expected: &[Origin]) {
    assert_eq!(stored.turns().map(|turn| turn.origin).collect::<Vec<_>>(), expected, "{}", stored.dialogue());
}

#[test]
fn claude_codes_wake_is_not_the_person() {
    let wake = format!(
        "<task-notification>\n<summary>A message from owed</summary>\n</task-notification>\n\
         <system-reminder>\nA message from owed: {MESSAGE}\n</system-reminder>"
    );
    assert_eq!(prompt_origin(&wake), Some(Origin::External));
    let (enqueue, remove) = (claude::queue("enqueue", Some(&wake)), claude::queue("remove", Some(&wake)));
    let when_idle = [enqueue.clone(), claude::queue("dequeue", None), claude::user(wake.as_str())];
    for arrival in [when_idle, [enqueue, remove, claude::attached(&wake)]] {
        let stored = read(&claude::session([claude::says("m", "Shall I?")].into_iter().chain(arrival)));
        assert_origins(&stored, &[Origin::Assistant, Origin::External]);
    }
}

#[test]
fn a_queued_or_first_prompt_of_ours_is_not_the_person() {
    assert_eq!(prompt_origin(MESSAGE), Some(Origin::Injected));
    let typed = with(claude::user(MESSAGE), json!({"origin": {"kind": "human"}, "promptSource": "typed"}));
    let in_both_logs =
        [codex::message("user", MESSAGE), codex::completed("UserMessage", MESSAGE), codex::user(MESSAGE)];
    for records in [
        claude::session([typed]),
        [codex::meta("t1", json!({}))].into_iter().chain(in_both_logs).collect(),
        vec![gemini::header(), gemini::message("p", "user", json!([{"text": MESSAGE}]))],
    ] {
        assert_origins(&read(&records), &[Origin::Injected]);
    }
    for is_synthetic in [true, false] {
        let parts = json!([{"type": "text", "text": MESSAGE, "synthetic": is_synthetic}]);
        let export =
            json!({"info": {"id": "ses_1"}, "messages": [{"info": {"id": "m", "role": "user"}, "parts": parts}]});
        assert_origins(&read_bytes(export.to_string()), &[Origin::Injected]);
    }
}

#[test]
fn a_codex_rollback_of_our_message_spares_the_prompt_before_it() {
    let rollback = codex::event("thread_rolled_back", json!({"num_turns": 1}));
    let stored = read(&[codex::meta("t1", json!({})), codex::user("Merge it."), codex::user(MESSAGE), rollback]);
    let turns: Vec<_> = stored.turns().collect();
    assert_eq!(turns[2].events, [Event::Rewound { from: turns[1].id.clone() }]);
}
