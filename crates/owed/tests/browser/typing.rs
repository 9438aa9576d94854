//! Nothing takes a field or a draft away, and words never set off shortcuts.

use serde_json::json;

use crate::browser::{Browser, ENTER};
use crate::served::Served;
use crate::{QUESTION, ask, asking, asking_many, card, closed_count, say};

const TYPED: &str = "return document.activeElement.value";
const OUTDATED: &str = "document.querySelector('[data-outdated]')";

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_new_question_appears_without_disturbing_what_is_being_typed() {
    let home = asking(QUESTION);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.press("jrhalf a");
    say(&home, "fonts", "person", "Speed up the start.");
    say(&home, "fonts", "assistant", "Should I load the fonts lazily?");
    browser.wait_for("load the fonts lazily");
    browser.press(" thought");
    assert_eq!(
        browser.run("return [document.activeElement.value, document.title]"),
        json!(["half a thought", "(2) Inbox · owed"])
    );
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_reply_outlasts_an_answer_from_elsewhere_and_does_not_replace_it() {
    let home = asking(QUESTION);
    ask(&home, "fonts", "Should I load the fonts lazily?");
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.click(&format!("{} [name=words]", card(&home, QUESTION)));
    browser.press("No, not");
    say(&home, "schema", "person", "yes");
    browser.wait_until(OUTDATED);
    browser.read();
    browser.press(&format!(" yet{ENTER}"));
    browser.wait_for("was settled elsewhere (accepted)");
    assert_eq!(browser.run(TYPED), "No, not yet");
    assert_eq!(home.item("the fonts")["state"], "open");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_reply_outlasts_the_question_being_asked_again() {
    let home = asking(QUESTION);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.press("jrNo, not");
    say(&home, "schema", "assistant", QUESTION);
    browser.wait_until(OUTDATED);
    browser.read();
    browser.press(&format!(" yet{ENTER}"));
    browser.wait_for("was asked again");
    assert_eq!((browser.run(TYPED), closed_count(&home)), (json!("No, not yet"), 0));
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_card_that_is_pushed_off_the_page_can_still_be_answered() {
    let home = asking_many(30);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.click(&format!("{} [name=words]", card(&home, "table 1?")));
    ask(&home, "fonts", "Should I drop table 31?");
    browser.wait_until(OUTDATED);
    browser.read();
    browser.press(&format!("No, not yet{ENTER}"));
    browser.wait_for("You answered.");
    assert_eq!((&home.item("table 1?")["outcome"], closed_count(&home)), (&json!("answered"), 1));
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_composition_goes_on_through_an_update() {
    let home = asking(QUESTION);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.press("jr");
    browser.devtools("Input.imeSetComposition", &json!({"text": "ま", "selectionStart": 1, "selectionEnd": 1}));
    ask(&home, "fonts", "Should I load the fonts lazily?");
    browser.wait_for("the fonts");
    browser.devtools("Input.insertText", &json!({"text": "未だ"}));
    assert_eq!(browser.run(TYPED), "未だ");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_draft_survives_a_search_and_going_back_until_it_is_sent() {
    let home = asking(QUESTION);
    ask(&home, "fonts", "Should I load the fonts lazily?");
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    let field = format!("{} [name=words]", card(&home, QUESTION));
    let holds = |words: &str| browser.wait_until(&format!("document.querySelector('{field}')?.value === '{words}'"));
    browser.click(&field);
    browser.press("in May");
    browser.click("#search");
    browser.press("nothing like it");
    browser.wait_until("!document.body.innerText.includes('the fonts')");
    holds("in May");

    browser.click("[data-key=w]");
    browser.wait_for("Why this");
    holds("in May");
    browser.click(".brand");
    browser.wait_for("the fonts");
    browser.back();
    browser.wait_for("Why this");
    holds("in May");

    browser.click(".reply .primary");
    browser.wait_for("is not in your inbox");
    browser.click("#toast button");
    holds("");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn words_typed_outside_a_field_set_nothing_off() {
    let home = asking_many(3);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.read();
    browser.press(&format!("jrNo.{ENTER}"));
    browser.wait_until("document.activeElement.matches('.card')");
    browser.press("y");
    browser.wait_for_caution("too soon");
    browser.read();
    browser.press("But not yet, see you");
    browser.wait_for_caution("you seem to be typing");
    assert_eq!((closed_count(&home), browser.run("return location.pathname")), (1, json!("/")));
}
