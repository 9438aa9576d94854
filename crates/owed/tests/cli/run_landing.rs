//! `owed run land`, and the report for a pull request.

use std::fs;

use crate::project::{PLAN, Project, assert_has};

const COMMIT: &str = "-c user.name=person -c user.email=person@localhost commit --quiet --message Mine";

fn passed() -> Project {
    let project = Project::taken(PLAN, "echo work > $OWED_UNIT");
    assert_has(&project.owed(&["run", "land", "--yes"]).stderr, "only a run that has passed");
    assert_eq!(project.run(&[]).0, 0);
    project
}

fn commit(project: &Project, file: &str) {
    fs::write(project.home.path("shop").join(file), "mine\n").unwrap();
    project.git(&format!("add {file}"));
    project.git(COMMIT);
}

#[test]
fn a_passed_run_is_merged_once_the_person_agrees_and_leaves_nothing() {
    let project = passed();
    let unasked = project.owed(&["run", "land"]);
    assert_has(&unasked.stdout, "2 files changed, 2 insertions(+)");
    assert_eq!((unasked.status, project.read("shop/a")), (1, String::new()));

    commit(&project, "c");
    assert_has(&project.at_terminal("run land", "y\n").stdout, "no check has run on the two together");
    assert_eq!(project.git("log -1 --format=%s"), "Make two files\n");
    assert_eq!((project.git("rev-list --count HEAD"), project.read("shop/b")), ("5\n".into(), "work\n".into()));
    assert_eq!(project.git("for-each-ref --format=%(refname)"), "refs/heads/main\n");
    assert_has(&project.owed(&["run", "status"]).stdout, "It was landed on main.");
    assert_has(&project.owed(&["run", "land", "--yes"]).stderr, "already been landed");
    assert_has(&project.at_terminal("run retry a", "").stdout, "already been landed");
}

#[test]
fn a_squash_makes_one_commit() {
    let project = passed();
    assert_eq!(project.run(&["land", "--squash", "--yes"]).1["branch"], "main");
    assert_eq!(project.git("log --format=%s%n%b"), "Make two files\n- Make a.\n- Make b.\n\nStart\n\n");
    assert_eq!(project.git("status --porcelain"), "?? plan.toml\n");
}

#[test]
fn a_checkout_that_is_dirty_detached_or_in_conflict_is_left_as_it_is() {
    let project = passed();
    let refused = |how: &[&str], why: &str| {
        let state =
            || [project.git("status --porcelain --branch"), project.git("for-each-ref"), project.read("shop/a")];
        let before = state();
        assert_has(&project.owed(&[&["run", "land", "--yes"], how].concat()).stderr, why);
        assert_eq!(state(), before);
    };
    project.home.append("shop/safe", "unsaved\n");
    refused(&[], "uncommitted changes to safe");
    project.git("restore safe");
    project.home.append("shop/a", "untracked\n");
    refused(&[], "would be overwritten");
    commit(&project, "a");
    refused(&[], "conflicts with your branch in a");
    refused(&["--squash"], "conflicts with your branch in a");
    project.git("switch --quiet --detach");
    refused(&[], "not on a branch");
}

#[test]
fn the_markdown_for_a_pull_request_has_the_checks_and_nothing_of_this_machine() {
    let project = passed();
    let text = project.owed(&["run", "status", "--pull-request"]).stdout;
    assert!(text.starts_with("# Make two files\n"), "{text}");
    assert_has(&text, "## b: passed\n\n- **Does:** Make b.\n- **Passes:** There is a file b — `sh tests/has.sh b`\n");
    assert!(!text.contains("owed run") && !text.contains(project.home.path("").to_str().unwrap()), "{text}");
}
