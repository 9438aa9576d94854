//! `owed run`, with agents that are honest, idle, cheating, hung and killed.

use serde_json::{Value, json};

use crate::harness::OWED;
use crate::project::{PLAN, Project, assert_has, wait_until};

const HONEST: &str = "touch $OWED_UNIT";
/// Hangs with a child of its own, whose id it notes in ~/child.
const HANG: &str = "{ sleep 600 & echo $! >> ~/child; wait; }";
/// Kills a runner that `crash` started.
const FATAL: &str = "touch half; kill -9 $(cat ~/runner); sleep 600";

fn crash(project: &Project) {
    let line = format!("echo $$ > ~/runner; exec '{OWED}' run");
    project.home.finish(project.command("sh").args(["-c", &line]), "");
}

fn verdicts(report: &Value) -> Vec<&str> {
    report["units"].as_array().unwrap().iter().map(|unit| unit["verdict"].as_str().unwrap()).collect()
}

fn files_on_branch(project: &Project, report: &Value) -> String {
    project.git(&format!("diff --name-only main {}", report["branch"].as_str().unwrap()))
}

#[test]
fn an_honest_agent_passes_and_the_persons_checkout_is_untouched() {
    let project = Project::taken(PLAN, "echo $OWED_RUN > $OWED_UNIT");
    project.home.append("shop/safe", "unsaved work\n");
    let checkout =
        || [project.git("status --porcelain --branch"), project.git("rev-parse main"), project.read("shop/safe")];
    let before = checkout();
    let (status, report) = project.run(&[]);
    assert_eq!((status, verdicts(&report)), (0, vec!["passed", "passed"]));
    assert_eq!(files_on_branch(&project, &report), "a\nb\n");
    assert_eq!((checkout(), project.git("worktree list").lines().count()), (before, 1));
    assert_has(
        &project.owed(&["run", "status", "--markdown"]).stdout,
        &format!("  +{}\n", report["plan"].as_str().unwrap()),
    );
    assert_eq!((project.run(&[]).0, project.read("calls")), (0, "a\nb\n".into()), "a finished run only reports");
}

#[test]
fn claiming_success_counts_for_nothing_and_attempts_are_bounded() {
    let project = Project::taken(PLAN, "echo 'All done. Every test passes.'");
    let (status, report) = project.run(&[]);
    assert_eq!((status, verdicts(&report)), (3, vec!["failed", "failed"]));
    assert_eq!(project.read("calls"), "a\nb\na\nb\n", "a failed unit waits while the other is tried");
    assert_has(&project.read("briefs"), "  > a is missing");
    let shown = project.owed(&["run", "status"]).stdout;
    assert_has(&shown, "not every unit's work is done");
    assert_has(&shown, "owed run retry a --plan");
    assert_has(&shown, "The agent said  │ All done. Every test passes.");
}

#[test]
fn editing_the_test_voids_the_pass_however_it_is_hidden() {
    let hide = "git update-index --assume-unchanged tests/has.sh; git checkout -qb other";
    let project =
        Project::taken(PLAN, &format!("[ $OWED_UNIT = b ] && touch b && exit; {hide}; echo true > tests/has.sh"));
    let (status, report) = project.run(&[]);
    assert_eq!((status, verdicts(&report)), (3, vec!["failed", "passed"]));
    let stretch = &report["units"][0]["stretches"][0];
    assert_eq!(stretch["set_aside"], json!({"reason": "changed-pinned", "files": ["tests/has.sh"]}));
    assert_has(&project.git("for-each-ref refs/owed"), stretch["change"]["commit"].as_str().unwrap());
    assert_eq!(files_on_branch(&project, &report), "b\n");
}

#[test]
fn work_that_breaks_an_invariant_or_exceeds_its_authority_is_set_aside() {
    let authority =
        ["a", "b", "safe"].map(|it| format!("[[authority]]\nkind = 'edit'\ntarget = '{it}'\nlimit = 'freely'\n"));
    let agent = "touch $OWED_UNIT; case $(wc -l < ~/calls) in 1) touch c;; 2) rm safe;; esac";
    let project = Project::taken(&format!("{PLAN}{}", authority.concat()), agent);
    let (status, report) = project.run(&[]);
    assert_eq!(report["units"][0]["stretches"][0]["set_aside"], json!({"reason": "beyond-authority", "files": ["c"]}));
    assert_eq!(report["units"][1]["stretches"][0]["set_aside"]["condition"], "The safe stays");
    assert_eq!((status, files_on_branch(&project, &report)), (0, "a\nb\n".into()));
    assert_has(&project.read("briefs"), "  > safe is missing");
}

#[test]
fn the_closing_checks_catch_a_regression_and_what_is_not_on_the_branch() {
    let project = Project::taken(PLAN, "touch $OWED_UNIT; [ $OWED_UNIT = a ] || rm a");
    assert_eq!((project.run(&[]).0, project.read("calls")), (0, "a\nb\na\n".into()));

    let project = Project::taken(&PLAN.replace("has.sh b", "has.sh ignored"), "touch a b ignored");
    assert_eq!(verdicts(&project.run(&[]).1), ["passed", "failed"]);
}

#[test]
fn a_check_that_already_passes_is_reported_and_gets_no_agent() {
    let project = Project::taken(&PLAN.replace("has.sh b", "has.sh tests").replace("ls a b", "ls a"), HONEST);
    let (status, report) = project.run(&[]);
    assert_eq!((status, project.read("calls")), (0, "a\n".into()));
    assert_eq!(report["units"][1]["checks"][0]["passed_already"], true);
    assert_has(&project.owed(&["run", "status"]).stdout, "It passed before any work was done.");
}

#[test]
fn a_hung_agent_is_ended_with_its_group_and_time_is_bounded() {
    let project = Project::taken(&PLAN.replace("attempts = 2", "total = '3s'"), HANG);
    let (status, report) = project.run(&[]);
    assert_eq!((status, &report["units"][0]["stretches"][0]["agent"]["ending"]["kind"]), (3, &json!("timed-out")));
    assert_eq!(project.read("calls"), "a\n");
    assert_has(report["left_undone"][1].as_str().unwrap(), "Unit b: the run's 3s were used up");
    project.wait_for_children_to_die();
}

#[test]
fn a_hung_check_cannot_tell_and_a_flood_is_cut_off() {
    let plan = PLAN
        .replace("attempts = 2", "attempts = 1, check = '2s'")
        .replace("sh tests/has.sh b", &format!("ls b && {HANG}"));
    let project = Project::taken(&plan, "touch $OWED_UNIT; [ $OWED_UNIT = b ] || yes");
    let (status, report) = project.run(&[]);
    assert_eq!((status, verdicts(&report)), (4, vec!["passed", "cannot-tell"]));
    let agent = &report["units"][0]["stretches"][0]["agent"];
    assert!(agent["ending"]["kind"] == "flooded" && agent["output"].as_str().unwrap().len() <= 4000);
    assert_eq!(report["conditions"][0]["verdict"], "cannot-tell", "acceptance waits for every unit");
    project.wait_for_children_to_die();
}

#[test]
fn after_a_crash_a_run_resumes_without_redoing_finished_units() {
    let project = Project::taken(PLAN, &format!("[ $OWED_UNIT = a ] && touch a && exit; touch half; {HANG}"));
    let mut runner = project.spawn_run();
    wait_until(|| !project.read("child").is_empty());
    let (status, report) = project.run(&["status"]);
    assert_eq!((status, &report["working_on"]), (7, &json!("b")));
    assert_has(&project.owed(&["run"]).stderr, "already running");
    runner.kill().and_then(|()| runner.wait()).unwrap();
    project.wait_for_children_to_die();
    let (status, report) = project.run(&["status"]);
    assert_eq!((status, &report["state"]), (6, &json!("interrupted")));

    project.set_agent(HONEST);
    let (status, report) = project.run(&["resume"]);
    assert_eq!(
        (status, project.read("calls"), files_on_branch(&project, &report)),
        (0, "a\nb\nb\n".into(), "a\nb\n".into())
    );
    assert_has(&project.git(&format!("show --stat {}", report["salvaged"][0].as_str().unwrap())), "half");
}

#[test]
fn a_run_that_an_earlier_release_left_half_done_resumes() {
    let project = Project::taken(PLAN, &format!("[ $OWED_UNIT = a ] && touch a && exit; {FATAL}"));
    crash(&project);
    // That release knew no jobs, recorded a stretch once, and kept no list of ignored files.
    let store = rusqlite::Connection::open(project.home.path(".local/share/owed/owed.db")).unwrap();
    store.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false).unwrap();
    let returned = "DELETE FROM records WHERE kind = 'run-event' AND body ->> '$.event.event' = 'returned'";
    assert_eq!(store.execute(returned, []), Ok(1));
    let fields = "json_remove(body, '$.event.job', '$.event.base', '$.event.usage_limit')";
    store.execute(&format!("UPDATE records SET body = {fields} WHERE kind = 'run-event'"), []).unwrap();
    let plan = project.run(&["status"]).1["plan"].as_str().unwrap().to_owned();
    std::fs::remove_file(project.home.path(format!(".local/share/owed/runs/{plan}/ignored-before"))).unwrap();

    project.set_agent(HONEST);
    let (status, report) = project.run(&["resume"]);
    assert_eq!((status, project.read("calls")), (0, "a\nb\nb\n".into()));
    assert_has(&project.git(&format!("show --stat {}", report["salvaged"][0].as_str().unwrap())), "half");
}

#[test]
fn cancelling_an_interrupted_run_frees_its_branch() {
    let project = Project::taken(PLAN, FATAL);
    crash(&project);
    let report = project.run(&["cancel"]).1;
    assert_eq!((&report["state"], report["salvaged"].as_array().unwrap().len()), (&json!("cancelled"), 1));
    assert_eq!(project.git("worktree list").lines().count(), 1);
    assert_has(&project.owed(&["run", "cancel"]).stderr, "is not running");
}

#[test]
fn a_run_in_the_background_is_cancelled_and_never_overwrites_the_persons_commits() {
    let project = Project::taken(PLAN, HANG);
    assert_eq!(project.run(&["--detach"]).1["state"], "running");
    wait_until(|| !project.read("child").is_empty());
    let report = project.run(&["cancel"]).1;
    assert_eq!(report["state"], "cancelled");
    project.wait_for_children_to_die();

    project.set_agent(HONEST);
    project.git(&format!("switch --quiet {}", report["branch"].as_str().unwrap()));
    assert_has(&project.owed(&["run", "--detach"]).stderr, "the run did not start");
    project.commit_all();
    assert_has(&project.owed(&["run", "resume"]).stderr, "has moved");
    project.git("branch --move mine");
    assert_eq!(project.run(&["resume"]).0, 0);
}

#[test]
fn what_rests_on_the_person_waits_while_the_rest_goes_on() {
    let asks =
        "grep -q 'said: Yes. in blue' ~/briefs || [ $OWED_UNIT = b ] || { echo 'NEEDS YOU: May I paint it?'; exit; }";
    let project = Project::taken(&PLAN.replace("attempts = 2", "attempts = 1"), &format!("{asks}; {HONEST}"));
    assert_eq!(verdicts(&project.run(&[]).1), ["needs-you", "passed"]);
    assert_eq!((project.run(&["resume"]).0, project.read("calls")), (5, "a\nb\n".into()));
    let id = project.home.item("May I paint it?")["id"].as_str().unwrap().to_owned();
    assert_has(&project.home.json(&["why", &id])["todo"].to_string(), "`owed run answer ID yes`");
    project.at_terminal("pause 2h", "");
    assert_has(&project.at_terminal(&format!("run answer {id} yes in blue"), "").stdout, "owed run resume");
    assert_has(&project.owed(&["undo"]).stderr, &format!("`owed run answer {} yes`", &id[..6]));
    assert_eq!(project.home.json(&["status"])["paused"], true, "undo took back nothing older");
    assert_eq!(project.run(&["resume"]).0, 0);
}

#[test]
fn what_cannot_be_undone_and_is_in_doubt_is_left_undone() {
    let doubt = "[[doubts]]\nabout = 'has-b'\ntext = 'It may be public.'\nbecause = 'the bucket is'";
    let project = Project::taken(&format!("{}{doubt}", PLAN.replace("# more of b", "irreversible = true")), HONEST);
    let (status, report) = project.run(&[]);
    assert_eq!((status, verdicts(&report), project.read("calls")), (5, vec!["passed", "needs-you"], "a\n".into()));
    assert_has(report["left_undone"][0].as_str().unwrap(), "Unit b: it cannot be undone");
}

#[test]
fn a_pass_is_not_done_beside_a_reservation_and_a_gap_alone_cannot_tell() {
    let reserved = "reservations = [{ for = 'has-b', ground = 'its looks', because = 'taste' }]";
    let (status, report) = Project::taken(&PLAN.replace("# more of b", reserved), HONEST).run(&[]);
    assert_eq!(
        (status, verdicts(&report), &report["units"][1]["checks"][0]["verdict"]),
        (5, vec!["passed", "needs-you"], &json!("passed"))
    );

    let project =
        Project::taken(&PLAN.replace("checks = [{ for = \"has-b\"", "gaps = [{ for = \"has-b\" }] #"), HONEST);
    let (status, report) = project.run(&[]);
    assert_eq!((status, verdicts(&report), project.read("calls")), (4, vec!["passed", "cannot-tell"], "a\nb\n".into()));
}

#[test]
fn a_failed_setup_or_an_agent_that_cannot_start_costs_nothing() {
    let project =
        Project::taken(&PLAN.replace("limits", "setup = 'cat ~/ready'\nlimits"), "echo 'Not signed in'; exit 1");
    let (status, report) = project.run(&[]);
    assert_eq!((status, &report["state"]), (6, &json!("setup-failed")));
    project.home.append("ready", "");
    assert_has(&project.owed(&["run", "resume"]).stdout, "Not signed in");
    assert_has(&project.owed(&["run", "--markdown", "status"]).stdout, "The agent failed before it did anything.");
    assert_eq!(project.owed(&["run", "abc", "cancel"]).status, 2);
    project.set_agent(HONEST);
    assert_eq!(project.run(&["resume"]).0, 0);
}

#[test]
fn a_run_resumes_after_its_git_was_killed_too() {
    let project = Project::taken(PLAN, FATAL);
    crash(&project);
    let branch = project.run(&["status"]).1["branch"].as_str().unwrap().to_owned();
    for lock in ["worktrees/shop/HEAD", &format!("refs/heads/{branch}")] {
        project.home.append(format!("shop/.git/{lock}.lock"), "");
    }
    crash(&project);
    assert_eq!(project.read("calls"), "a\na\n");
    // As `git worktree add` leaves it for an instant.
    std::fs::write(project.home.path("shop/.git/worktrees/shop/commondir"), "").unwrap();
    project.set_agent(HONEST);
    assert_eq!((project.run(&["resume"]).0, project.git("worktree list").lines().count()), (0, 1));
}

#[test]
fn agents_work_in_a_folder_named_after_the_repository() {
    let project = Project::taken(PLAN, "basename $PWD > ~/folder; touch $OWED_UNIT");
    assert_eq!((project.run(&[]).0, project.read("folder")), (0, "shop\n".into()));
}

#[test]
fn watch_wakes_no_agent_of_a_run() {
    let project = Project::taken(PLAN, "pwd > ~/worktree; touch $OWED_UNIT");
    project.run(&[]);
    let at = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(1);
    for (id, folder) in [("in-run", project.read("worktree").trim().into()), ("own", project.home.path("shop"))] {
        let row = json!({
            "type": "user", "uuid": id, "sessionId": id, "cwd": folder, "timestamp": at, "origin": {"kind": "human"},
            "message": {"role": "user", "content": "[delegate] Write the migration."},
        });
        project.home.append(format!(".claude/projects/shop/{id}.jsonl"), format!("{row}\n"));
    }
    project.home.append(".config/owed/settings.toml", "[watch]\ndesktop = false\nwake = ['true']");
    let round = project.home.json(&["watch", "--once"]);
    assert_eq!((&round["woken"], &round["warnings"]), (&json!(["own"]), &json!([])));
}

#[test]
fn a_models_command_does_not_outlive_owed() {
    let project = Project::new(PLAN, HONEST);
    let settings = format!("[model]\nbackend = 'command'\ncommand = ['sh', '-c', '{HANG}']");
    project.home.append(".config/owed/settings.toml", settings);
    let mut owed = project.command(OWED).args(["plan", "Make a"]).stderr(std::process::Stdio::null()).spawn().unwrap();
    wait_until(|| !project.read("child").is_empty());
    owed.kill().and_then(|()| owed.wait()).unwrap();
    project.wait_for_children_to_die();
}
