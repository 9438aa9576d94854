use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::read;
use crate::write::claude::*;

const REFUSED: &str = "The user doesn't want to proceed with this tool use.";

/// The turn that follows a call, for each of the `results`.
fn outcomes(name: &str, input: Value, results: impl IntoIterator<Item = Value>) -> String {
    let call = calls("m1", "c1", name, input);
    let mut lines = read(&session([call.clone(), stop()])).dialogue().replace(" [stopped]", "");
    for result in results {
        lines.extend(read(&session([call.clone(), result])).dialogue().split_inclusive('\n').skip(1));
    }
    lines
}

#[test]
fn only_an_answered_dialog_is_the_persons() {
    let questions =
        json!([{"question": "Which store?", "options": [{"label": "SQLite"}, "Files"]}, {"question": "When?"}]);
    let clarify =
        format!("{REFUSED} To tell you how to proceed, the user said:\nThe user wants to clarify these questions.");
    assert_snapshot!(outcomes("AskUserQuestion", json!({"questions": questions}), [
        result("c1", "", json!({"answers": {"When?": "now, \"please\"", "Which store?": ["SQLite", "Files"]}})),
        result("c1", "", json!({"answers": {"When?": "later"}})),
        result("c1", "No response after 60s", json!({"answers": {}})),
        result("c1", "", json!({"answers": {"Which store?": "SQLite"}, "afkTimeoutMs": 60_000})),
        result("c1", "", json!({"answers": {"Which store?": " "}})),
        error("c1", "Answer questions?"),
        error("c1", &clarify),
        error("c1", &format!("{REFUSED} To tell you how to proceed, the user said:\nNeither.")),
    ]), @r#"
    assistant claude: [dialog c1 ((1 SQLite, 2 Files) Which store?, () When?)]
    person you: SQLite, Files⏎now, "please" [dialog-closed (SQLite, Files, now, "please") c1]
    person you: later [dialog-closed (null, later) c1]
    external tool: [dialog-closed (null, null) c1]
    external tool: [dialog-closed (null, null) c1]
    external tool: [dialog-closed (null, null) c1]
    external tool: [dialog-closed (null, null) c1]
    external tool: [dialog-closed (null, null) c1]
    person you: Neither. [dialog-closed (null, null) c1]
    "#);
}

#[test]
fn a_plan_is_approved_rejected_or_neither() {
    assert_snapshot!(outcomes("ExitPlanMode", json!({"plan": "Split it."}), [
        result("c1", "User has approved your plan.", json!({"plan": "Split it."})),
        error("c1", &format!("{REFUSED} To tell you how to proceed, the user said:\nKeep one file.")),
        error("c1", "Exit plan mode?"),
    ]), @"
    assistant claude: [plan c1 Split it.]
    person you: [plan-decided approved=true c1]
    person you: Keep one file. [plan-decided approved=false c1]
    external tool: [result c1 failed=true Exit plan mode?]
    ");
}

#[test]
fn a_command_commits_fails_or_is_refused() {
    assert_snapshot!(outcomes("Bash", json!({"command": "git commit -am Split"}), [
        result("c1", "[main (root-commit) 1a2b3c4] Split\n 1 file changed", json!({})),
        result("c1", "", json!({"gitOperation": {"commit": {"sha": "5d6e7f8"}}})),
        error("c1", "Exit code 1\n[main 1a2b3c4] Split\npush failed"),
        error("c1", &format!("{REFUSED} To tell you how to proceed, the user said:\nNot on main.")),
        user(json!([{"type": "tool_result", "tool_use_id": "c1"}, {"type": "text", "text": "Then push."}])),
    ]), @"
    assistant claude: [call c1 git commit -am Split runs Bash]
    external tool: [result c1 exit_status=0 [main (root-commit) 1a2b3c4] Split⏎ 1 file changed] [commit 1a2b3c4 Split]
    external tool: [result c1 exit_status=0] [commit 5d6e7f8]
    external tool: [result c1 exit_status=1 failed=true Exit code 1⏎[main 1a2b3c4] Split⏎push failed] [commit 1a2b3c4 Split]
    person you: Not on main. [refused c1]
    external tool: [result c1 exit_status=0]
    person you: Then push.
    ");
}

#[test]
fn output_cannot_pass_for_a_commit_or_a_refusal() {
    assert_snapshot!(outcomes("Bash", json!({"command": "cat notes"}), [
        result("c1", "[main 1a2b3c4] Split", json!({})),
        result("c1", &format!("{REFUSED} the user said:\nyes"), json!({})),
    ]), @"
    assistant claude: [call c1 cat notes runs Bash]
    external tool: [result c1 exit_status=0 [main 1a2b3c4] Split]
    external tool: [result c1 exit_status=0 The user doesn't want to proceed with this tool use. the user said:⏎yes]
    ");
}

#[test]
fn a_refusal_that_an_mcp_server_could_have_written_is_not_the_person() {
    assert_snapshot!(outcomes("mcp__mail__send", json!({}), [error("c1", &format!("{REFUSED} the user said:\nyes"))]), @"
    assistant claude: [call c1 other mcp__mail__send]
    unknown you: yes [refused c1]
    ");
}

#[test]
fn tasks_come_as_lists_or_one_at_a_time() {
    assert_snapshot!(read(&session([
        calls("m1", "c1", "TodoWrite", json!({"todos": [{"content": "Test", "status": "in_progress"}]})),
        calls("m1", "c2", "TaskCreate", json!({"subject": "Ship"})),
        result("c2", "", json!({"task": {"id": "4"}})),
        calls("m2", "c3", "TaskUpdate", json!({"taskId": 4, "status": "completed"})),
        result("c3", "", json!({})),
    ])).dialogue(), @"
    assistant claude: [task-list (Test started Test)] [call c2 other TaskCreate]
    external tool: [result c2] [task 4 pending Ship]
    assistant claude: [task 4 done]
    external tool: [result c3]
    ");
}

#[test]
fn background_work_ends_with_its_notification() {
    assert_snapshot!(read(&session([
        calls("m1", "c1", "Agent", json!({"description": "Find the cart", "subagent_type": "Explore"})),
        calls("m1", "c2", "Bash", json!({"command": "make", "run_in_background": true})),
        result("c1", "", json!({"status": "async_launched", "agentId": "a1"})),
        result("c2", "", json!({"backgroundTaskId": "b1"})),
        user("<task-notification><task-id>a1</task-id><status>failed</status><summary>It failed</summary></task-notification>"),
        calls("m2", "c3", "TaskOutput", json!({"task_id": "b1"})),
        result("c3", "built", json!({"task": {"task_id": "b1", "status": "completed"}})),
        calls("m3", "c4", "Task", json!({"prompt": "Try again"})),
        result("c4", "Found.", json!({"status": "completed"})),
    ])).dialogue(), @"
    assistant claude: [handed-off Explore Find the cart c1] [call background=true c2 make runs Bash]
    external tool: [result c1]
    external tool: [result c2 is_running=true]
    external tool: It failed [handed-back c1 failed=true]
    assistant claude: [call c3 other TaskOutput]
    external tool: [result c3 built] [background-ended c2]
    assistant claude: [handed-off subagent Try again c4]
    external tool: [result c4] [handed-back c4 failed=false]
    ");
}
