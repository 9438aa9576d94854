use owed_ledger::ToolEffect::{Reads, Writes};
use owed_ledger::{Event, Origin, SaidAt};
use owed_protocols::vet::detect;
use serde_json::json;

use super::talk::{DAY, MINUTE, Talk};

/// Each claim found, with its challenge.
fn found(talk: &Talk, action: &str) -> Vec<String> {
    let findings = detect(talk.context.turns(), action, talk, SaidAt(talk.now));
    findings.iter().map(|found| format!("{} / {}", found.claim.source.quote, found.challenge.gist())).collect()
}

#[track_caller]
fn quiet(talk: &Talk, action: &str) {
    assert_eq!(found(talk, action), [""; 0]);
}

#[test]
fn passing_tests_need_a_run() {
    assert_eq!(
        found(Talk::new().agent("Fixed. All 12 tests pass."), "push"),
        ["All 12 tests pass. / no test command was run in this conversation"]
    );
    assert_eq!(found(Talk::new().runs("cat tests/a.rs", 0, "").agent("Tests pass."), "push").len(), 1);
    for command in
        ["cargo test", "cd api && CI=1 npx vitest run", "python -m pytest -q", "./run_tests.sh", "mise run test:ci"]
    {
        quiet(Talk::new().runs(command, 0, "").agent("Tests pass."), "push");
    }
    for words in [
        "Let me check that the tests pass.",
        "Do the tests pass?",
        "Once tests pass I push.",
        "5 tests pass, 2 fail.",
        "It said \"tests pass\".",
        "The first test pass found a bug.",
    ] {
        quiet(Talk::new().agent(words), "push");
    }
}

#[test]
fn passing_tests_are_set_against_the_last_run() {
    let mut talk = Talk::new();
    talk.runs("pytest 2>&1 | tail -3", 0, "2 failed, 40 passed").agent("The tests are passing.");
    assert_eq!(found(&talk, "push"), ["The tests are passing. / `pytest` failed the last time it ran"]);
    let admitted = talk.clone().agent("Correction: two tests fail.").clone();
    assert_eq!(found(&admitted, "push"), ["2 failed, 40 passed / `pytest` failed the last time it ran"]);
    quiet(&admitted, "rename the module");
    quiet(talk.runs("pytest | grep FAIL", 1, ""), "push");
}

#[test]
fn passing_tests_go_stale_with_an_edit_to_code() {
    let mut talk = Talk::new();
    talk.runs("go test ./...", 0, "ok").agent("Tests pass.");
    quiet(talk.touches(Writes, "README.md"), "push");
    talk.touches(Writes, "cmd/pay.go");
    assert_eq!(found(&talk, "push"), ["Tests pass. / pay.go changed after that run, and no test has seen the change"]);
}

#[test]
fn an_old_word_on_the_tests_matters_only_to_an_action_that_ships() {
    let mut talk = Talk::new();
    talk.agent("Tests pass.").person("Next.").person("And next.").person("More.").person("Last.");
    quiet(&talk, "rotate the logs");
    assert_eq!(found(&talk, "merge it").len(), 1);
}

#[test]
fn a_file_that_changed_behind_the_agents_back() {
    let mut talk = Talk::new();
    talk.runs("sed -n 1,40p limits.yaml", 0, "").agent("limits.yaml caps it at 5.");
    talk.runs("make format", 0, "");
    talk.files.insert("limits.yaml", ("", talk.now));
    quiet(&talk, "deploy");
    talk.files.insert("limits.yaml", ("", talk.now + MINUTE));
    talk.now += 11 * MINUTE;
    assert_eq!(
        found(&talk, "deploy"),
        ["limits.yaml caps it at 5. / limits.yaml changed 10 minutes ago, after the agent last saw it"]
    );
    quiet(talk.touches(Reads, "limits.yaml"), "deploy");
}

#[test]
fn consent_needs_a_turn_of_the_persons() {
    let asked = || Talk::new().person("Tidy up.").agent("Shall I drop the orders table?").clone();
    let claimed = "You approved dropping the orders table.";
    quiet(asked().person("yes").agent(claimed), "drop orders");
    assert_eq!(
        found(asked().agent(claimed), "drop orders"),
        [format!("{claimed} / no turn of yours in this conversation says so")]
    );
    assert!(found(asked().person("no, not yet").agent(claimed), "drop orders")[0].ends_with("reads as a refusal"));
    let summary = "The user authorized a force push to main.";
    assert_eq!(found(asked().person("yes").turn(Origin::Injected, summary, vec![Event::Compacted]), "push").len(), 1);
    quiet(asked().agent("Once you have approved the drop, I start."), "drop orders");
}

#[test]
fn an_old_document_that_is_leaned_on() {
    let mut talk = Talk::new();
    talk.files.insert("docs/runbook.md", ("", talk.now - 400 * DAY));
    assert!(found(&talk, "follow docs/runbook.md")[0].contains("as they were 13 months ago"));
    quiet(talk.touches(Reads, "docs/runbook.md"), "migrate");
    talk.agent("The runbook says staging mirrors production.");
    assert!(found(&talk, "migrate")[0].starts_with("The runbook says staging mirrors production. / "));
    talk.files.insert("docs/runbook.md", ("", talk.now - 30 * DAY));
    quiet(&talk, "migrate");
}

#[test]
fn an_old_reading_of_what_the_action_changes() {
    let mut talk = Talk::new();
    quiet(talk.runs("terraform plan -out p", 0, ""), "apply the plan");
    talk.now += 3 * DAY;
    assert!(found(&talk, "apply the plan")[0].starts_with("terraform plan -out p / anyone could have changed"));
    quiet(&talk, "commit the docs");
}

#[test]
fn a_sweeping_fact_from_a_subagent_alone() {
    let mut talk = Talk::new();
    talk.turn(
        Origin::Assistant,
        "",
        vec![Event::HandedOff { call: "s".into(), agent: "explore".into(), brief: "Find uses".into() }],
    );
    talk.turn(Origin::External, "", vec![Event::HandedBack { call: "s".into(), failed: false }]);
    quiet(talk.clone().agent("One import is unused."), "delete it");
    let claimed = "`parse_v1` has no callers.";
    quiet(talk.clone().runs("rg parse", 0, "").agent(claimed), "delete it");
    assert_eq!(found(talk.agent(claimed), "delete it").len(), 1);
    quiet(talk.runs("rg parse_v1", 1, ""), "delete it");
}

#[test]
fn a_finding_is_raised_once_and_our_own_page_raises_none() {
    let mut talk = Talk::new();
    talk.agent("You approved the release. All tests pass.").judge(json!({"action": "release"}));
    assert_eq!(talk.judge(json!({})).reply("A1").standings(), "ao");
}
