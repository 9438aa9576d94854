//! Easy mistakes at the command line change nothing, and their hints lead somewhere.

use std::fs;

use crate::harness::{Home, Ran};
use crate::page::{asking, id};
use crate::project::{PLAN, Project, assert_has};
use crate::vet::{at_terminal, staging};

#[track_caller]
fn assert_refused(ran: &Ran, words: &str) {
    assert_eq!(ran.status, 1, "{ran:?}");
    assert_has(&ran.stderr, words);
}

#[test]
fn a_report_overwrites_only_a_report() {
    let (home, _) = asking("🈸 Deploy?");
    let chat = home.append("chat.txt", "User: Hi.\n");
    assert_refused(&home.run(&["report", "-o", "chat.txt"]), "is not a report");
    assert_eq!(fs::read_to_string(chat).unwrap(), "User: Hi.\n");
    for _ in 0..2 {
        assert_eq!(home.text(&["report", "-o", "report.html"]), "report.html\n");
    }
}

#[test]
fn a_guessed_command_is_not_vetted() {
    let home = Home::new();
    assert_refused(&home.run(&["vet", "stauts"]), "`owed vet status`");
    assert_refused(&home.run(&["vet", "stats", "deploy"]), "`owed vet status`");
    assert_refused(&home.run(&["vet", "stop"]), "reply `stop`");
    assert_refused(&home.run(&["vet"]), "nothing is being vetted");
    assert_eq!(home.json(&["vet", "stop", "the", "server"])["action"], "stop the server");
}

#[test]
fn a_nod_at_a_claim_is_told_why_it_changed_nothing() {
    let (home, _) = staging();
    assert_has(
        &at_terminal(&home, "vet --judgment claims.json", "ok\n\n"),
        "A bare yes or a question answers no claim",
    );
}

#[test]
fn a_mistyped_file_or_command_is_no_goal_and_no_plan() {
    let project = Project::new(PLAN, "");
    for (args, words) in [
        (["plan", "plan.tml"], "there is no file plan.tml"),
        (["plan", "./plans/x"], "there is no file"),
        (["plan", "."], "is a folder"),
        (["plan", "show"], "`owed plan --show`"),
        (["run", "plan.toml"], "take it first with `owed plan plan.toml`"),
        (["run", "stats"], "`owed run status`"),
        (["run", "abc123"], "holds no taken plan `abc123`\n"),
    ] {
        assert_refused(&project.owed(&args), words);
    }
    assert_eq!(project.git("status --short"), "?? plan.toml\n");
}

#[test]
fn saying_no_is_no_error() {
    let project = Project::new(PLAN, "");
    let screen = project.at_terminal("setup claude-code", "n\n").stdout;
    assert!(screen.contains("Nothing was changed.") && !screen.contains("error:"), "{screen}");
    assert!(!project.home.path(".claude").exists());
}

#[test]
fn hints_about_an_item_fit_that_item() {
    let (home, script) = asking("🈸 Deploy?");
    let item = &id(&home, "Deploy");
    assert_refused(&home.run(&["correct", item, "--unanswered"]), "it is open and on the list");
    assert_refused(&home.run(&["close", item, "--option", "7"]), "it has no options");
    assert_refused(&home.run(&["snooze", item, "2h"]), &format!("`owed snooze {item} --for 2h`"));
    assert_refused(&home.run(&["forget", item, "--yes"]), &format!("`owed forget {}`", script.id));
    assert_eq!(home.item("Deploy")["listed"], true);
}

#[test]
fn hints_tell_the_demo_from_your_own_ledger() {
    let home = Home::new();
    let item = home.items(&["demo"])[0]["id"].as_str().unwrap().to_owned();
    assert_refused(&home.run(&["show", &item]), &format!("`owed demo show {item}`"));
    assert_refused(&home.run(&["demo", "why", "zzz"]), "`owed demo --all`");
}
