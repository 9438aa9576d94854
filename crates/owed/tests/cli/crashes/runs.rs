//! A run is killed and resumed again and again, and must report what an uninterrupted one does.

use std::fs;

use serde_json::{Value, json};

use super::{for_each_seed, kill_within, starved, timed};
use crate::project::{PLAN, Project, short_plan};

const RESERVATION: &str = "reservations = [{ for = 'has-b', ground = 'its looks', because = 'taste' }]";
/// Goes by its brief alone: it breaks the invariant at its first go at b. It is slow to end, and leaves a child behind.
const AGENT: &str = r#"trap '' TERM; brief=$(cat)
sleep 600 & printf '%s\n' $$ $! >> ~/child
echo begun >> $OWED_UNIT; sleep 0.1; echo done >> $OWED_UNIT
case $OWED_UNIT$brief in a* | *"safe is missing"*) ;; *) rm safe ;; esac"#;
/// These differ between any two runs, or tell of the interruptions themselves.
const INCIDENTAL: [&str; 11] =
    ["plan", "branch", "start", "head", "commit", "item", "seconds", "milliseconds", "salvaged", "kept", "strays"];

fn project() -> Project {
    let project = Project::taken(&PLAN.replace("# more of b", RESERVATION), "");
    fs::write(project.home.path("agent.sh"), AGENT).unwrap();
    project
}

fn without_incidentals(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| !INCIDENTAL.contains(&name.as_str()));
            fields.values_mut().for_each(without_incidentals);
        }
        Value::Array(values) => values.iter_mut().for_each(without_incidentals),
        _ => {}
    }
}

/// Runs the plan to its end, and returns all that it leaves.
fn outcome(project: &Project) -> Value {
    let (status, mut report) = project.run(&["resume"]);
    let branch = report["branch"].as_str().unwrap().to_owned();
    for commit in report["salvaged"].as_array().unwrap() {
        let files = project.git(&format!("show --format= --name-only {}", commit.as_str().unwrap()));
        assert!(["a\n", "b\n", "b\nsafe\n"].contains(&files.as_str()), "no agent changed these: {files}");
    }
    without_incidentals(&mut report);
    let asks: Vec<_> = project.home.items(&["--all"]).iter().map(|item| json!([item["kind"], item["state"]])).collect();
    json!({
        "status": status,
        "report": report,
        "asks": asks,
        "commits": project.git(&format!("log --format=%T,%s {branch}")),
        "worktrees": project.git("worktree list").lines().count(),
        "checkout": project.git("status --porcelain --branch"),
    })
}

#[test]
fn a_run_that_is_killed_and_resumed_reports_the_same_and_leaves_no_process() {
    let (quiet, mut expected) = (project(), Value::Null);
    let span = timed(|| expected = outcome(&quiet));
    assert_eq!((&expected["status"], &expected["worktrees"]), (&json!(5), &json!(1)));
    assert_eq!(expected["report"]["units"][1]["stretches"][0]["set_aside"]["reason"], "broke-invariant");
    for_each_seed(0..3, |random| {
        let troubled = project();
        for resumed in 0..random.u32(1..6) {
            let mut run = starved(&troubled.home, &["run"], random);
            // One that is resumed has less left to do.
            kill_within(span / (1 + resumed), run.current_dir(troubled.home.path("shop")), random);
        }
        for (name, found) in outcome(&troubled).as_object().unwrap() {
            assert_eq!(found, &expected[name], "{name}");
        }
        troubled.wait_for_children_to_die();
    });
}

#[test]
fn a_run_with_several_jobs_that_is_killed_and_resumed_has_each_units_work_once() {
    let project =
        || Project::taken(&short_plan(3, "a b c d<a,b"), "echo $$ >> ~/child; echo work >> $OWED_UNIT; sleep 0.1");
    let quiet = project();
    let span = timed(|| assert_eq!(quiet.run(&[]).0, 0));
    for_each_seed(0..2, |random| {
        let troubled = project();
        for resumed in 0..random.u32(1..6) {
            let mut run = starved(&troubled.home, &["run"], random);
            kill_within(span / (1 + resumed), run.current_dir(troubled.home.path("shop")), random);
        }
        let (status, report) = troubled.run(&["resume"]);
        let changes = troubled.git(&format!("diff --numstat main {}", report["branch"].as_str().unwrap()));
        assert_eq!((status, changes.as_str()), (0, "1\t0\ta\n1\t0\tb\n1\t0\tc\n1\t0\td\n"), "{report:#}");
        assert_eq!(troubled.git("worktree list").lines().count(), 1);
        troubled.wait_for_children_to_die();
    });
}
