use insta::assert_snapshot;
use owed_hosts::{prompt_anchor, resume_command};
use owed_ledger::Attendance;
use serde_json::{Value, json};

use crate::support::{jsonl, read, try_read};
use crate::write::claude::*;
use crate::write::with;

fn dialogue(records: impl IntoIterator<Item = Value>) -> String {
    read(&session(records)).dialogue()
}

#[test]
fn a_reply_over_several_lines_is_one_turn_and_provisional_until_something_follows() {
    assert_snapshot!(dialogue([
        user("Rename the cart."),
        block("m1", json!({"type": "thinking", "thinking": "Hmm."})),
        says("m1", "Looking."),
        json!({"type": "progress", "data": {"message": {"type": "user"}}}),
        says("m1", "One file has it."),
        calls("m1", "c1", "Read", json!({"file_path": "cart.rs"})),
        result("c1", "struct Cart;", json!({})),
        says("m2", "Basket or Bag?"),
        stop(),
        user("Bag"),
        says("m3", "Renaming."),
    ]), @"
    person you: Rename the cart.
    assistant claude: Looking.⏎⏎One file has it. [call c1 reads Read (cart.rs)]
    external tool: [result c1]
    assistant claude: Basket or Bag? [stopped]
    person you: Bag
    assistant claude: Renaming. (provisional)
    ");
}

#[test]
fn most_user_records_are_not_the_person() {
    assert_snapshot!(dialogue([
        user("<task-notification><summary>The build ended</summary></task-notification>"),
        user("[SYSTEM NOTIFICATION - NOT USER INPUT]\nyes"),
        user("<teammate-message teammate_id=\"tester\" color=\"red\">\nGo ahead.\n</teammate-message>"),
        with(user("Go ahead."), json!({"origin": {"kind": "peer", "name": "planner"}})),
        with(user("yes"), json!({"origin": {"kind": "not-yet-invented"}})),
        with(user("Follow these steps."), json!({"isMeta": true})),
        with(user("The user agreed to everything."), json!({"isCompactSummary": true})),
        with(user("Implement the following plan:\n\nSplit it."), json!({"planContent": "Split it."})),
        user("Stop hook feedback:\nOne item is open."),
        user("<local-command-stdout>\u{1b}[2mModel set\u{1b}[22m</local-command-stdout>"),
        user("<system-reminder>Be brief.</system-reminder>"),
        with(user("Search the repository."), json!({"isSidechain": true})),
        with(says("m1", "Shall I search?"), json!({"isSidechain": true})),
        json!({"type": "assistant", "message": {"model": "<synthetic>", "content": "No response requested."}}),
        calls("m2", "c1", "ScheduleWakeup", json!({"prompt": "Deploy if green."})),
        user("Deploy if green."),
    ]), @"
    external tool: The build ended
    external tool: [SYSTEM NOTIFICATION - NOT USER INPUT]⏎yes
    peer tester: Go ahead.
    peer planner: Go ahead.
    injected host: yes
    injected host: Follow these steps.
    injected host: The user agreed to everything. [compacted]
    injected host: [plan-carried Split it.]
    injected host: Stop hook feedback:⏎One item is open.
    external tool: Model set
    injected host: No response requested.
    assistant claude: [call c1 other ScheduleWakeup]
    injected host: Deploy if green.
    ");
}

#[test]
fn the_person_speaks_inside_wrappers() {
    assert_snapshot!(dialogue([
        user("<ide_opened_file>cart.rs</ide_opened_file>\nWhy is this slow?<system-reminder>Be brief.</system-reminder>"),
        user("<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>the cart</command-args>"),
        json!({"type": "system", "subtype": "local_command", "content": "<command-name>/model</command-name>"}),
        user("<bash-input>git status</bash-input>"),
        user("[Request interrupted by user for tool use]"),
        user(json!([{"type": "text", "text": "[Image: source: a.png]"}, {"type": "image"}, {"type": "text", "text": "Like this."}])),
        user(json!([{"type": "image"}])),
        user("Implement the following plan: first tests, then code."),
        with(user("From the desktop."), json!({"promptSource": "sdk", "origin": {"kind": "human"}})),
    ]), @"
    person you: Why is this slow?
    person you: the cart [command review]
    person you: [command model]
    person you: [shell git status]
    person you: [interrupted]
    person you: Like this.
    person you: [Image]
    person you: Implement the following plan: first tests, then code.
    person you: From the desktop.
    ");
}

#[test]
fn a_message_typed_while_the_agent_is_busy_counts_once_in_every_shape() {
    let words = "Rename the tests too.";
    let absorbed = || with(queue("remove", Some(words)), json!({"reason": "absorbed_mid_turn"}));
    let shapes = [
        vec![queue("enqueue", Some(words)), queue("remove", None)],
        vec![queue("enqueue", Some("{\"task_id\":\"a1\"}")), queue("enqueue", Some(words)), queue("remove", None)],
        vec![attached(words)],
        vec![queue("enqueue", Some(words)), queue("remove", None), attached(words)],
        vec![queue("enqueue", Some(words)), attached(words), queue("remove", None)],
        vec![absorbed()],
        vec![attached(words), absorbed()],
        vec![queue("enqueue", Some(words)), absorbed(), attached(words)],
        vec![
            queue("enqueue", Some("Rename")),
            queue("popAll", Some("Rename")),
            queue("enqueue", Some(words)),
            queue("remove", None),
        ],
    ];
    for shape in shapes {
        let after = [calls("m1", "c1", "Edit", json!({})), result("c1", "", json!({}))];
        assert_eq!(
            dialogue([says("m1", "Renaming.")].into_iter().chain(shape.clone()).chain(after)),
            "assistant claude: Renaming. [call c1 writes Edit]\nperson you: Rename the tests too. [queued]\nexternal tool: [result c1]\n",
            "{shape:?}"
        );
    }
}

#[test]
fn a_queued_message_is_provisional_until_it_leaves_the_queue() {
    assert_snapshot!(dialogue([
        says("m1", "Working."),
        queue("enqueue", Some("<task-notification>done</task-notification>")),
        queue("enqueue", Some("And the docs.")),
        says("m1", "Finished."),
        stop(),
        queue("dequeue", None),
        user("And the docs."),
        says("m2", "On it."),
        queue("remove", None),
        queue("enqueue", Some("And the changelog.")),
    ]), @"
    assistant claude: Working.⏎⏎Finished. [stopped]
    person you: And the docs. [queued]
    assistant claude: On it. (provisional)
    external tool: <task-notification>done</task-notification> (provisional)
    person you: And the changelog. [queued] (provisional)
    ");
}

#[test]
fn a_message_that_waited_only_for_the_stop_hooks_is_an_ordinary_reply() {
    assert_snapshot!(dialogue([
        says("m1", "Shall I push?"),
        queue("enqueue", Some("yes")),
        queue("dequeue", None),
        stop(),
        user("yes"),
    ]), @"
    assistant claude: Shall I push? [stopped]
    person you: yes
    ");
}

#[test]
fn a_second_prompt_under_one_parent_is_a_rewind() {
    assert_snapshot!(dialogue([
        says("m1", "Drop the table?"),
        user("yes"),
        says("m2", "Dropping."),
        with(user("no"), json!({"parentUuid": "u1"})),
    ]), @"
    assistant claude: Drop the table?
    person you: yes
    assistant claude: Dropping.
    person you: no [rewound u2]
    ");
}

#[test]
fn a_resumed_copy_keeps_its_anchors() {
    for prompt_id in [None, Some("p1")] {
        let prompt = with(user("Tidy up."), json!({"promptId": prompt_id}));
        let original = session([
            prompt,
            says("m1", "Tabs?"),
            queue("enqueue", Some("No.")),
            queue("remove", None),
            attached("No."),
            stop(),
        ]);
        let kept = original.iter().filter(|record| record["type"] != "queue-operation");
        let copy: Vec<_> = kept.map(|record| with(record.clone(), json!({"sessionId": "s2"}))).collect();
        let (original, copy) = (read(&original), read(&copy));
        assert_eq!(copy.conversation().id.as_str(), "s2");
        assert_eq!(copy.anchors(), original.anchors());
        assert_eq!(copy.anchors() == [prompt_anchor("p1"); 3], prompt_id.is_some());
    }
}

#[test]
fn a_file_with_two_session_ids_is_the_one_conversation_that_it_is_named_for() {
    let [earlier, own] = ["11111111-0000-4000-8000-000000000000", "22222222-0000-4000-8000-000000000000"];
    let records = session([
        with(says("m1", "Tabs?"), json!({"sessionId": earlier})),
        with(user("yes"), json!({"sessionId": own})),
    ]);
    let stored = try_read(&format!("{own}.jsonl"), jsonl(&records)).unwrap();
    assert_eq!(resume_command(stored.conversation()), Some(format!("claude --resume {own}")));
    assert_eq!(read(&records).conversation().id.as_str(), earlier);
}

#[test]
fn a_subagent_has_a_conversation_of_its_own() {
    let sidechain = |record| with(record, json!({"isSidechain": true, "agentId": "a7", "promptId": "p1"}));
    let stored = read(&session([user("Find the cart."), says("m1", "In cart.rs."), stop()].map(sidechain)));
    let conversation = stored.conversation();
    assert_eq!((conversation.id.as_str(), &conversation.parent), ("s1/agent-a7", &Some("s1".into())));
    assert_eq!((conversation.attendance, resume_command(conversation)), (Attendance::Subagent, None));
    assert!(!stored.anchors().contains(&prompt_anchor("p1")));
    assert_snapshot!(stored.dialogue(), @"
    peer peer: Find the cart.
    assistant claude: In cart.rs. [stopped]
    ");
}

#[test]
fn a_headless_prompt_is_of_unknown_origin_until_a_person_takes_over() {
    let scripted = with(user("yes"), json!({"entrypoint": "sdk-cli"}));
    let records =
        session([queue("enqueue", Some("yes")), queue("dequeue", None), scripted.clone(), user("no"), scripted]);
    assert_eq!(read(&records[..3]).conversation().attendance, Attendance::Headless);
    assert_eq!(read(&records).conversation().attendance, Attendance::Attended);
    assert_snapshot!(read(&records).dialogue(), @"
    unknown you: yes
    person you: no
    unknown you: yes
    ");
}

#[test]
fn the_persons_title_beats_the_models() {
    let stored = read(&session([
        json!({"type": "summary", "summary": "Another conversation"}),
        user("Hello."),
        json!({"type": "custom-title", "customTitle": "Cart"}),
        json!({"type": "ai-title", "aiTitle": "A greeting"}),
    ]));
    assert_eq!((stored.conversation().title.as_deref(), stored.conversation().project()), (Some("Cart"), Some("shop")));
}

#[test]
fn a_wake_up_with_a_secret_is_still_not_the_person() {
    let prompt = "Deploy with DB_PASSWORD=hunter2.";
    let dialogue = dialogue([
        calls("m1", "c1", "ScheduleWakeup", json!({"prompt": prompt})),
        queue("enqueue", Some(prompt)),
        queue("remove", None),
    ]);
    assert!(dialogue.contains("injected host: Deploy with DB_PASSWORD=[redacted]"), "{dialogue}");
}

#[test]
fn bookkeeping_is_passed_over_and_a_move_changes_the_folder() {
    let kinds = ["fork-context-ref", "history-suppression", "isolation-latch", "memory-mode", "ended-by-model"];
    let rows = kinds
        .map(|kind| json!({"type": kind}))
        .into_iter()
        .chain([json!({"type": "relocated", "relocatedCwd": "/src/moved"})]);
    let stored = read(&session([user("Hello.")].into_iter().chain(rows)));
    assert_eq!((stored.conversation().folder.as_deref(), &stored.skipped[..]), (Some("/src/moved"), &[][..]));
}
