//! One fault at a time, at the places where an answer or a command is most at risk.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};

use super::faults::{Calls, Ended, Fault, Kind, Rig, Started};
use crate::answering::{ASK, answer, asking};
use crate::harness::{Home, OWED};
use crate::hooks::{fire, payload};
use crate::project::assert_has;
use crate::script::{Host, Script};

const HEARD: &str = "Their answer: yes";

/// A conversation whose answer is held.
fn answered() -> (Home, Script) {
    let home = Home::new();
    let script = asking(&home, Host::ClaudeCode, "c", ASK);
    assert_has(&answer(&home, "old branch", "yes").stdout, "Held");
    (home, script)
}

fn resume_with(rig: &Rig, home: &Home, script: &Script, fault: Fault) -> Ended {
    let mut hook = rig.command(home, 0);
    hook.args(["hook", "claude-code"]);
    let payload = payload(home, script, "SessionStart", json!({}));
    Started::new(hook, Some(&payload), Some(fault), home.path("struck")).finish()
}

fn resume(home: &Home, script: &Script) -> String {
    fire(home, script, "SessionStart", json!({})).to_string()
}

fn doubts(home: &Home) -> Vec<Value> {
    home.items(&["list"]).into_iter().filter(|item| item["finding"] == "undelivered").collect()
}

#[test]
fn an_answer_whose_hook_dies_or_runs_out_of_space_before_it_speaks_goes_with_the_next() {
    let rig = Rig::new();
    for kind in [Kind::Kill, Kind::FullDisk] {
        for number in 1.. {
            let (home, script) = answered();
            let first = resume_with(&rig, &home, &script, Fault { kind, calls: Calls::Flushes, number, amount: 0 });
            let heard = first.ran.stdout + &resume(&home, &script) + &resume(&home, &script);
            assert_eq!((heard.matches(HEARD).count(), doubts(&home)), (1, vec![]), "{kind:?} at flush {number}");
            if first.struck.is_none() {
                assert!(number > 1, "no fault struck");
                break;
            }
        }
    }
}

#[test]
fn an_answer_whose_hook_dies_as_it_speaks_is_put_to_the_person_and_not_sent_again() {
    let (home, script) = answered();
    let fault = Fault { kind: Kind::TornWrite, calls: Calls::Output, number: 1, amount: 50 };
    assert!(resume_with(&Rig::new(), &home, &script, fault).struck.is_some());
    assert!(!resume(&home, &script).contains("old branch"));
    let [doubt] = &doubts(&home)[..] else { panic!("there should be one item") };
    let text = "Your answer to “Shall I delete the old branch?” may not have arrived, since sending was cut short. It was: yes";
    assert_eq!((&doubt["text"], &doubt["waits_on"]), (&json!(text), &json!("person")));

    answer(&home, "may not have arrived", "yes, delete it");
    let told = resume(&home, &script);
    assert!(
        told.contains("old branch") && told.contains("its answer holds") && told.contains("yes, delete it"),
        "{told}"
    );
}

#[test]
fn an_answer_whose_host_has_gone_goes_with_the_next_hook() {
    let (home, script) = answered();
    let input = home.append("payload", payload(&home, &script, "SessionStart", json!({})));
    let (_, unread) = std::io::pipe().unwrap();
    let mut hook = home.command(OWED);
    hook.args(["hook", "claude-code"]).stdin(fs::File::open(input).unwrap()).stdout(Stdio::from(unread));
    assert!(hook.status().unwrap().success());
    assert_has(&resume(&home, &script), HEARD);
}

#[test]
fn an_answer_that_a_dying_queue_command_may_have_taken_is_not_sent_again() {
    let home = Home::new();
    let codex = home.append("bin/codex", "#!/bin/sh\nkill -s KILL $$\n");
    fs::set_permissions(codex, fs::Permissions::from_mode(0o755)).unwrap();
    let script = asking(&home, Host::Codex, "c", ASK);
    assert_has(&answer(&home, "old branch", "yes").stdout, "Held: codex may not have it");
    assert!(!resume(&home, &script).contains(HEARD));
    assert_eq!(doubts(&home).len(), 1);
}

#[test]
fn undo_takes_back_the_last_command_although_the_clock_was_set_back_before_it() {
    let (home, rig) = (Home::new(), Rig::new());
    asking(&home, Host::ClaudeCode, "c", ASK);
    asking(&home, Host::ClaudeCode, "d", "🈸 Shall I drop the table?");
    for (words, clock_minutes) in [("old branch", 0), ("the table", -60)] {
        let mut dismiss = rig.command(&home, clock_minutes);
        assert_eq!(home.finish(dismiss.args(["dismiss", home.item(words)["id"].as_str().unwrap()]), "").status, 0);
    }
    home.text(&["undo"]);
    assert_eq!([&home.item("old branch")["state"], &home.item("the table")["state"]], ["closed", "open"]);
}
