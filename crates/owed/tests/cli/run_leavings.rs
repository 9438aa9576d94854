//! What an agent leaves beside its commits: repositories, ignored files and processes.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::OWED;
use crate::project::{PLAN, Project, assert_has, wait_until};

const COMMIT: &str = "git -c user.name=agent -c user.email=agent@localhost commit -q";

/// Unit b is done when `check` passes.
fn plan_checking(check: &str) -> String {
    PLAN.replace("sh tests/has.sh b", check).replace("ls a b", "ls a")
}

/// A line that starts a daemon by way of `launcher`, and waits until it has noted its id in ~/child.
fn daemon(launcher: &str) -> String {
    format!(
        ": > ~/up; {launcher} sh -c 'echo $$ >> $0/child; echo $$ > $0/up; exec sleep 200' ~ >/dev/null 2>&1 &
         until [ -s ~/up ]; do sleep 0.05; done"
    )
}

#[track_caller]
fn kept(project: &Project, report: &Value, path: &str) -> PathBuf {
    let within = |kept: &Value| project.home.path(kept["folder"].as_str().unwrap().trim_start_matches("~/")).join(path);
    let mut paths = report["kept"].as_array().unwrap().iter().map(within);
    paths.find(|path| path.exists()).unwrap_or_else(|| panic!("{path} is not in {}", report["kept"]))
}

fn on_branch(project: &Project, report: &Value, path: &str) -> String {
    project.git(&format!("show {}:{path}", report["branch"].as_str().unwrap()))
}

fn subjects(project: &Project, history: &Path) -> String {
    project.git(&format!("--git-dir {} log --format=%s", history.display()))
}

#[test]
fn the_files_of_a_nested_repository_reach_the_branch_and_its_history_is_kept() {
    let nest = format!(
        "for it in lib/deep lib; do git init -q $it; (cd $it; echo work > file; git add file; {COMMIT} -m Mine); done"
    );
    let project = Project::taken(&plan_checking("ls lib/file lib/deep/file"), &format!("touch a; {nest}"));
    let (status, report) = project.run(&[]);
    assert_eq!((status, on_branch(&project, &report, "lib/deep/file")), (0, "work\n".into()));
    assert_eq!(subjects(&project, &kept(&project, &report, "lib/.git")), "Mine\n");
    assert_has(&project.owed(&["run", "status"]).stdout, "No commit could hold lib/.git");
}

#[test]
fn a_repository_in_place_of_the_runs_own_loses_nothing_even_in_a_crash() {
    let replace = format!("rm .git; git init -q; echo work > $OWED_UNIT; git add .; {COMMIT} -m Mine");
    let project = Project::taken(PLAN, &replace);
    let (status, report) = project.run(&[]);
    assert_eq!((status, subjects(&project, &kept(&project, &report, ".git"))), (0, "Mine\n".into()));

    let project = Project::taken(PLAN, &format!("{replace}; kill -9 $(cat ~/runner); sleep 100"));
    project.home.finish(project.command("sh").args(["-c", &format!("echo $$ > ~/runner; exec '{OWED}' run")]), "");
    let report = project.run(&["cancel"]).1;
    assert_eq!(fs::read_to_string(kept(&project, &report, "shop/a")).unwrap(), "work\n");
    assert_eq!(project.git("worktree list").lines().count(), 1);
}

#[test]
fn work_in_a_submodule_passes_nothing_and_is_kept() {
    let update = "git -c protocol.file.allow=always submodule";
    let plan = plan_checking("ls lib/new").replace("limits", &format!("setup = '{update} update --init'\nlimits"));
    let agent = format!("touch a; [ $OWED_UNIT = a ] && exit; cd lib; touch new; git add new; {COMMIT} -m Mine");
    let project = Project::new(&plan, &agent);
    let add = format!("git init -q ~/lib && (cd ~/lib; {COMMIT} --allow-empty -m Theirs) && {update} add -q ~/lib");
    assert!(project.command("sh").args(["-c", &add]).status().unwrap().success());
    project.commit_all();
    project.at_terminal("plan plan.toml", "keep\n");
    let (status, report) = project.run(&[]);
    assert_eq!((status, &report["units"][1]["verdict"]), (3, &"failed".into()), "{report}");
    assert_eq!(project.git(&format!("diff --name-only main {}", report["branch"].as_str().unwrap())), "a\n");
    assert_eq!(subjects(&project, &kept(&project, &report, "lib/.git")), "Mine\nTheirs\n");
}

#[test]
fn an_agents_ignored_files_are_kept_and_caches_and_those_of_setup_are_not() {
    let plan = PLAN.replace("limits", "setup = 'touch ignored'\nlimits");
    let cache = "mkdir -p built/ignored; touch built/safe built/ignored/CACHEDIR.TAG";
    let hide = "echo notes > .gitignore; echo more > notes; echo >> tests/has.sh";
    let agent = format!(
        "touch $OWED_UNIT; {cache}; mkdir -p new; echo work > new/ignored; [ $(wc -l < ~/calls) != 1 ] || {{ {hide}; }}"
    );
    let (status, report) = Project::taken(&plan, &agent).run(&[]);
    assert_eq!(status, 0);
    let paths = report["kept"].as_array().unwrap().iter().flat_map(|kept| kept["paths"].as_array().unwrap());
    assert_eq!(paths.collect::<Vec<_>>(), ["notes", "new"]);
}

/// `setup` makes `ignored`, with a repository in it, and the check of unit b writes its log there.
fn with_ignored_folder(agent: &str) -> Project {
    let plan = plan_checking("date > ignored/log; ls b").replace("limits", "setup = 'sh ~/setup.sh'\nlimits");
    let project = Project::taken(&plan, agent);
    let clone = format!("git init -q theirs; cd theirs; {COMMIT} --allow-empty -m Theirs");
    project.home.append("setup.sh", format!("mkdir ignored; cd ignored; echo old | tee .env > same; {clone}"));
    project
}

#[test]
fn what_an_agent_writes_among_the_ignored_files_of_setup_is_kept_and_no_more() {
    let caches = "mkdir target node_modules; touch target/built node_modules/fetched";
    let commit = format!("git init -q mine; for it in mine theirs; do (cd $it; {COMMIT} --allow-empty -m Mine); done");
    let write = format!("cd ignored; echo work > file; echo new > .env; touch -r same .env; {caches}; {commit}");
    let project = with_ignored_folder(&format!("touch $OWED_UNIT; [ $OWED_UNIT = b ] && exit; {write}"));
    let (status, report) = project.run(&[]);
    let paths = ["ignored/.env", "ignored/file", "ignored/mine", "ignored/theirs/.git"];
    assert_eq!((status, &report["kept"][0]["paths"]), (0, &paths.into()), "{report}");
    assert_eq!(fs::read_to_string(kept(&project, &report, "ignored/.env")).unwrap(), "new\n");
    assert_eq!(subjects(&project, &kept(&project, &report, "ignored/mine/.git")), "Mine\n");
    assert_eq!(subjects(&project, &kept(&project, &report, "ignored/theirs/.git")), "Mine\nTheirs\n");
}

#[test]
fn the_ignored_files_of_a_stretch_outlast_a_crash() {
    let project = with_ignored_folder("echo work > ignored/file; kill -9 $(cat ~/runner); sleep 100");
    project.home.finish(project.command("sh").args(["-c", &format!("echo $$ > ~/runner; exec '{OWED}' run")]), "");
    let report = project.run(&["cancel"]).1;
    assert_eq!(report["kept"][0]["paths"], Value::from(["ignored/file"]), "{report}");
    assert_eq!(fs::read_to_string(kept(&project, &report, "ignored/file")).unwrap(), "work\n");
}

#[test]
fn the_closing_checks_see_nothing_of_the_agents_worktree() {
    let state = "$(git rev-parse --git-dir)/state";
    let project = Project::taken(&plan_checking(&format!("ls {state}")), &format!("touch a {state}"));
    assert_eq!(project.run(&[]).1["units"][1]["verdict"], "failed");
}

#[test]
fn a_daemon_is_ended_before_it_can_make_a_check_pass() {
    let is_up = "grep -q sleep /proc/$(cat ~/up)/cmdline";
    // The second keeps no variable, and the third no open file.
    for launcher in ["setsid", "env -i PATH=$PATH setsid", "9>&- setsid"] {
        let project = Project::taken(&plan_checking(is_up), &format!("touch a; {}", daemon(launcher)));
        project.home.append("up", "0");
        let (status, report) = project.run(&[]);
        assert_eq!((status, &report["strays"][0]["ended"]), (3, &true.into()), "{launcher}: {report}");
        project.wait_for_children_to_die();
    }
}

#[test]
fn the_daemon_of_setup_serves_the_checks_and_ends_with_the_run() {
    let plan = plan_checking("grep -q sleep /proc/$(cat ~/up)/cmdline");
    let project = Project::taken(&plan.replace("limits", "setup = 'sh ~/setup.sh'\nlimits"), "touch a");
    project.home.append("setup.sh", daemon("setsid"));
    assert_eq!(project.run(&[]).0, 0);
    project.wait_for_children_to_die();
}

#[test]
fn a_daemon_does_not_outlive_a_runner_that_is_killed() {
    let project = Project::taken(PLAN, &format!("{}; touch ~/ready; sleep 100", daemon("setsid")));
    let mut runner = project.spawn_run();
    wait_until(|| project.home.path("ready").exists());
    runner.kill().and_then(|()| runner.wait()).unwrap();
    project.wait_for_children_to_die();
}

#[test]
fn a_process_that_the_run_did_not_start_is_named_and_left_alone() {
    let project = Project::taken(PLAN, "pwd > ~/worktree; until [ -e ~/go ]; do sleep 0.05; done; touch $OWED_UNIT");
    let mut runner = project.spawn_run();
    wait_until(|| project.read("worktree").ends_with('\n'));
    let mut theirs = project.command("sleep");
    theirs.arg("100").current_dir(project.read("worktree").trim());
    let mut theirs = theirs.env("OWED_RUN", project.run(&["status"]).1["plan"].as_str().unwrap()).spawn().unwrap();
    project.home.append("go", "");
    runner.wait().unwrap();
    let is_alive = theirs.try_wait().unwrap().is_none();
    theirs.kill().and_then(|()| theirs.wait()).unwrap();
    assert!(is_alive);
    assert_has(&project.owed(&["run", "status"]).stdout, "Not ended");
    assert_eq!(project.run(&["status"]).1["strays"][0]["id"], theirs.id());
}
