//! The page in headless Chromium. `.ci/browser` runs these.

#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod browser;
#[path = "../cli/harness.rs"]
#[expect(dead_code, reason = "shared with the other test binaries, which use the rest")]
mod harness;
mod inbox;
mod pointing;
#[path = "../cli/project.rs"]
#[expect(dead_code, reason = "shared with the other test binaries, which use the rest")]
mod project;
mod protocols;
#[path = "../cli/served.rs"]
#[expect(dead_code, reason = "shared with the other test binaries, which use the rest")]
mod served;
mod timeline;
mod typing;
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

/// Opens a conversation of its own for the question.
fn ask(home: &Home, conversation: &str, question: &str) {
    say(home, conversation, "person", "Carry on.");
    say(home, conversation, "assistant", &format!("[ask-action] {question}"));
}

/// One question in each of `count` conversations. The last is the newest.
fn asking_many(count: usize) -> Home {
    let home = Home::new();
    home.append(".config/owed/settings.toml", "folders = [\"~/chats\"]\n");
    (1..=count).for_each(|number| ask(&home, &format!("c{number}"), &format!("Should I drop table {number}?")));
    home
}

/// The selector of the card with these words.
fn card(home: &Home, words: &str) -> String {
    format!("#item-{}", home.item(words)["id"].as_str().unwrap())
}

fn closed_count(home: &Home) -> usize {
    home.items(&["list", "--all"]).iter().filter(|item| item["state"] == "closed").count()
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn an_item_is_answered_by_keys_undone_and_answered_in_words() {
    let home = asking(QUESTION);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    assert_eq!(browser.run("return [location.search, document.cookie]"), json!(["", ""]));

    browser.read();
    browser.press("jn");
    browser.wait_for("All clear");
    assert_eq!(home.item(QUESTION)["outcome"], "declined");
    browser.read();
    browser.press("u");
    browser.wait_for("Waiting on you");
    browser.read();
    browser.press(&format!("jrnot before May{ENTER}"));
    browser.wait_for("All clear");
    let item = home.item(QUESTION);
    assert_eq!(item["outcome"], "answered");
    assert_eq!(home.json(&["show", item["id"].as_str().unwrap()])["evidence"][0]["text"], "not before May");

    browser.click(".brand");
    browser.wait_until("!document.querySelector('.notice') && document.readyState == 'complete'");
    browser.read();
    browser.press("u");
    browser.wait_for("Waiting on you");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_question_is_shown_as_it_was_written() {
    let words = r"delete __init__.py, a*b*c and C:\_old";
    let home = asking(&format!("[ask-action] Should I {words}?"));
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.wait_for(words);
    for (link, selector) in [("[data-key=w]", ".words"), ("[data-key=o]", ".from-assistant")] {
        browser.click(link);
        browser.wait_until(&format!("!document.querySelector('.filters') && document.querySelector('{selector}')"));
        let shown = browser.run(&format!("return document.querySelector('{selector}').innerText"));
        assert!(shown.as_str().unwrap().contains(words), "{shown}");
    }
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_script_in_a_transcript_is_inert() {
    let markup = "<script>window.ran = 1</script><img src=x onerror=\"window.ran = 2\">";
    let home = asking(&format!("[ask-action] Shall I keep {markup} in the footer?"));
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    for (link, heading) in
        [("[data-key=w]", "Why this"), ("[data-key=o]", "Tidy the schema."), (".brand", "Waiting on you")]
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
