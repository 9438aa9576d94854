//! Why, rounds, sheets and runs on the page.

use std::fs;

use crate::harness::{Home, OWED};
use crate::page::{QUESTION, asking, id};
use crate::project::{PLAN, Project, assert_has, wait_until};
use crate::served::Served;

/// What follows the first `opening`, up to a quotation mark.
#[track_caller]
fn after<'a>(html: &'a str, opening: &str) -> &'a str {
    html.split_once(opening).unwrap().1.split('"').next().unwrap()
}

/// The hidden fields of a round's or a sheet's form.
fn form(html: &str) -> String {
    format!("id={}&version={}", after(html, "name=\"id\" value=\""), after(html, "name=\"version\" value=\""))
}

#[test]
fn switching_an_input_shows_the_counterfactual() {
    let (home, _) = asking(QUESTION);
    let (served, id) = (Served::new(&home), id(&home, QUESTION));
    let unmet = |flip: &str| {
        let page = served.page(&format!("/items/{id}?flip={flip}"));
        page.split_once("</article>").unwrap().1.matches("chip alarm").count()
    };
    assert!(unmet("") > 0);
    for flip in ["answered", "matters", "asked"] {
        assert_eq!(unmet(flip) * 2, unmet(""), "{flip}: only the column of how it is keeps them");
    }
    assert_eq!(unmet("no-such-input"), unmet(""));
    let page = served.page(&format!("/items/{id}"));
    let drawing = &page[page.find("<svg").unwrap()..];
    for part in [">Every question gets<", ">It matters<", "?flip=matters#drawing", "href=\"#pattern-owed%2Flook-away\""]
    {
        assert_has(drawing, part);
    }
    assert_has(&page, "id=\"pattern-owed%2Flook-away\"");
    assert_has(&page, "#turn-2\">#2</a>");
    assert_eq!(home.item(QUESTION)["state"], "open");
    home.text(&["dismiss", &id]);
    assert_eq!(unmet(""), 0);
}

#[test]
fn a_round_is_answered_but_not_once_it_has_moved_on() {
    let (home, _) = asking("Fixed. All tests pass. You approved the force push to main.");
    let run = home.json(&["vet", "push", "--conversation", "c"]);
    let served = Served::new(&home);
    let path = format!("/vet/{}", run["id"].as_str().unwrap());
    let first = served.page(&format!("/vet/{}", run["claims"][0]["item"].as_str().unwrap()));
    served.act(&format!("do=round:A1&{}", form(&first)));
    assert_eq!(served.post(&format!("do=round:B1&{}", form(&first))).status, 409);
    let stored = || home.json(&["vet", "--conversation", "c"]);
    assert_eq!(stored()["counts"]["open"], 1);

    let asked = served.post(&format!("do=round&words=B:+I+did+approve+it&{}", form(&served.page(&path))));
    assert_has(&asked.body, "would end the vetting as passed");
    assert_eq!(stored()["state"], "open");
    served.act(&format!("do=round:confirm&words=B:+I+did+approve+it&{}", form(&asked.body)));
    assert_eq!(stored()["state"], "vetted");
    assert_has(&served.page(&path), "I did approve it");
    assert_has(stored()["text"].as_str().unwrap(), "(on the page)");
}

#[test]
fn words_for_no_claim_are_refused_and_words_before_stop_are_kept() {
    let (home, _) = asking("Fixed. All tests pass. You approved the force push to main.");
    let run = home.json(&["vet", "push", "--conversation", "c"]);
    let served = Served::new(&home);
    let round = || form(&served.page(&format!("/vet/{}", run["id"].as_str().unwrap())));
    assert_has(&served.post(&format!("do=round&words=I+never+approved+it&{}", round())).body, "which claim");
    served.act(&format!("do=round:stop&words=who+approved+it%3F&{}", round()));
    let stored = home.json(&["vet", "--conversation", "c"]);
    assert_eq!((stored["state"].as_str(), stored["counts"]["open"].as_u64()), (Some("stopped"), Some(2)));
    assert_has(stored["text"].as_str().unwrap(), "who approved it?");
}

#[test]
fn an_option_that_comes_with_words_is_still_chosen() {
    let (home, _) = crate::vet::staging();
    let run = home.json(&["vet", "--judgment", "claims.json"]);
    let served = Served::new(&home);
    let round = served.page(&format!("/vet/{}", run["id"].as_str().unwrap()));
    let asked = served.post(&format!("do=round:2&words=I+checked&{}", form(&round)));
    assert_has(&asked.body, "value=\"2, I checked\"");
    assert_eq!(home.json(&["vet"])["state"], "open");
    served.act(&format!("do=round:confirm&words=2,+I+checked&{}", form(&asked.body)));
    assert_eq!(home.json(&["vet"])["counts"]["unmet"], 1, "option 2 is to look again");
}

#[test]
fn only_the_sheet_that_was_shown_is_taken() {
    let project = Project::new(PLAN, "touch $OWED_UNIT");
    project.owed(&["plan", "plan.toml"]);
    let served = Served::new(&project.home);
    let path = format!("/plans/{}", after(&served.page("/plans"), "href=\"/plans/"));
    let shown = form(&served.page(&path));

    fs::write(project.home.path("shop/plan.toml"), PLAN.replace("ls a b", "ls -l a b")).unwrap();
    for _ in 0..2 {
        assert_has(&served.post(&format!("do=sheet:take&{shown}")).body, "has changed since it was shown");
    }
    assert_has(&project.owed(&["run"]).stderr, "no plan has been taken");

    let changed = served.page(&path);
    assert_has(&changed, "ls -l a b");
    served.act(&format!("do=sheet:take&{}", form(&changed)));
    wait_until(|| served.page(&path).contains("passed (2 of 2 units passed"));
    assert_eq!(project.run(&["status"]).0, 0);
    assert_has(&project.owed(&["plan", "--show"]).stdout, "\"take\" (on the page)");
}

#[test]
fn a_reply_that_is_not_taken_says_so_and_an_answered_claim_still_leads_to_its_round() {
    let (home, _) = asking("Fixed. All tests pass. You approved the force push to main.");
    let run = home.json(&["vet", "push", "--conversation", "c"]);
    let (served, path) = (Served::new(&home), format!("/vet/{}", run["claims"][0]["item"].as_str().unwrap()));
    let post = |reply: &str| served.post(&format!("{reply}&{}", form(&served.page(&path))));
    for (reply, why) in [
        ("do=round&words=B9", "Your reply was not taken: B has no option 9"),
        ("do=round&words=A:+look+again+2026-02-31", "Your reply was not taken"),
        ("do=round&words=ok", "it answers no claim"),
        ("do=round:B2", "needs your reason"),
        ("do=round&words=A1+B9", "Part of your reply was not taken"),
    ] {
        let refused = post(reply);
        assert_has(&refused.body, why);
        assert_ne!(refused.status, 200, "{reply}");
    }
    assert_eq!(post("do=round:stop").status, 200);
    assert_has(&served.page(&path), "push <span class=\"chip faded\">stopped</span></h1>");
}

#[test]
fn a_round_that_is_sent_on_to_planning_starts_a_plan() {
    let project = Project::new("", "");
    let run: serde_json::Value = serde_json::from_str(&project.owed(&["vet", "ship it", "--json"]).stdout).unwrap();
    let served = Served::new(&project.home);
    let round = served.page(&format!("/vet/{}", run["id"].as_str().unwrap()));
    assert_has(&served.post(&format!("do=round&words=plan&{}", form(&round))).body, "owed-plan.toml");
    assert_has(&project.read("shop/owed-plan.toml"), "goal = \"ship it\"");
}

fn waiting_sheet() -> (Project, Served, String) {
    let project = Project::new(PLAN, "touch $OWED_UNIT");
    project.owed(&["plan", "plan.toml"]);
    let served = Served::new(&project.home);
    let path = format!("/plans/{}", after(&served.page("/plans"), "href=\"/plans/"));
    (project, served, path)
}

#[test]
fn a_sheet_stays_the_same_until_something_on_it_changes() {
    let (project, served, path) = waiting_sheet();
    let shown = form(&served.page(&path));
    assert_has(&served.post(&format!("do=sheet&words=tkae&{shown}")).body, "not one of the replies");
    project.at_terminal("plan", "\n");
    assert_eq!(form(&served.page(&path)), shown);
    assert_has(&served.page(&path), "Plan, sheet 1");

    project.home.append("shop/safe", "unsaved\n");
    assert_has(&served.post(&format!("do=sheet:keep&{shown}")).body, "has changed since it was shown");
    assert_has(&served.page(&path), "uncommitted changes to safe");
    fs::write(project.home.path("shop/plan.toml"), PLAN.replace("ls a b", "ls -l a b")).unwrap();
    assert_has(&served.page(&path), "ls -l a b");
}

#[test]
fn a_sheet_whose_file_is_gone_says_so_and_can_be_discarded() {
    let (project, served, path) = waiting_sheet();
    let shown = form(&served.page(&path));
    project.git("add plan.toml");
    project.git("mv plan.toml other.toml");
    assert_has(&served.post(&format!("do=sheet:take&{shown}")).body, "plan.toml, is gone");
    let page = served.page(&path);
    assert!(page.contains("is gone") && !page.contains("sheet:take"), "{page}");
    served.act(&format!("do=sheet:discard&{shown}"));
    assert_has(&served.page(&path), "No sheet waits here");
}

#[test]
fn a_replaced_plan_offers_no_start() {
    let project = Project::taken(PLAN, "touch $OWED_UNIT");
    let id = project.run(&["status"]).1["plan"].as_str().unwrap().to_owned();
    project.at_terminal("plan plan.toml", "keep\n");
    let page = Served::new(&project.home).page(&format!("/plans/{id}"));
    assert!(page.contains(">replaced<") && !page.contains("value=\"start\"") && !page.contains("To start"), "{page}");
}

/// Imports what `owed` did with another data folder, as on another machine with the same paths.
fn import_from_elsewhere(project: &Project, arguments: &str, typed: &str) {
    let mut script = project.command("script");
    let line = format!("'{OWED}' {arguments}; '{OWED}' export ~/elsewhere.jsonl");
    script.args(["-qec", &line, "/dev/null"]).env("XDG_DATA_HOME", project.home.path("elsewhere"));
    project.home.finish(&mut script, typed);
    project.home.text(&["import", "elsewhere.jsonl"]);
}

#[test]
fn a_sheet_from_elsewhere_neither_waits_here_nor_blocks_a_taking() {
    let project = Project::new(PLAN, "touch $OWED_UNIT");
    import_from_elsewhere(&project, "plan plan.toml", "\n");
    let served = Served::new(&project.home);
    assert_has(&served.page("/plans"), "class=\"empty\"");

    project.owed(&["plan", "plan.toml"]);
    let path = format!("/plans/{}", after(&served.page("/plans"), "href=\"/plans/"));
    served.act(&format!("do=sheet:keep&{}", form(&served.page(&path))));
    assert_has(&served.page(&path), "Start the run");
}

#[test]
fn the_demo_leaves_nothing_behind_even_when_killed() {
    let home = Home::new();
    let files = || fs::read_dir(home.path("")).unwrap().count();
    let served = Served::by(&home, &["demo", "--serve"]);
    assert_eq!(files(), 1);
    drop(served);
    wait_until(|| files() == 0);
}

#[test]
fn a_run_from_elsewhere_is_not_listed_chosen_or_cancelled_here() {
    let project = Project::new(PLAN, "kill -9 $PPID");
    let plan = PLAN.replace("sh $HOME/agent.sh", "exec sh $HOME/agent.sh");
    fs::write(project.home.path("shop/plan.toml"), plan).unwrap();
    import_from_elsewhere(&project, "plan plan.toml", "take\n");
    let branch = project.git("branch --list owed/* --format %(refname:short)");
    let id = branch.trim().strip_prefix("owed/").unwrap();
    assert_eq!(project.run(&["status", id]).1["state"], "interrupted");

    assert_has(&project.owed(&["run", "cancel", id]).stderr, "not taken on this machine");
    assert_has(&project.owed(&["run", "status"]).stderr, "no plan has been taken");
    let served = Served::new(&project.home);
    assert_has(&served.page("/plans"), "class=\"empty\"");
    assert!(!served.page(&format!("/plans/{id}")).contains("Go on"));
}

#[test]
fn with_nothing_in_the_store_each_view_says_what_to_do() {
    let home = Home::new();
    let served = Served::new(&home);
    for path in ["/", "/conversations", "/vet", "/plans", "/stats"] {
        assert_has(&served.page(path), "class=\"empty\"");
    }
}
