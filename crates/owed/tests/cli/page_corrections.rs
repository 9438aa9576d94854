//! The page shows how an item was read, and offers only the corrections that it can take.

use crate::harness::Home;
use crate::page::{QUESTION, asking, id};
use crate::project::assert_has;
use crate::script::{Host, Script};
use crate::served::Served;

fn offered(page: &str) -> Vec<&'static str> {
    ["means", "unanswered", "answered-by"]
        .into_iter()
        .filter(|verb| page.contains(&format!("value=\"{verb}\"")))
        .collect()
}

#[test]
fn the_forms_show_the_reading_and_the_turns_to_choose_from() {
    let (home, mut script) = asking(&format!("[ask-action] {QUESTION}"));
    let (served, id) = (Served::new(&home), id(&home, QUESTION));
    let page = || served.page(&format!("/items/{id}"));
    assert_has(&page(), "took these words for <strong>a yes-or-no question");
    assert_eq!(offered(&page()), ["means"], "nothing has been said since");

    script.person("no").agent("Kept.").person("Finance reads it.").save(&home);
    home.text(&["sync"]);
    assert_has(&page(), "<strong>declined</strong>, because of #3 from you");
    served.act(&format!("do=unanswered&id={id}"));
    assert_eq!(offered(&page()), ["means", "answered-by"]);
    assert_has(&page(), "<option value=\"5\">#5 you: Finance reads it.");
    assert!(!page().contains("<option value=\"4\""), "the agent cannot answer for the person");
    served.act(&format!("do=answered-by&id={id}&words=5"));
    assert_has(&page(), "because of #5 from you");
}

#[test]
fn what_the_host_recorded_takes_no_correction() {
    let home = Home::new();
    Script::new(Host::ClaudeCode, "c").person("Pick a store.").dialog("Use SQLite?", Some("Yes")).save(&home);
    let served = Served::new(&home);
    assert!(!served.page(&format!("/items/{}", id(&home, "Use SQLite?"))).contains("id=\"correct\""));
    let timeline = served.page("/conversations/c");
    assert!(timeline.contains("answered in the dialog") && offered(&timeline).is_empty(), "{timeline}");
}

#[test]
fn a_guess_that_the_work_was_done_is_taken_back_and_stays_so() {
    let (home, mut script) = (Home::new(), Script::new(Host::ClaudeCode, "c"));
    script.person("Add an index to the orders table.").runs("make migrate");
    script.agent(&format!("Done. The orders table has its index.\n\n{QUESTION}")).save(&home);
    let (served, request) = (Served::new(&home), id(&home, "Add an index"));
    assert_eq!(home.item("Add an index")["link"], "inferred");
    assert!(offered(&served.page(&format!("/items/{request}"))).contains(&"unanswered"));
    for form in [format!("do=unanswered&id={request}"), format!("do=means&words=report&id={}", id(&home, QUESTION))] {
        served.act(&form);
        assert_ne!(home.item("Add an index")["state"], "closed", "after {form}");
    }
    served.act(&format!("do=answered-by&id={request}&words=4"));
    assert_eq!(home.item("Add an index")["link"], "manual");
}
