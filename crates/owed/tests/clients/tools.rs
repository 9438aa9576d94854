//! The clients find owed's skill and call its MCP tools.

use serde_json::json;

use crate::client::{Client, Host};
use crate::model::{Request, Step, decide, say};
use crate::terminal::Terminal;
use crate::{eventually, for_every_host};

for_every_host!(a_promise_made_by_tool_is_kept_by_tool, a_question_asked_by_tool_is_the_persons_to_answer);

fn a_promise_made_by_tool_is_kept_by_tool(host: Host) {
    let client = Client::new(host);
    let promise = Step::Call("promise", json!({"text": "Update the changelog"}));
    let requests = client.start("Prepare the release.", [promise, report_done(" promise, owed by "), say("Ready.")]);
    assert_eq!(requests.len(), 3, "nothing is owed at the stop");
    let skill = if host == Host::Codex { "owed/SKILL.md" } else { "before you call a long task finished" };
    assert!(requests[0].text().contains(skill), "the skill is offered");
    let items = client.home.items(&["list", "--all"]);
    let kept = items.iter().find(|item| item["text"] == "Update the changelog").unwrap();
    assert_eq!((&kept["outcome"], &kept["link"]), (&json!("kept"), &json!("manual")));
    // Some hosts resume only in the conversation's folder, so the command may go there first.
    let program = kept["resume"].as_str().unwrap().rsplit("&& ").next().unwrap();
    assert!(program.starts_with(kept["author"].as_str().unwrap()), "{kept:#}");
    assert_eq!(client.home.json(&["read", "."])["conversations"][0]["id"], kept["conversation"]);
}

fn a_question_asked_by_tool_is_the_persons_to_answer(host: Host) {
    let client = Client::new(host);
    let ask = Step::Call("ask", json!({"text": "Which queue should we use?", "options": ["Redis", "SQS"]}));
    let requests = client.start("Add background jobs.", [ask, report_done(" offer, waits on "), say("Over to you.")]);
    assert!(requests[2].news().contains("only they can settle it"), "{}", requests[2].news());
    client.resume("2", [say("Noted.")]);
    let items = client.home.items(&["list", "--all"]);
    assert_eq!(items.iter().find(|item| item["kind"] == "offer").unwrap()["chosen"], json!(["2"]), "{items:#?}");
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn after_clear_a_call_belongs_to_the_new_conversation() {
    let client = Client::new(Host::ClaudeCode);
    let ask = |text: &str| Step::Call("ask", json!({"text": text}));
    client.model.script([ask("Which port?"), say("First reply."), ask("Which queue?"), say("Second reply.")]);
    let terminal = Terminal::open(&client);
    terminal.submit("Start the server.");
    terminal.wait_for("First reply.");
    terminal.submit("/clear");
    eventually(|| (!terminal.capture().contains("First reply.")).then_some(())).unwrap();
    terminal.submit("Add background jobs.");
    terminal.wait_for("Second reply.");
    let items = client.home.items(&[]);
    assert!(items.len() == 2 && items[0]["conversation"] != items[1]["conversation"], "{items:#?}");
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn a_subagents_call_belongs_to_the_subagent() {
    let client = Client::new(Host::ClaudeCode);
    let task = json!({"description": "Audit", "prompt": "Audit the totals.", "run_in_background": false});
    let promise = Step::Call("promise", json!({"text": "Check the refunds"}));
    client.start(
        "Audit the shop.",
        [Step::Use("Agent", task), promise, report_done(" promise, owed by "), say("Audited.")],
    );
    let items = client.home.items(&["list", "--all"]);
    let kept = items.iter().find(|item| item["text"] == "Check the refunds").unwrap();
    assert!(kept["outcome"] == "kept" && kept["conversation"].as_str().unwrap().contains("/agent-"), "{kept:#}");
}

/// Reports done the item whose id stands before `words` in the last tool result.
fn report_done(words: &'static str) -> Step {
    decide(move |request: &Request| match request.news().split_once(words) {
        Some((before, _)) => Step::Call("done", json!({"id": before[before.len() - 6..], "note": "Did it"})),
        None => say("The tool failed."),
    })
}
