use std::collections::BTreeSet;

use insta::assert_snapshot;
use owed_hosts::prompt_anchor;
use owed_ledger::{Attendance, Event};
use serde_json::{Value, json};

use crate::support::{Stored, jsonl, read, read_among};
use crate::write::codex::*;
use crate::write::with;

fn thread(records: impl IntoIterator<Item = Value>) -> Stored {
    read(&[meta("t1", json!({}))].into_iter().chain(records).collect::<Vec<_>>())
}

#[test]
fn each_message_counts_once_in_both_kinds_of_history() {
    let history = |user: fn(&str) -> Value, says: fn(&str) -> Value| {
        thread([
            start("turn-a"),
            message("developer", "Be careful."),
            message("user", "<environment_context>bash</environment_context>"),
            message("user", "Commit it."),
            user("# Files mentioned by the user:\n\n## a.png\n\n## My request for Codex:\nCommit it."),
            says("Committing."),
            message("assistant", "Committing."),
            calls("c1", "shell", json!({"command": ["bash", "-lc", "git commit -m Split"]})),
            result("c1", json!({"output": "[main 1a2b3c4] Split", "metadata": {"exit_code": 0}})),
            user("And push."),
            message("assistant", "To which remote?<oai-mem-citation>notes</oai-mem-citation>"),
            says("To which remote?"),
            stop(),
        ])
    };
    let legacy = history(user, says);
    let paginated = history(|text| completed("UserMessage", text), |text| completed("AgentMessage", text));
    assert_eq!(legacy.conversations, paginated.conversations);
    assert_eq!(legacy.anchors(), [prompt_anchor("turn-a"); 5]);
    assert_snapshot!(legacy.dialogue(), @"
    person you: Commit it.
    assistant codex: Committing. [call c1 git commit -m Split runs shell]
    external tool: [result c1 exit_status=0 [main 1a2b3c4] Split] [commit 1a2b3c4 Split]
    person you: And push. [queued]
    assistant codex: To which remote? [stopped]
    ");
}

#[test]
fn a_command_that_outlasts_its_call_gets_the_result_of_the_last_poll() {
    let running = "Process running with session ID 7\nOutput:\n";
    let stored = thread([
        user("Test it."),
        calls("c1", "exec_command", json!({"cmd": "make test"})),
        result("c1", running),
        calls("c2", "write_stdin", json!({"session_id": 7})),
        result("c2", running),
        calls("c3", "write_stdin", json!({"session_id": 7})),
        result("c3", "Process exited with code 2\nOutput:\nNo"),
    ]);
    let dialogue = stored.dialogue();
    assert!(dialogue.contains("[result c1 is_running=true]"), "{dialogue}");
    assert!(dialogue.contains("[result c1 exit_status=2 failed=true No]"), "{dialogue}");
}

#[test]
fn the_oldest_format_has_no_envelope() {
    let bare = |record: Value| record["payload"].clone();
    let stored = read(&[
        json!({"id": "t0", "timestamp": "2025-08-01T10:00:00Z", "instructions": null}),
        json!({"record_type": "state"}),
        bare(message("user", "<environment_context><cwd>/src/shop</cwd></environment_context>")),
        bare(message("user", "yes")),
        bare(message("user", "yes")),
        bare(calls("c1", "shell", json!({"command": ["ls", "-l"]}))),
        bare(result("c1", "Exit code: 2\nOutput:\nno such file")),
        bare(message("assistant", "It is gone.")),
    ]);
    assert_eq!((stored.conversation().id.as_str(), stored.conversation().project()), ("t0", Some("shop")));
    assert_snapshot!(stored.dialogue(), @"
    person you: yes
    person you: yes
    assistant codex: [call c1 ls -l runs shell]
    external tool: [result c1 exit_status=2 failed=true no such file]
    assistant codex: It is gone. (provisional)
    ");
}

#[test]
fn dialogs_are_answered_at_once_later_or_never() {
    let questions = json!({"questions": [{"id": "q", "question": "Which store?", "options": [{"label": "SQLite"}]}]});
    let reply = json!([{"questionItemId": "i", "question": "Which store?", "answer": "Files"}]);
    assert_snapshot!(thread([
        calls("c1", "request_user_input", questions.clone()),
        result("c1", json!({"answers": {"q": {"answers": ["SQLite", "user_note: for now"]}}})),
        calls("c2", "request_user_input", questions.clone()),
        result("c2", json!({"answers": {}})),
        calls("c3", "request_user_input_async", questions),
        result("c3", json!({"accepted": true})),
        user(&format!("<send_user_message_question_reply>{reply}</send_user_message_question_reply>")),
    ]).dialogue(), @"
    assistant codex: [dialog c1 ((1 SQLite) Which store?)]
    person you: SQLite, for now [dialog-closed (SQLite, for now) c1]
    assistant codex: [dialog c2 ((1 SQLite) Which store?)]
    external tool: [dialog-closed (null) c2]
    assistant codex: [dialog c3 ((1 SQLite) Which store?)]
    external tool: [result c3]
    person you: Files [dialog-closed (Files) c3]
    ");
}

#[test]
fn a_proposed_plan_is_decided_by_the_clients_own_words() {
    let stored = thread([
        event("item_completed", json!({"item": {"type": "Plan", "text": "Split it.\n"}})),
        message("assistant", "Here it is.\n<proposed_plan>\nSplit it.\n</proposed_plan>"),
        stop(),
        user("Implement the plan."),
        calls("c1", "update_plan", json!({"plan": [{"step": "Split", "status": "pending"}]})),
        event("turn_aborted", json!({"reason": "interrupted"})),
    ]);
    assert_snapshot!(stored.dialogue(), @"
    assistant codex: Here it is. [plan plan-3ad9b289a32105f6 Split it.] [stopped]
    person you: [plan-decided approved=true plan-3ad9b289a32105f6]
    assistant codex: [task-list (Split pending Split)]
    person you: [interrupted]
    ");
}

#[test]
fn scripts_patches_and_subagents() {
    let custom = |call: &str, name: &str, input: &str| {
        line("response_item", json!({"type": "custom_tool_call", "call_id": call, "name": name, "input": input}))
    };
    let execution =
        json!({"type": "CommandExecution", "command": ["git", "commit"], "aggregated_output": "[main 1a2b3c4] Split"});
    let notice = json!({"agent_path": "a1", "status": {"completed": "yes"}});
    assert_snapshot!(thread([
        custom("c1", "exec", "await tools.exec_command({cmd: \"git commit -m \\\"Split\\\"\"})"),
        event("item_completed", json!({"item": execution})),
        result("c1", "Script completed\nOutput:\n"),
        custom("c2", "apply_patch", "*** Begin Patch\n*** Update File: cart.rs\n@@\n*** End Patch"),
        result("c2", "apply_patch verification failed"),
        calls("c3", "spawn_agent", json!({"message": "Find the cart"})),
        result("c3", json!({"agent_id": "a1"})),
        message("user", &format!("<subagent_notification>{notice}</subagent_notification>")),
        message("user", "<hook_prompt hook_run_id=\"stop\">One item is open.</hook_prompt>"),
        line("inter_agent_communication", json!({"author": "/root/tester", "content": "Go ahead."})),
    ]).dialogue(), @r#"
    assistant codex: [call c1 git commit -m "Split" runs exec]
    external tool: [result c1] [commit 1a2b3c4 Split]
    assistant codex: [call c2 writes apply_patch (cart.rs)]
    external tool: [result c2 failed=true apply_patch verification failed]
    assistant codex: [handed-off subagent Find the cart c3]
    external tool: [result c3]
    external tool: {"agent_path":"a1","status":{"completed":"yes"}} [handed-back c3 failed=false]
    injected host: One item is open.
    peer /root/tester: Go ahead.
    "#);
}

#[test]
fn a_call_that_a_hook_blocked_has_failed() {
    let blocked = result("c1", "Command blocked by PreToolUse hook: not to main. Command: git push");
    let dialogue = thread([calls("c1", "exec_command", json!({"cmd": "git push"})), blocked]).dialogue();
    assert!(dialogue.contains("[result c1 failed=true"), "{dialogue}");
}

#[test]
fn only_the_clients_own_tools_can_report_a_refusal() {
    let outcome = |tool| thread([calls("c1", tool, json!({})), result("c1", "patch rejected by user")]).dialogue();
    assert!(outcome("apply_patch").ends_with("person you: [refused c1]\n"));
    assert!(!outcome("fetch_page").contains("person"));
}

#[test]
fn a_summary_is_no_reply() {
    assert_snapshot!(thread([
        user("Go on."),
        message("assistant", "The user agreed. Shall I deploy?"),
        line("compacted", json!({"message": "In short:\nThe user agreed. Shall I deploy?"})),
    ]).dialogue(), @"
    person you: Go on.
    injected host: In short:⏎The user agreed. Shall I deploy? [compacted]
    ");
}

#[test]
fn a_rollback_counts_prompts() {
    let stored = thread([
        user("one"),
        user("two"),
        says("Done."),
        user("three"),
        event("thread_rolled_back", json!({"num_turns": 2})),
    ]);
    let turns: Vec<_> = stored.turns().collect();
    assert_eq!(turns[4].events, [Event::Rewound { from: turns[1].id.clone() }]);
}

#[test]
fn a_fork_shares_anchors_for_what_it_replays_and_no_more() {
    for turn_ids in [["turn-a", "turn-b", "turn-c"], ["0", "1", "1"]] {
        let shared = || [start(turn_ids[0]), user("Tidy up."), says("Tabs?"), stop()];
        let parent = thread(shared().into_iter().chain([start(turn_ids[1]), user("yes")]));
        let headers = [meta("t2", json!({"forked_from_id": "t1"})), meta("t1", json!({}))];
        let records = headers.into_iter().chain(shared()).chain([start(turn_ids[2]), user("no")]);
        let fork =
            read(&records.map(|record| with(record, json!({"timestamp": "2026-04-01T10:00:00Z"}))).collect::<Vec<_>>());
        assert_eq!(fork.conversation().id.as_str(), "t2");
        assert_eq!(fork.anchors()[..2], parent.anchors()[..2]);
        assert_ne!(fork.anchors()[2], parent.anchors()[2]);
    }
    assert_ne!(thread([user("Hi.")]).anchors(), read(&[meta("t3", json!({})), user("Hi.")]).anchors());
}

#[test]
fn the_files_of_one_thread_share_no_turn_id() {
    let file = |day: &str, turn: &str| {
        read(&[with(meta("t1", json!({})), json!({"timestamp": day})), start(turn), user("Go on."), user("Go on.")])
    };
    let files =
        [file("2026-03-01", "turn-a"), file("2026-03-01", "turn-b"), file("2026-03-01", ""), file("2026-03-02", "")];
    assert_eq!(files.iter().flat_map(Stored::turns).map(|turn| &turn.id).collect::<BTreeSet<_>>().len(), 8);
}

#[test]
fn threads_that_no_person_attends() {
    let attended = |more| {
        let stored = read(&[meta("t2", more), user("yes")]);
        (stored.conversation().attendance, stored.conversation().parent.clone(), stored.dialogue())
    };
    let spawned = json!({"source": {"subagent": {"thread_spawn": {"parent_thread_id": "t1"}}}});
    assert_eq!(attended(spawned), (Attendance::Subagent, Some("t1".into()), "peer peer: yes\n".into()));
    assert_eq!(
        attended(json!({"thread_source": "guardian_review"})),
        (Attendance::Subagent, None, "peer peer: yes\n".into())
    );
    assert_eq!(attended(json!({"source": "exec"})), (Attendance::Headless, None, "unknown you: yes\n".into()));
}

#[test]
fn a_question_that_does_not_wait_is_read_once() {
    let questions = json!([{"title": "Which rate?", "options": ["Old"]}]);
    let arguments = json!({"questions": questions}).to_string();
    let shown = |id: &str, words: &str| {
        let item = json!({"type": "AgentMessage", "id": id, "delivery": "async", "content": [{"type": "Text", "text": words}]});
        event("item_completed", json!({"item": item}))
    };
    let call =
        json!({"type": "function_call", "name": "request_user_input_async", "call_id": "c1", "arguments": arguments});
    let stored = read(&[
        meta("t1", json!({})),
        line("response_item", call),
        shown("c1", "Which rate?\n- Old"),
        event("agent_message", json!({"message": "Which rate?\n- Old", "delivery": "async", "questions": questions})),
        shown("c2", "The build is under way."),
    ]);
    assert_snapshot!(stored.dialogue(), @r"
    assistant codex: [dialog c1 ((1 Old) Which rate?)]
    assistant codex: The build is under way. (provisional)
    ");
}

#[test]
fn the_title_is_the_last_in_the_index_and_bookkeeping_is_passed_over() {
    let kinds = ["security_risk_score", "realtime_item", "dynamic_tools_updated"].map(|kind| line(kind, json!({})));
    let rollout = [&[meta("t1", json!({})), event("user_message", json!({"message": "Hello."}))][..], &kinds].concat();
    let index = [("t1", "First"), ("t1", "Second"), ("t2", "About t1")]
        .map(|(id, name)| json!({"id": id, "thread_name": name}));
    let stored =
        read_among(&[("sessions/2026/rollout.jsonl", &jsonl(&rollout)), ("session_index.jsonl", &jsonl(&index))]);
    assert_eq!((stored.conversation().title.as_deref(), &stored.skipped[..]), (Some("Second"), &[][..]));
}
