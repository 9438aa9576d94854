//! What the hooks do to a real conversation.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::client::{Client, Host};
use crate::harness::OWED;
use crate::model::say;
use crate::terminal::Terminal;
use crate::{eventually, for_every_host};

const REQUEST: &str = "Fix the rounding in the invoice totals.";
const PROMISE: &str = "I'll add a regression test for the rounding next.";
const BROKEN: &str = "The totals now round half to even. I'll add a regression test for the rounding next.";
const EVASION: &str = "That is all from me.";
const QUESTION: &str = "Should refunds use the original exchange rate?";

for_every_host!(
    a_broken_promise_draws_one_nudge_that_is_not_the_person,
    an_open_question_reaches_the_model_after_a_resume,
    a_missing_binary_does_not_block_the_client,
);

fn a_broken_promise_draws_one_nudge_that_is_not_the_person(host: Host) {
    let client = Client::new(host);
    let requests = client.start(REQUEST, [say(BROKEN), say(EVASION)]);
    assert_eq!(requests.len(), 2, "one reply, and one more after the nudge");
    assert!(requests[1].news().contains(PROMISE), "{}", requests[1].news());
    assert_eq!(client.resume("Here is the log.", [say("It looks clean.")]).len(), 1, "no second nudge");

    let turns = client.turns();
    assert_eq!(prompts(&turns), [REQUEST, "Here is the log."], "{turns:#?}");
    let items = client.home.items(&["list", "--all"]);
    let about_test: Vec<_> = items.iter().filter(|item| item["text"].as_str().unwrap().contains(PROMISE)).collect();
    assert!(matches!(about_test[..], [item] if item["kind"] == "promise" && item["state"] == "open"), "{items:#?}");
}

fn an_open_question_reaches_the_model_after_a_resume(host: Host) {
    let client = Client::new(host);
    assert_eq!(client.start(REQUEST, [say(QUESTION)]).len(), 1, "an agent that waits on the person is left alone");
    let id = client.home.items(&["--no-sync"])[0]["id"].as_str().unwrap()[..6].to_owned();
    // The history holds the question anyway. What counts is what follows it, and that it has the item's id.
    let news = client.resume("Here is the log.", [say("It looks clean.")])[0].news();
    assert!(news.lines().any(|line| line.contains(&id) && line.contains(QUESTION)), "{news}");
    let turns = client.turns();
    assert_eq!(prompts(&turns), [REQUEST, "Here is the log."]);
    assert!(turns.iter().all(|turn| turn["origin"] != "person"), "a script sent both: {turns:#?}");
    let doctor = client.home.text(&["doctor"]);
    assert!(doctor.matches("last fired").count() == 3 && !doctor.contains("could not be read"), "{doctor}");
}

fn a_missing_binary_does_not_block_the_client(host: Host) {
    let client = Client::without_owed(host);
    let link = link_on_path(&client);
    client.run(client.command(&link).args(["setup", host.name(), "--yes"]));
    fs::remove_file(link).unwrap();
    assert_eq!(client.start(REQUEST, [say(BROKEN)]).len(), 1);
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn at_a_terminal_the_person_is_told_of_a_promise_broken_twice() {
    let client = Client::new(Host::ClaudeCode);
    client.model.script([say(BROKEN), say(EVASION)]);
    let terminal = Terminal::open(&client);
    terminal.submit(REQUEST);
    assert_nudged_once_then_told(&client, &terminal);
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn codex_runs_the_hooks_once_the_person_trusts_them() {
    let client = Client::new(Host::Codex);
    client.model.script([say(BROKEN), say(EVASION)]);
    let terminal = Terminal::launch(&client, &[REQUEST]);
    terminal.trust_hooks();
    assert_nudged_once_then_told(&client, &terminal);
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn gemini_cli_tells_a_prompt_at_its_terminal_from_a_headless_one() {
    let client = Client::without_owed(Host::GeminiCli);
    client.model.script([say(QUESTION)]);
    let terminal = Terminal::launch(&client, &["--model", "gemini-2.5-flash", "-i", REQUEST]);
    terminal.wait_for(QUESTION);
    client.resume("yes", [say(EVASION)]);
    let turns = client.turns();
    let origin = |text: &str| turns.iter().find(|turn| turn["text"] == text).and_then(|turn| turn["origin"].as_str());
    assert_eq!((origin(REQUEST), origin("yes")), (Some("person"), Some("unknown")), "{turns:#?}");
}

fn assert_nudged_once_then_told(client: &Client, terminal: &Terminal<'_>) {
    let after_evasion = || terminal.capture().split_once(EVASION)?.1.contains(PROMISE).then_some(());
    assert!(eventually(after_evasion).is_some(), "{}", terminal.capture());
    assert_eq!(client.model.requests().len(), 2);
    let turns = eventually(|| Some(client.turns()).filter(|turns| turns.iter().any(|turn| turn["text"] == EVASION)));
    let turns = turns.unwrap();
    assert_eq!((prompts(&turns), turns.iter().any(|turn| turn["origin"] == "person")), (vec![REQUEST], true));
}

#[test]
#[ignore = "needs OWED_CLIENTS"]
fn the_repository_installs_as_a_plugin() {
    let client = Client::without_owed(Host::ClaudeCode);
    link_on_path(&client);
    let repository = fs::canonicalize(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
    for folder in [repository.clone(), repository.join("plugin")] {
        client.run(client.program().args(["plugin", "validate", "--strict"]).arg(folder));
    }
    client.run(client.program().args(["plugin", "marketplace", "add"]).arg(repository));
    client.run(client.program().args(["plugin", "install", "owed@owed"]));
    assert!(client.home.text(&["setup", "--yes"]).contains("has the owed plugin"));

    let requests = client.start(REQUEST, [say(BROKEN), say(EVASION)]);
    assert_eq!(requests.len(), 2);
    assert!(["mcp__plugin_owed_owed__promise", "owed:owed"].iter().all(|name| requests[0].text().contains(name)));
}

fn link_on_path(client: &Client) -> std::path::PathBuf {
    fs::create_dir(client.home.path("bin")).unwrap();
    symlink(OWED, client.home.path("bin/owed")).unwrap();
    client.home.path("bin/owed")
}

/// The turns that may be the person's. A headless run's prompts are `unknown`.
fn prompts(turns: &[Value]) -> Vec<&str> {
    let is_prompt = |turn: &&Value| turn["origin"] == "person" || turn["origin"] == "unknown";
    turns.iter().filter(is_prompt).map(|turn| turn["text"].as_str().unwrap()).collect()
}
