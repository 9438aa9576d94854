//! A form that showed something other than what is there now is refused, script or no script.

use crate::page::{QUESTION, asking, id};
use crate::project::{PLAN, Project, assert_has};
use crate::served::Served;

fn seen(html: &str) -> &str {
    html.split_once("name=\"seen\" value=\"").unwrap().1.split('"').next().unwrap()
}

#[test]
fn an_answer_to_a_question_that_was_asked_again_is_given_back() {
    let (home, mut script) = asking(QUESTION);
    let (served, id) = (Served::new(&home), id(&home, QUESTION));
    let form = format!("do=yes&id={id}&words=after+%3Cb%3Elunch&seen={}", seen(&served.page("/")));
    script.agent(QUESTION).save(&home);
    home.text(&["sync"]);
    let refused = served.post(&form);
    assert_eq!(refused.status, 409);
    assert_has(&refused.body, "after &#60;b&#62;lunch");
    assert_eq!(home.json(&["show", &id])["item"]["state"], "superseded");
    served.act(&format!("do=yes&id={id}&seen={}", seen(&served.page(&format!("/items/{id}")))));
}

#[test]
fn a_run_is_not_answered_twice_or_started_from_an_old_page() {
    let project = Project::taken(PLAN, "echo \"NEEDS YOU: May I paint $OWED_UNIT?\"");
    let served = Served::new(&project.home);
    let plan = project.run(&["status"]).1["plan"].as_str().unwrap().to_owned();
    let start = format!("do=start&id={plan}&seen={}", seen(&served.page(&format!("/plans/{plan}"))));
    project.run(&[]);
    assert_has(&served.post(&start).body, "has moved on");

    let ask = id(&project.home, "paint a?");
    served.act(&format!("do=judge:no&id={ask}"));
    assert_eq!(served.post(&format!("do=judge:yes&id={ask}")).status, 409);
    assert_eq!(project.run(&["status"]).1["asks"][0]["agrees"], false);
}

#[test]
fn undo_does_not_reach_past_the_taking_of_a_plan() {
    let project = Project::new(PLAN, "touch $OWED_UNIT");
    project.at_terminal("pause 2h", "");
    project.owed(&["plan", "plan.toml"]);
    let served = Served::new(&project.home);
    let plans = served.page("/plans");
    let desk = plans.split_once("href=\"/plans/").unwrap().1.split('"').next().unwrap();
    served.act(&format!("do=sheet:keep&id={desk}&version=1"));
    assert_has(&served.post("do=undo").body, "cannot be undone");
    assert_eq!(project.home.json(&["status"])["paused"], true);
}
