//! Rounds, sheets and runs.

use std::fs;

use crate::browser::{Browser, ENTER};
use crate::harness::Home;
use crate::project::{PLAN, Project, assert_has};
use crate::served::Served;
use crate::{ask, asking};

fn open_first(home: &Home, served: &Served, path: &str) -> Browser {
    let browser = Browser::open(home, &format!("{}{}", served.origin, served.with_token(path)));
    browser.click(".list a");
    browser.wait_until("document.querySelector('main form') && document.readyState == 'complete'");
    browser
}

/// Both ways in which a second click can follow the first: counted as a double click, and just after one.
#[track_caller]
fn click_again(browser: &Browser, selector: &str) {
    let place = browser.place_of(selector);
    browser.click_at(place, 2);
    browser.click_at(place, 1);
    browser.wait_for_caution("Nothing was done");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_plan_is_taken_and_its_run_followed_to_the_end() {
    let home = Home::new();
    let served = Served::by(&home, &["demo", "--serve"]);
    let browser = open_first(&home, &served, "/plans");
    browser.wait_for("sh tests/name.sh");
    browser.click("[value='sheet:take']");
    browser.wait_for("needs you (1 of 3 units passed");
    let picture = "return [...document.querySelectorAll('.unit text, polyline')].map((it) => it.textContent).join()";
    assert_eq!(browser.run(picture), ",,greeting,passed,farewell,needs you,usage,held back");
    browser.read();
    browser.press(&format!("rEnglish{ENTER}"));
    browser.wait_for("ready to go on (1 of 3");
    browser.click("[value=start]");
    browser.wait_for("needs you (2 of 3 units passed");
    browser.click("[name=words]");
    browser.press("add an example");
    browser.click("[value='judge:no']");
    browser.wait_for("ready to go on (2 of 3");
    browser.click("[value=start]");
    browser.wait_for("needs you (2 of 3 units passed");
    browser.read();
    browser.press("y");
    browser.wait_for("passed (3 of 3 units passed");
    browser.wait_for("prints 'Goodbye!'");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_plan_is_not_taken_as_it_opens_or_as_it_changes() {
    let project = Project::new(PLAN, "touch $OWED_UNIT");
    project.owed(&["plan", "plan.toml"]);
    let served = Served::new(&project.home);
    let browser = open_first(&project.home, &served, "/plans");
    let take = "[value='sheet:take']";
    click_again(&browser, take);

    fs::write(project.home.path("shop/plan.toml"), PLAN.replace("ls a b", "ls -l a b")).unwrap();
    browser.click(take);
    browser.wait_for("ls -l a b");
    click_again(&browser, take);
    assert_has(&project.owed(&["run"]).stderr, "no plan has been taken");
    browser.click(take);
    browser.wait_for("passed (2 of 2 units passed");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_double_click_does_not_start_a_run_and_stop_it() {
    let project = Project::taken(PLAN, "until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.1; done; touch $OWED_UNIT");
    let served = Served::new(&project.home);
    let browser = open_first(&project.home, &served, "/plans");
    browser.click("[value=start]");
    click_again(&browser, "[value=cancel]");
    project.home.append("go", "");
    browser.wait_for("passed (2 of 2 units passed");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_runs_questions_are_answered_one_at_a_time_and_once() {
    let project = Project::taken(PLAN, "echo \"NEEDS YOU: May I paint $OWED_UNIT?\"");
    project.run(&[]);
    let served = Served::new(&project.home);
    let browser = open_first(&project.home, &served, "/plans");
    browser.click("[value='judge:yes']");
    browser.wait_until("document.querySelectorAll('[name=words]').length == 1");
    click_again(&browser, "[value='judge:yes']");

    browser.click("[name=words]");
    browser.press("in blue");
    let id = project.home.item("paint b?")["id"].as_str().unwrap().to_owned();
    project.at_terminal(&format!("run answer {id} no"), "");
    browser.wait_until("document.querySelector('[data-outdated]')");
    browser.click("[value='judge:yes']");
    browser.wait_for("already has an answer");
    assert_eq!(browser.run("return document.querySelector('[name=words]').value"), "in blue");
    let asks = project.run(&["status"]).1["asks"].take();
    assert_eq!([&asks[0]["agrees"], &asks[1]["agrees"]], [true, false]);
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_double_click_answers_one_claim_and_undo_stops_there() {
    let home = asking("Fixed. All tests pass. You approved the force push to main.");
    ask(&home, "fonts", "Should I load the fonts lazily?");
    home.text(&["vet", "push", "--conversation", "schema"]);
    let served = Served::new(&home);
    served.act(&format!("do=dismiss&id={}", home.item("the fonts")["id"].as_str().unwrap()));
    let browser = Browser::open(&home, &served.url);
    browser.click("a.button");
    browser.wait_until("document.querySelector('[data-still]') && document.readyState == 'complete'");
    let options = "document.querySelectorAll('.options button').length";
    let count = browser.run(&format!("return {options}"));
    browser.click(".options button");
    browser.wait_until(&format!("{options} < {count}"));
    click_again(&browser, ".options button");
    assert_eq!(home.json(&["vet", "--conversation", "schema"])["counts"]["open"], 1);

    browser.read();
    browser.press("u");
    browser.wait_for("cannot be undone");
    assert_eq!(home.item("the fonts")["outcome"], "dismissed");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_round_is_answered_from_the_inbox_by_keys_to_its_end() {
    let home = asking("Fixed. All tests pass. You approved the force push to main.");
    home.text(&["vet", "push", "--conversation", "schema"]);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.click("a.button");
    browser.wait_until("document.querySelector('[data-still]') && document.readyState == 'complete'");
    browser.read();
    browser.press("j1");
    browser.wait_for("You answered A.");
    browser.read();
    browser.press("1");
    browser.wait_until("document.querySelector('h1 .chip')?.textContent == 'vetted'");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_failed_unit_is_tried_again_from_its_page() {
    let project = Project::taken(PLAN, "touch a; ! grep -q '^- make b' ~/briefs || touch b");
    project.run(&[]);
    let served = Served::new(&project.home);
    let browser = open_first(&project.home, &served, "/plans");
    browser.read();
    browser.press(&format!("rmake b{ENTER}"));
    browser.wait_for("passed (2 of 2 units passed");
}
