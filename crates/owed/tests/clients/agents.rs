//! An agent in its own window is seen and answered from outside it.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, Host};
use crate::harness::{OWED, Ran};
use crate::model::{Step, say};
use crate::served::Served;
use crate::terminal::Terminal;
use crate::{eventually, for_every_host, for_hosts};

const REQUEST: &str = "Fix the rounding in the invoice totals.";
const OFFER: &str = "Which way should the totals round?\n\n1. Half up\n2. Half to even";
const QUESTION: &str = "Which exchange rate should refunds use?";
const ANSWER: &str = "Whatever finance booked";
const DONE: &str = "The refunds are in order.";
const LATER_PROMPT: &str = "Here is the log.";
const LATER_REPLY: &str = "It looks clean.";

for_hosts!(answers_at_a_terminal_and_on_the_page_make_it_go_on: claude_code ClaudeCode, codex Codex);
for_hosts!(a_blocked_or_failed_agent_is_listed_until_it_moves_on: claude_code ClaudeCode, codex Codex);
for_every_host!(an_ended_conversation_is_resumed_with_its_answer);

fn answers_at_a_terminal_and_on_the_page_make_it_go_on(host: Host) {
    let client = prepared(host);
    client.allow_daemon();
    client.model.script([say(OFFER), say(QUESTION), say(DONE)]);
    let terminal = Terminal::open(&client);
    terminal.submit(REQUEST);

    let offer = awaited_item(&terminal, "waiting", "round");
    assert_says(&answer(&client, &offer, "2"), "Delivered");
    let question = awaited_item(&terminal, "waiting", QUESTION);
    let page = Served::start(client.command(OWED).arg("serve"));
    let posted = page.post(&format!("do=reply&id={}&words={}", id(&question), ANSWER.replace(' ', "+")));
    assert!(posted.body.contains("Delivered"), "{}", posted.body);
    terminal.wait_for(DONE);
    agent_in(&terminal, "idle");

    assert_heard_once(&terminal, &["option \"2. Half to even\"", ANSWER]);
    assert_eq!(client.model.requests().len(), 4, "two prompts and two answers");
    assert_eq!(closed_by_hand(&client, &offer)["chosen"], json!(["2"]));
    closed_by_hand(&client, &question);
    assert_eq!(persons_prompts(&client), [REQUEST, LATER_PROMPT]);
    assert_eq!(client.home.items(&[]), [] as [Value; 0]);
    await_waiters(&client, usize::from(host == Host::ClaudeCode));
}

fn a_blocked_or_failed_agent_is_listed_until_it_moves_on(host: Host) {
    let client = prepared(host);
    client.allow_daemon();
    let (started, released) = (client.home.path("shop/started"), client.home.path("shop/released"));
    client.home.append("shop/migrate.sh", "while [ -e started ] && [ ! -e released ]; do sleep 0.1; done\n");
    client.model.script([call_that_needs_approval(host, "touch started && sh migrate.sh"), Step::HitLimit, say(DONE)]);
    let terminal = Terminal::open(&client);
    terminal.submit(REQUEST);

    terminal.wait_for("1. Yes");
    let prompt = awaited_item(&terminal, "blocked", "sh migrate.sh");
    let refused = answer(&client, &prompt, "yes");
    assert!(refused.status == 1 && refused.stdout.contains("is a permission prompt"), "{refused:?}");
    assert_eq!(id(&awaited_item(&terminal, "blocked", "sh migrate.sh")), id(&prompt));
    assert!(terminal.capture().contains("1. Yes") && !started.exists(), "{}", terminal.capture());

    // This shows Claude Code's pane, and joins the conversation in Codex's daemon.
    let window = Terminal::running(&client, OWED, &["open", id(&prompt)]);
    window.wait_for("1. Yes");
    window.press_until("Enter", "the command to start", |_| started.exists());
    agent_in(&terminal, "working");
    assert_eq!(client.home.item("sh migrate.sh")["state"], "closed");

    fs::write(released, "").unwrap();
    let failure = awaited_item(&terminal, "failed", "usage limit");
    assert!(failure["via"] == "tool" && failure["text"].as_str().unwrap().contains(REQUEST), "{failure:#}");
    assert_says(&answer(&client, &failure, "continue"), "Delivered");
    terminal.wait_for(DONE);
    agent_in(&terminal, "idle");
    assert_heard_once(&terminal, &["its answer holds)\n  Their answer: \"continue\""]);
    assert_eq!(client.home.items(&[]), [] as [Value; 0]);
}

/// Codex runs without its daemon here, which would keep the conversation open for a minute after the person left.
fn an_ended_conversation_is_resumed_with_its_answer(host: Host) {
    let client = prepared(host);
    client.model.script([say(QUESTION)]);
    let terminal = Terminal::open(&client);
    terminal.submit(REQUEST);
    let question = awaited_item(&terminal, "waiting", QUESTION);
    let before = client.home.items(&["list", "--all"]).len();
    terminal.submit("/exit");
    agent_in(&terminal, "ended");
    await_waiters(&client, 0);
    assert_eq!(client.home.items(&["list", "--all"]).len(), before, "leaving raises no item");

    let held = answer(&client, &question, ANSWER);
    assert_says(&held, "Held: that conversation has ended");
    assert_eq!(client.model.requests().len(), 1);
    let offered = held.stdout.split('`').find_map(|words| words.strip_prefix("owed open ")).unwrap();
    // Gemini CLI takes no first prompt, so it hears the answer with the next one.
    let goes_on = host != Host::GeminiCli;
    client.model.script(goes_on.then(|| say(DONE)));
    let resumed = Terminal::running(&client, OWED, &["open", offered]);
    resumed.wait_for(if goes_on { DONE } else { QUESTION });
    agent_in(&resumed, "idle");
    assert_heard_once(&resumed, &[ANSWER]);
    assert!(client.model.requests().last().unwrap().text().contains(REQUEST), "the history is loaded");
    closed_by_hand(&client, &question);
    assert_eq!(persons_prompts(&client), [REQUEST, LATER_PROMPT]);
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn no_hook_waits_for_a_headless_or_killed_claude_code() {
    let client = prepared(Host::ClaudeCode);
    // It would not end while a hook waits.
    client.start(REQUEST, [say(QUESTION)]);
    await_waiters(&client, 0);

    client.model.script([say(LATER_REPLY)]);
    let terminal = Terminal::launch(&client, &[LATER_PROMPT]);
    terminal.wait_for(LATER_REPLY);
    await_waiters(&client, 1);
    client.kill(terminal.process());
    await_waiters(&client, 0);
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn gemini_cli_is_woken_through_its_pane_unless_it_holds_a_draft() {
    let client = prepared(Host::GeminiCli);
    client.home.append(".config/owed/settings.toml", "[agents]\ntype_into_tmux = true\n");
    client.model.script([say(OFFER), say(QUESTION), say(LATER_REPLY)]);
    let terminal = Terminal::open(&client);
    terminal.submit(REQUEST);
    let offer = awaited_item(&terminal, "waiting", "round");
    terminal.wait_until_idle();
    assert_says(&answer(&client, &offer, "2"), "Delivered");

    let question = awaited_item(&terminal, "waiting", QUESTION);
    terminal.draft(LATER_PROMPT);
    assert_says(&answer(&client, &question, ANSWER), "Held");
    assert_eq!(client.model.requests().len(), 2);
    terminal.send(LATER_PROMPT);
    terminal.wait_for(LATER_REPLY);
    assert_last_request_has_once(&client, &["option \"2. Half to even\"", ANSWER]);
    agent_in(&terminal, "idle");
    assert_eq!(persons_prompts(&client), [REQUEST, LATER_PROMPT], "the draft is sent as it was typed");
}

fn prepared(host: Host) -> Client {
    let client = Client::without_owed(host);
    // Setup asks the client for its version.
    client.put_on_path();
    client.run(client.command(OWED).args(["setup", host.name(), "--yes"]));
    client
}

fn call_that_needs_approval(host: Host, line: &str) -> Step {
    if host != Host::Codex {
        return Step::Use("Bash", json!({"command": line}));
    }
    let arguments = json!({
        "cmd": line, "sandbox_permissions": "require_escalated", "justification": "May I?", "yield_time_ms": 120_000,
    });
    Step::Use("exec_command", arguments)
}

/// `owed answer`, at a terminal of its own. Both its streams are in `stdout`.
fn answer(client: &Client, item: &Value, words: &str) -> Ran {
    let line = format!("'{OWED}' answer {} {words}", id(item));
    client.home.finish(client.command("script").args(["-qec", &line, "/dev/null"]).env("NO_COLOR", "1"), "")
}

fn id(item: &Value) -> &str {
    item["id"].as_str().unwrap()
}

#[track_caller]
fn agent_in(terminal: &Terminal<'_>, state: &str) -> Value {
    agent_where(terminal, state, |agent| agent["state"] == state)
}

/// The one listed item, once the agent is in this state because of it and could be woken.
#[track_caller]
fn awaited_item(terminal: &Terminal<'_>, state: &str, words: &str) -> Value {
    let has_words = |item: &Value| item["text"].as_str().is_some_and(|text| text.contains(words));
    let agent = agent_where(terminal, state, |agent| agent["state"] == state && has_words(&agent["waits_for"][0]));
    let (client, item) = (terminal.client, &agent["waits_for"][0]);
    assert_eq!(client.home.items(&[]).iter().map(id).collect::<Vec<_>>(), [id(item)], "{agent:#}");
    if client.host == Host::ClaudeCode && state != "blocked" {
        await_waiters(client, 1);
    }
    item.clone()
}

/// The only agent's row, once it passes the test.
#[track_caller]
fn agent_where(terminal: &Terminal<'_>, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
    let agents = || terminal.client.home.json(&["agents"])["agents"].take();
    let only = || Some(agents()).filter(|all| all[1].is_null() && holds(&all[0])).map(|mut all| all[0].take());
    eventually(only).unwrap_or_else(|| panic!("never {what}: {:#}\n{}", agents(), terminal.capture().trim_end()))
}

/// Waits until so many hooks of this home are waiting to wake an agent.
#[track_caller]
fn await_waiters(client: &Client, count: usize) {
    let home = client.home.path("").display().to_string();
    let waiters = || {
        let lines =
            fs::read_dir("/proc").unwrap().filter_map(|it| fs::read_to_string(it.ok()?.path().join("cmdline")).ok());
        lines.filter(|line| line.contains("\0--wait-on") && line.contains(&home)).collect::<Vec<_>>()
    };
    assert!(eventually(|| (waiters().len() == count).then_some(())).is_some(), "not {count}: {:#?}", waiters());
}

#[track_caller]
fn assert_says(ran: &Ran, words: &str) {
    assert!(ran.status == 0 && ran.stdout.contains(words), "{ran:?}");
}

/// A later prompt would bring out an answer that is still due, and its request holds the whole conversation.
#[track_caller]
fn assert_heard_once(terminal: &Terminal<'_>, answers: &[&str]) {
    terminal.client.model.script([say(LATER_REPLY)]);
    terminal.submit(LATER_PROMPT);
    terminal.wait_for(LATER_REPLY);
    agent_in(terminal, "idle");
    assert_last_request_has_once(terminal.client, answers);
}

#[track_caller]
fn assert_last_request_has_once(client: &Client, answers: &[&str]) {
    let requests = client.model.requests();
    let news: Vec<_> = requests.iter().skip(1).map(|request| request.news()).collect();
    for answer in answers {
        assert_eq!(requests.last().unwrap().text().matches(answer).count(), 1, "{answer}: {news:#?}");
    }
}

/// The item as it now stands. The answer's copy in the transcript must have left no mark on it.
#[track_caller]
fn closed_by_hand(client: &Client, item: &Value) -> Value {
    let shown = client.home.json(&["show", id(item)]);
    let evidence = shown["evidence"].as_array().unwrap();
    assert!(matches!(&evidence[..], [answered] if answered["turn"].is_null()), "{shown:#}");
    let item = client.home.items(&["list", "--all"]).into_iter().find(|it| id(it) == id(item)).unwrap();
    assert!(item["state"] == "closed" && item["link"] == "manual" && item["closed_by"].is_null(), "{item:#}");
    item
}

fn persons_prompts(client: &Client) -> Vec<Value> {
    let is_prompt = |turn: &Value| (turn["origin"] == "person" || turn["origin"] == "unknown") && turn["text"] != "";
    client.turns().into_iter().filter(is_prompt).map(|mut turn| turn["text"].take()).collect()
}
