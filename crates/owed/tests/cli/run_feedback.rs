//! An agent's questions, and work that the person sends back.

use serde_json::json;

use crate::project::{PLAN, Project, assert_has, short_plan, wait_until};

const RESERVED: &str = "reservations = [{ for = 'has-b', ground = 'its looks', because = 'taste' }]";
/// Unit a asks until it has its answer, and b works until it is let go.
const ASKING: &str = "if [ $OWED_UNIT = b ]; then until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.05; done
    elif ! grep -q 'said: no preference' ~/briefs; then echo 'NEEDS YOU: Which language?'; exit; fi; touch $OWED_UNIT";

#[test]
fn a_question_is_listed_at_once_and_a_live_run_takes_up_its_answer() {
    let project = Project::taken(&short_plan(2, "a b").replace("attempts = 2", "attempts = 1"), ASKING);
    let mut runner = project.spawn_run();
    wait_until(|| project.units("stage") == "asking working");
    let answered = project.at_terminal(&format!("answer {} no preference", project.ask()), "").stdout;
    assert!(answered.contains("the run takes it up") && !answered.contains("undo"), "{answered}");
    wait_until(|| project.units("verdict").starts_with("passed"));
    project.home.append("go", "");
    assert!(runner.wait().unwrap().success());
    let ask = project.run(&["status"]).1["asks"][0].take();
    assert_eq!(
        [&ask["answered"], &ask["agrees"], &ask["words"]],
        [&json!(true), &json!(null), &json!("no preference")]
    );
}

#[test]
fn a_question_outlasts_a_stop_and_its_unit_is_then_ready() {
    let project = Project::taken(PLAN, ASKING);
    project.run(&["--detach"]);
    wait_until(|| project.units("stage") == "asking working");
    assert_has(&project.owed(&["run", "cancel"]).stdout, "Unit a: Which language?");
    project.at_terminal(&format!("run answer {} 'no preference'", project.ask()), "");
    assert_has(&project.owed(&["run", "status"]).stdout, "Unit a: ready to go on");
    project.home.append("go", "");
    assert_eq!(project.run(&["resume"]).0, 0);
}

#[test]
fn a_failed_unit_is_tried_again_with_the_persons_words_and_those_after_it_follow() {
    let project = Project::taken(&short_plan(1, "a b<a"), "! grep -q '^- use touch' ~/briefs || touch $OWED_UNIT");
    assert_has(&project.at_terminal("run retry a", "").stdout, "nothing has been tried yet");
    assert_eq!(project.run(&[]).0, 3);
    assert_has(&project.owed(&["run", "retry", "a", "please"]).stderr, "only the person");
    assert_has(&project.at_terminal("run retry z", "").stdout, "its units are a, b");
    assert_eq!(project.at_terminal("run retry a use touch", "").status, 0);
    assert_eq!(project.read("calls"), "a\na\na\nb\n");
}

#[test]
fn a_unit_that_is_sent_back_gets_its_time_anew() {
    let plan = short_plan(1, "a").replace("attempts = 2", "total = '5s'");
    let project = Project::taken(&plan, "grep -q '^- hurry' ~/briefs || sleep 600; touch a");
    let (status, report) = project.run(&[]);
    assert_eq!((status, &report["can_resume"]), (3, &json!(false)));
    assert_eq!(project.at_terminal("run retry a hurry", "").status, 0);
}

#[test]
fn a_no_with_words_sends_the_work_back_and_the_new_work_is_judged_afresh() {
    let project = Project::taken(&PLAN.replace("# more of b", RESERVED), "echo again >> $OWED_UNIT");
    project.run(&[]);
    let first = project.ask();
    let answer = |words: &str| project.at_terminal(&format!("run answer {first} {words}"), "").stdout;
    assert_has(&answer("too pale"), "starts with yes or no");
    assert_has(&answer("no too pale"), "Unit b: ready to go on");
    assert_has(&answer("yes"), "passed (2 of 2");
    assert_has(&answer("No, far too pale"), ": ready to go on (1 of 2");
    assert_eq!((project.run(&["resume"]).0, project.read("calls")), (5, "a\nb\nb\n".into()));
    assert_has(&project.read("briefs"), "and said:\n- No, far too pale\n\n");
    assert_has(&answer("yes"), "has since been begun again");

    let second = project.ask();
    project.at_terminal("run retry b darker", "");
    assert_ne!(project.ask(), second, "the ask about the earlier work has lapsed");
}

#[test]
fn nobody_is_asked_to_judge_work_that_was_not_done() {
    let plan = PLAN.replace("# more of b", RESERVED).replace("run = \"ls a b\"", "");
    let project = Project::taken(&plan, "touch a");
    assert_eq!((project.run(&[]).0, project.home.items(&["list"])), (3, vec![]));
    assert!(!project.owed(&["run", "status"]).stdout.contains("Does this hold"));
    project.set_agent("touch b");
    assert_eq!((project.at_terminal("run retry b", "").status, project.home.items(&["list"]).len()), (5, 2));
}
