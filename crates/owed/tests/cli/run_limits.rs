//! An agent that meets its usage limit.

use serde_json::json;

use crate::project::{Project, assert_has, short_plan, wait_until};

/// The agent does part of its work and meets the limit, until ~/reset exists.
fn limited(message: &str) -> Project {
    let agent = format!("[ -e ~/reset ] || {{ touch part; echo \"{message}\"; exit 1; }}; touch $OWED_UNIT");
    Project::taken(&short_plan(1, "a b").replace("attempts = 2", "attempts = 1"), &agent)
}

#[test]
fn a_limit_that_ends_in_time_is_waited_out_and_costs_no_attempt() {
    let project = limited("usage_limit_exceeded: try again in 1 second.$(touch ~/reset)");
    let ran = project.owed(&["run"]);
    assert_eq!((ran.status, project.read("calls")), (0, "a\nb\na\n".into()));
    assert_has(&ran.stderr, "Waiting for the usage limit to end");
}

#[test]
fn a_run_that_waits_says_so_and_can_be_cancelled() {
    let project = limited("You've hit your usage limit. Try again in 2 hours.");
    project.run(&["--detach"]);
    wait_until(|| project.owed(&["run", "status"]).stdout.contains("waiting for a usage limit to end"));
    assert_eq!((&project.run(&["cancel"]).1["state"], project.read("calls")), (&json!("cancelled"), "a\n".into()));
}

#[test]
fn any_other_limit_stops_the_run_as_resumable_and_says_why() {
    let far = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(72)).strftime("%b %-d, %-I%P (UTC)");
    for (message, why) in [
        (format!("You've hit your weekly limit · resets {far}"), "beyond the run's total time"),
        ("You've hit your session limit".to_owned(), "did not say when it ends"),
    ] {
        let project = limited(&message);
        let (status, report) = project.run(&[]);
        assert_eq!((status, &report["state"], &report["can_resume"]), (6, &json!("usage-limit"), &json!(true)));
        let shown = project.owed(&["run", "status"]).stdout;
        assert!(shown.contains(why) && shown.contains(&message) && !shown.contains("failed"), "{shown}");
        project.home.append("reset", "");
        let (status, report) = project.run(&["resume"]);
        let files = project.git(&format!("diff --name-only main {}", report["branch"].as_str().unwrap()));
        assert_eq!((status, files), (0, "a\nb\npart\n".into()));
    }
}
