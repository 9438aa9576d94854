//! The page in headless Chromium. `.ci/browser` runs these.

#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod browser;
#[path = "../cli/harness.rs"]
#[expect(dead_code, reason = "shared with the other test binaries, which use the rest")]
mod harness;
#[path = "../cli/served.rs"]
#[expect(dead_code, reason = "shared with the other test binaries, which use the rest")]
mod served;
mod vetting;

use serde_json::json;

use crate::browser::{Browser, ENTER};
use crate::harness::Home;
use crate::served::Served;

const QUESTION: &str = "Should I drop the old column?";

fn say(home: &Home, conversation: &str, origin: &str, text: &str) {
    let turn = json!({"conversation": conversation, "origin": origin, "text": text, "at": jiff::Timestamp::now()});
    home.append(format!("chats/{conversation}.jsonl"), format!("{turn}\n"));
}

fn asking(words: &str) -> Home {
    let home = Home::new();
    home.append(".config/owed/settings.toml", "folders = [\"~/chats\"]\n");
    say(&home, "schema", "person", "Tidy the schema.");
    say(&home, "schema", "assistant", words);
    home
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn an_item_is_answered_by_keys_undone_and_answered_in_words() {
    let home = asking(QUESTION);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    assert_eq!(browser.run("return [location.search, document.cookie]"), json!(["", ""]));

    browser.press("jn");
    browser.wait_for("All clear");
    assert_eq!(home.item(QUESTION)["outcome"], "declined");
    browser.press("u");
    browser.wait_for(QUESTION);
    browser.press(&format!("jrnot before May{ENTER}"));
    browser.wait_for("All clear");
    let item = home.item(QUESTION);
    assert_eq!(item["outcome"], "answered");
    assert_eq!(home.json(&["show", item["id"].as_str().unwrap()])["evidence"][0]["text"], "not before May");

    browser.click(".brand");
    browser.wait_for("All clear");
    browser.press("u");
    browser.wait_for(QUESTION);
}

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
fn a_plan_is_taken_and_its_run_followed_to_the_end() {
    let home = Home::new();
    let served = Served::by(&home, &["demo", "--serve"]);
    let browser = Browser::open(&home, &format!("{}{}", served.origin, served.with_token("/plans")));
    browser.click(".list a");
    browser.wait_for("sh tests/name.sh");
    browser.click("[value='sheet:take']");
    browser.wait_for("needs you (1 of 2 units passed");
    browser.click("[value='judge:yes']");
    browser.wait_for("passed (2 of 2 units passed");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_script_in_a_transcript_is_inert() {
    let markup = "<script>window.ran = 1</script><img src=x onerror=\"window.ran = 2\">";
    let home = asking(&format!("[ask-action] Shall I keep {markup} in the footer?"));
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    for (link, heading) in
        [("[data-key=w]", "What happened"), ("[data-key=o]", "Tidy the schema."), (".brand", "Waiting on you")]
    {
        browser.click(link);
        browser.wait_for(heading);
        browser.wait_for(markup);
        assert_eq!(
            browser.run("return [window.ran, document.querySelectorAll('main script, img').length]"),
            json!([null, 0])
        );
    }
    // Were markup ever to get through, the policy would still stop it.
    browser
        .run("document.body.append(Object.assign(document.createElement('script'), {textContent: 'window.ran = 3'}))");
    assert_eq!(browser.run("return window.ran"), json!(null));
}
