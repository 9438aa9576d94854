//! `owed vet`, from a script, from an agent and from the person's terminal.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::harness::{Home, OWED};
use crate::mcp::{Mcp, write_row};

const SKILL: &str = include_str!("../../../../plugin/skills/owed-vet/SKILL.md");

/// A home with a runbook that was last edited 400 days ago, and the skill's own example in `claims.json`.
pub(crate) fn staging() -> (Home, Value) {
    let home = Home::new();
    let runbook = home.append("docs/runbook.md", "Staging has the same schema as production.\n");
    let edited = SystemTime::now() - Duration::from_hours(400 * 24);
    File::options().write(true).open(runbook).unwrap().set_modified(edited).unwrap();
    let example = SKILL.split("```json").nth(1).unwrap().split("```").next().unwrap();
    home.append("claims.json", example);
    (home, serde_json::from_str(example).unwrap())
}

fn agent_says(home: &Home, id: &str, text: &str) {
    write_row(home, "one", id, &json!([{"type": "text", "text": text}]));
}

fn claims(home: &Home) -> Vec<Value> {
    home.items(&["list", "--all"]).into_iter().filter(|item| item["kind"] == "claim").collect()
}

/// Runs the command on a terminal, types the lines, and returns the screen.
#[cfg(target_os = "linux")]
pub(crate) fn at_terminal(home: &Home, arguments: &str, typed: &str) -> String {
    let ran = home.at_terminal(arguments, typed);
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.stdout.replace('\r', "")
}

#[test]
fn with_no_model_it_finds_claims_and_lists_them() {
    let home = Home::new();
    write_row(&home, "one", "1", &json!("Fix the rounding."));
    agent_says(&home, "2", "Fixed. All tests pass. You approved the force push to main.");
    let run = home.json(&["vet", "push", "to", "main"]);
    assert_eq!((&run["state"], &run["counts"]["open"]), (&json!("open"), &json!(2)));
    assert_eq!(home.json(&["vet"])["id"], run["id"], "a new process carries the run on");

    let item = run["claims"][0]["item"].as_str().unwrap();
    assert!(home.text(&[]).contains("\"All tests pass.\": nothing here shows a test run"));
    for command in [&["close", item][..], &["dismiss", item], &["undo"]] {
        assert_eq!(home.run(command).status, 1, "{command:?}");
    }
    assert_eq!(home.feed(&["vet"], "A2 B2\n").status, 0);
    assert!(claims(&home).iter().all(|claim| claim["state"] == "open"), "a pipe is not the person");
    assert_eq!(home.run(&["vet", "status"]).status, 3);
}

#[test]
fn an_agent_judges_and_the_person_answers_in_the_conversation() {
    let (home, judgment) = staging();
    write_row(&home, "one", "1", &json!("Migrate it; staging is fine."));
    let mut mcp = Mcp::claude(&home, "one");
    let round = mcp.call("vet", &judgment).unwrap();
    assert!(round.contains("from docs/runbook.md, edited 13 months ago"), "{round}");
    agent_says(&home, "2", &format!("```{}```", round.split("```").nth(1).unwrap()));

    let answer = |quote: &str| json!({"answers": [{"claim": "A", "quote": quote}]});
    assert!(mcp.call("vet", &answer("yes it holds")).unwrap_err().contains("was not said"));
    assert!(mcp.call("vet", &answer("staging is fine")).unwrap_err().contains("before this was shown"));
    let malformed = mcp.call("vet", &json!({"claims": [{"source": {"text": "x"}}]})).unwrap_err();
    assert!(malformed.contains("at claims[0].source") && malformed.contains("\"if_wrong\""), "{malformed}");
    let payload =
        json!({"hook_event_name": "SessionStart", "source": "compact", "session_id": "one", "cwd": home.path("")});
    assert!(home.feed(&["hook", "claude-code"], &payload.to_string()).stdout.contains("Being vetted"));

    write_row(&home, "one", "3", &json!("2"));
    assert!(mcp.call("vet", &json!({})).unwrap().contains("1 answered, 0 open, 0 handed on; 1 unmet condition"));
    assert_eq!(claims(&home)[0]["outcome"], "answered");
    assert!(home.items(&[]).iter().all(|item| item["waits_on"] != "person"), "the round left no question behind");
    assert!(home.text(&["vet", "status", "MIGRATE", "--since", "1h"]).contains("does not show that they are true"));
    assert_eq!(home.run(&["vet", "status", "deploy"]).status, 3);
    assert_eq!(home.run(&["vet", "status", "--since", "2999-01-01"]).status, 3);
    assert_eq!(home.run(&["vet", "--json", "status", "--since", "1h"]).status, 0);
    home.append("ledger.jsonl", home.text(&["export"]));
    home.text(&["--store", "second.db", "import", "ledger.jsonl"]);
    assert_eq!(home.run(&["--store", "second.db", "vet", "status"]).status, 3, "an imported run vets nothing");
    home.append("other/.git", "");
    assert_eq!(home.finish(home.command(OWED).current_dir(home.path("other")).args(["vet", "status"]), "").status, 3);
}

#[test]
fn the_nearest_conversation_is_vetted_and_none_outside_the_repository() {
    let home = Home::new();
    for (id, folder) in [("near", "shop"), ("far", "")] {
        let row = json!({
            "type": "user", "uuid": id, "sessionId": id, "cwd": home.path(folder), "timestamp": jiff::Timestamp::now(),
            "message": {"role": "user", "content": "Hello."},
        });
        home.append(format!(".claude/projects/shop/{id}.jsonl"), format!("{row}\n"));
    }
    let vetted_in = |folder: &str| {
        let ran = home.finish(home.command(OWED).current_dir(home.path(folder)).args(["vet", "deploy", "--json"]), "");
        serde_json::from_str::<Value>(&ran.stdout).unwrap()["conversation"].take()
    };
    home.append("shop/src/main.rs", "");
    home.append("other/.git", "");
    assert_eq!(vetted_in("shop/src"), "near");
    assert_ne!(vetted_in("other"), "far");
}

#[test]
#[cfg(unix)]
fn a_committed_document_is_as_old_as_its_commit_even_under_a_git_hook() {
    let (home, _) = staging();
    let commit = "git init -q && git add docs && git -c user.name=p -c user.email=p@localhost commit -qm Start";
    assert!(home.command("sh").args(["-c", commit]).status().unwrap().success());
    let mut vet = home.command(OWED);
    vet.env("GIT_WORK_TREE", home.path("docs")).args(["vet", "--judgment", "claims.json"]);
    let round = home.finish(&mut vet, "").stdout;
    assert!(round.contains("docs/runbook.md") && !round.contains("13 months ago"), "{round}");
}

#[test]
fn a_fed_turn_is_not_the_person() {
    let home = Home::new();
    let feed = |origin: &str, id: u8, text: &str| {
        let turn = json!({"conversation": "fed", "id": id, "origin": origin, "text": text});
        home.text(&["sync", home.append("fed.jsonl", format!("{turn}\n")).to_str().unwrap()]);
    };
    feed("assistant", 1, "All tests pass.");
    feed("assistant", 2, &home.text(&["vet", "deploy", "--conversation", "fed"]));
    feed("person", 3, "2");
    let judgment = json!({"answers": [{"claim": "A", "quote": "2"}]}).to_string();
    let refused = home.feed(&["vet", "--conversation", "fed", "--judgment", "-"], &judgment);
    assert!(refused.status == 1 && refused.stderr.contains("fed or imported"), "{refused:?}");
}

#[test]
fn a_judgment_reads_no_file_outside_the_project_and_keeps_no_secret() {
    let (home, mut judgment) = staging();
    home.append("shop/.git", "");
    judgment["claims"][0]["source"]["file"] = json!("../docs/runbook.md");
    let mut in_shop = home.command(OWED);
    in_shop.current_dir(home.path("shop")).args(["vet", "--judgment", "-"]);
    assert!(home.finish(&mut in_shop, &judgment.to_string()).stderr.contains("not a text file in this project"));
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    assert!(!home.text(&["vet", "deploy with", &secret]).contains(&secret));
}

#[test]
#[cfg(unix)]
fn the_configured_model_gets_one_chance_to_repair_its_claims() {
    let (home, judgment) = staging();
    let mut invented = judgment["claims"][0].clone();
    invented["source"]["quote"] = json!("Staging is never wrong");
    home.append("first.json", json!({"claims": [invented]}).to_string());
    home.append("second.json", json!({"claims": [judgment["claims"][0], invented]}).to_string());
    let script = "if grep -q 'does not say that'; then cat ~/second.json; else cat ~/first.json; fi";
    let settings = home
        .append("settings.toml", format!("[model]\nbackend = \"command\"\ncommand = [\"sh\", \"-c\", {script:?}]\n"));
    let ran = home.finish(home.command(OWED).env("OWED_SETTINGS", settings).args(["vet", "migrate"]), "");
    assert!(ran.stdout.contains("raised by  your model") && !ran.stdout.contains("never wrong"), "{ran:?}");
    assert!(ran.stderr.contains("left out a claim of the model's: \"Staging is never wrong\""), "{ran:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_staging_database_is_vetted_at_a_terminal() {
    let (home, _) = staging();
    home.append("bin/make", "#!/bin/sh\necho no difference\n");
    assert!(home.command("chmod").args(["+x", "bin/make"]).status().unwrap().success());
    assert!(at_terminal(&home, "vet --judgment claims.json", "quit\n").contains("The vetting stays open"));

    let screen = at_terminal(&home, "vet", "look again once `bin/make` passes\ny\n2, the diff is empty\ny\n");
    for expected in ["no difference", "challenged afresh", "\"2, the diff is empty\" (at the terminal)", "Vetted."] {
        assert!(screen.contains(expected), "{screen}");
    }
    assert_eq!(claims(&home).iter().map(|claim| &claim["outcome"]).collect::<Vec<_>>(), ["answered"]);
    assert_eq!(home.json(&["vet", "status"])["run"]["state"], "vetted");
}

#[test]
#[cfg(target_os = "linux")]
fn a_stopped_run_fails_the_status_and_its_claims_lapse() {
    let (home, _) = staging();
    at_terminal(&home, "vet follow docs/runbook.md", "\n");
    let screen = at_terminal(&home, "vet rewrite docs/runbook.md", "stop\n");
    assert!(screen.contains("The action changed") && screen.contains("left unanswered"), "{screen}");
    assert_eq!(claims(&home)[0]["outcome"], "lapsed");
    assert_eq!(home.run(&["vet", "status"]).status, 3);
}

#[test]
#[cfg(target_os = "linux")]
fn free_words_end_a_run_as_vetted_only_once_the_person_confirms_it() {
    let (home, _) = staging();
    let status = || home.run(&["vet", "status"]).status;
    assert!(at_terminal(&home, "vet --judgment claims.json", "wait, do not deploy\n").contains("Stopped."));
    assert_eq!(status(), 3);
    let screen = at_terminal(&home, "vet --judgment claims.json", "bitte noch nicht\n\n\n");
    assert!(screen.contains("would end the vetting as passed") && screen.contains("was not taken"), "{screen}");
    assert_eq!((status(), &home.json(&["vet"])["counts"]["open"]), (3, &json!(1)));
    at_terminal(&home, "vet", "I replayed both\ny\n");
    assert_eq!(status(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn the_terminal_asks_which_claim_words_without_a_letter_are_about() {
    let home = Home::new();
    write_row(&home, "one", "1", &json!("Fix the rounding."));
    agent_says(&home, "2", "Fixed. All tests pass. You approved the force push to main.");
    assert!(at_terminal(&home, "vet push", "I did approve it\nB\n\n").contains("Which claim is that about? [A/B]"));
    let claims = home.json(&["vet"])["claims"].take();
    assert_eq!((&claims[0]["state"], &claims[1]["answer"]), (&json!("open"), &json!("B: I did approve it")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_last_pick_is_confirmed_against_the_words_of_an_earlier_sitting() {
    let home = Home::new();
    write_row(&home, "one", "1", &json!("Fix the rounding."));
    agent_says(&home, "2", "Fixed. All tests pass. You approved the force push to main.");
    at_terminal(&home, "vet push", "A: tests are red\n\n");
    let screen = at_terminal(&home, "vet", "B2\nn\n\n").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(screen.contains("You also said “A: tests are red”"), "{screen}");
    assert_eq!(home.run(&["vet", "status"]).status, 3);
    at_terminal(&home, "vet", "B2\ny\n");
    assert_eq!(home.run(&["vet", "status"]).status, 0);
}

#[test]
#[cfg(target_os = "linux")]
fn routing_to_plan_starts_it_once() {
    let (home, judgment) = staging();
    assert!(home.command("git").args(["init", "--quiet"]).status().unwrap().success());
    let screen = at_terminal(&home, "vet --judgment claims.json", "plan\n");
    assert!(screen.contains("Left for plan") && screen.contains("Fill in its blanks"), "{screen}");
    assert!(!at_terminal(&home, "vet", "").contains("Fill in its blanks"));

    write_row(&home, "one", "1", &json!("Migrate it."));
    let mut mcp = Mcp::claude(&home, "one");
    agent_says(&home, "2", &mcp.call("vet", &judgment).unwrap());
    write_row(&home, "one", "3", &json!("plan"));
    let routed = mcp.call("vet", &json!({})).unwrap();
    assert!(routed.split_once("as `draft`").unwrap().1.contains("migrate the production database"), "{routed}");
}

#[test]
fn the_skill_is_short() {
    // No tokenizer averages fewer than two bytes a token on English and JSON.
    assert!(SKILL.len() / 2 < 5000);
}
