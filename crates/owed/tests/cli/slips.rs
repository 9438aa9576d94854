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
    assert_has(&home.text(&["report", "-o", "-"]), "</html>");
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

#[test]
fn a_guessed_command_pauses_nothing() {
    let home = Home::new();
    assert_refused(&home.run(&["pause", "off"]), "`owed pause --end`");
    assert_refused(&home.run(&["pause", "status"]), "`owed status`");
    assert_eq!(home.json(&["status"])["paused"], false);
    let pause = home.json(&["pause", "until", "tomorrow"]);
    let left = pause["items"][0]["due"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert!((-1..26).contains(&left.duration_since(jiff::Timestamp::now()).as_hours()), "{pause}");
}

#[test]
fn an_answer_is_neither_an_id_nor_at_odds_with_itself() {
    let (home, _) = asking("🈸 Which database?\n1. SQLite\n2. PostgreSQL");
    let item = &id(&home, "Which database");
    assert_refused(&home.run(&["close", item, "yes"]), "--as accepted`");
    assert_refused(&home.run(&["close", item, "2"]), "--option 2`");
    assert_refused(&home.run(&["close", item, "--option", "1", "--as", "declined"]), "either --option or --as");
    assert_eq!(home.item("Which database")["state"], "open");
}

#[test]
fn a_rules_id_leads_to_the_standings() {
    let home = Home::new();
    home.feed(&["sync", "-"], "User: 🈲 Never push to main.\nAssistant: Understood.\n");
    let rule = &home.json(&["standing"])["standings"][0];
    assert_refused(&home.run(&["show", rule["id"].as_str().unwrap()]), "it is a rule, permission or agreement");
    assert_has(&home.text(&["standing", "--text", "zebra"]), "matches");
}

#[test]
fn a_watch_that_reaches_nobody_fails() {
    for (command, status) in [("false", 1), ("true", 0)] {
        let home = Home::new();
        let said = r#"{"type":"assistant","uuid":"a","sessionId":"s","timestamp":"2026-01-05T10:00:00Z","#;
        let message = r#""message":{"role":"assistant","content":"🈸 Deploy?"}}"#;
        home.append(".claude/projects/p/s.jsonl", format!("{said}{message}\n"));
        home.append(".config/owed/settings.toml", format!("[watch]\ncommand = ['{command}']"));
        let ran = home.run(&["watch", "--once"]);
        assert!(ran.status == status && ran.stdout.contains("Deploy?"), "{ran:?}");
    }
}
