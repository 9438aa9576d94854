//! Units in order, and several at once.

use serde_json::json;

use crate::project::{Project, assert_has, short_plan, wait_until};

/// No agent gets past this until `count` of them have started.
fn meeting(count: usize) -> String {
    format!("until [ $(wc -l < ~/calls) -ge {count} ] || [ ! -d ~ ]; do sleep 0.05; done")
}

fn on_branch(project: &Project, path: &str) -> String {
    project.git(&format!("show {}:{path}", project.run(&["status"]).1["branch"].as_str().unwrap()))
}

#[test]
fn a_unit_starts_from_the_work_before_it_and_a_failure_holds_back_only_those_after_it() {
    let plan = short_plan(1, "last<first first bad next<bad further<next");
    let project = Project::taken(&plan, "[ $OWED_UNIT = bad ] || ls > $OWED_UNIT");
    let (status, report) = project.run(&[]);
    assert_eq!((status, project.read("calls")), (3, "first\nlast\nbad\nbad\n".into()));
    assert_eq!(project.units("verdict"), "passed passed failed cannot-tell cannot-tell");
    assert_eq!(report["left_undone"][0], "Unit next: it comes after work that is not done: bad.");
    assert_has(&on_branch(&project, "last"), "first\n");
}

#[test]
fn independent_units_work_at_once_each_in_its_own_worktree() {
    let agent = format!("{}; pwd >> ~/places; ls > $OWED_UNIT", meeting(3));
    let project = Project::taken(&short_plan(1, "a b c d<a,b,c"), &agent);
    let (status, report) = project.run(&["--jobs", "3"]);
    assert_eq!((status, &report["jobs"]), (0, &json!(3)));
    let places: std::collections::BTreeSet<_> = project.read("places").lines().map(str::to_owned).collect();
    assert!(places.len() == 3 && places.iter().all(|place| place.ends_with("/shop")), "{places:?}");
    assert_eq!([on_branch(&project, "b"), on_branch(&project, "d")], ["b\nsafe\ntests\n", "a\nb\nc\nd\nsafe\ntests\n"]);
    assert_eq!(project.git("worktree list").lines().count(), 1);
    assert_eq!(project.owed(&["run", "--jobs", "0"]).status, 2);
}

#[test]
fn a_conflict_goes_back_to_the_agent_with_the_rest_of_its_work_in_place() {
    let agent = format!("{}; echo $OWED_UNIT >> safe; echo tried >> $OWED_UNIT", meeting(2));
    let project = Project::taken(&short_plan(2, "a b"), &agent);
    let (status, report) = project.run(&[]);
    let later = project.read("calls").lines().nth(2).unwrap().to_owned();
    let (earlier, at) = if later == "a" { ("b", 0) } else { ("a", 1) };
    let conflict = json!({"reason": "conflict", "files": ["safe"]});
    assert_eq!((status, &report["units"][at]["stretches"][0]["set_aside"]), (0, &conflict));
    assert_eq!(on_branch(&project, "safe"), format!("gold\n{earlier}\n{later}\n"));
    assert_eq!(on_branch(&project, &later), "tried\ntried\n");
    assert_has(&project.read("briefs"), &format!("  > +{later}\n"));
}

#[test]
fn units_that_all_add_to_one_file_need_only_a_second_attempt() {
    let agent = format!("{}; echo $OWED_UNIT >> safe; touch $OWED_UNIT; sleep 0.3", meeting(4));
    let project = Project::taken(&short_plan(4, "a b c d"), &agent);
    assert_eq!((project.run(&[]).0, on_branch(&project, "safe").lines().count()), (0, 5));
}

#[test]
fn work_that_merges_cleanly_but_breaks_the_other_units_is_set_aside() {
    let plan = short_plan(2, "a b")
        .replace("sh tests/has.sh a", "ls a && ! ls b")
        .replace("sh tests/has.sh b", "ls b && ! ls a");
    let project =
        Project::taken(&plan.replace("attempts = 2", "attempts = 1"), &format!("{}; touch $OWED_UNIT", meeting(2)));
    let report = project.run(&[]).1;
    let files = project.git(&format!("diff --name-only main {}", report["branch"].as_str().unwrap()));
    let (kept, other) = if files == "a\n" { (0, 1) } else { (1, 0) };
    assert_eq!(report["units"][kept]["verdict"], "passed", "{files}");
    assert_eq!(report["units"][other]["stretches"][0]["set_aside"]["reason"], "broke-invariant");
}

#[test]
fn a_kill_with_several_under_way_loses_nothing_and_repeats_no_finished_stretch() {
    // The runner is held in a's check, so the work of b is finished and not yet on the branch.
    let check = "ls a && { [ -e ~/go ] || { touch ~/checking; sleep 600; }; }";
    let agent = "echo work > $OWED_UNIT; [ -e ~/go ] || case $OWED_UNIT in
        b) until [ -e ~/checking ] || [ ! -d ~ ]; do sleep 0.05; done;;
        c|d) sleep 600 & echo $! >> ~/child; wait;; esac";
    let agent = format!("{}; {agent}", meeting(4));
    let project = Project::taken(&short_plan(4, "a b c d").replace("sh tests/has.sh a", check), &agent);
    let mut runner = project.spawn_run();
    wait_until(|| {
        project.units("stage").ends_with("merging working working") && project.read("child").lines().count() == 2
    });
    runner.kill().and_then(|()| runner.wait()).unwrap();
    project.wait_for_children_to_die();

    project.home.append("go", "");
    let (status, report) = project.run(&["resume"]);
    let show =
        |commit: &serde_json::Value| project.git(&format!("show --format= --name-only {}", commit.as_str().unwrap()));
    let mut salvaged: Vec<_> = report["salvaged"].as_array().unwrap().iter().map(show).collect();
    let mut calls: Vec<_> = project.read("calls").lines().map(str::to_owned).collect();
    salvaged.sort();
    calls.sort();
    assert_eq!((status, salvaged.concat(), calls.concat()), (0, "c\nd\n".into(), "abccdd".into()));
    assert_eq!(project.git("worktree list").lines().count(), 1);
}
