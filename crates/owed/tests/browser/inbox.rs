//! The inbox while an action is being saved, while its menu is in use, and on a phone.

use serde_json::json;

use crate::browser::{Browser, ENTER};
use crate::harness::Home;
use crate::served::Served;
use crate::{QUESTION, asking, asking_many, closed_count};

/// Actions do not leave the page until `release()`.
const HOLD_ACTIONS: &str =
    "const send = window.plainFetch ??= fetch, held = new Promise((go) => (window.release = go));
                            window.fetch = async (url, options) => (options && (await held), send(url, options))";
const IS_SAVED: &str = "!document.querySelector('[aria-busy]')";

/// A Claude Code conversation in this project, in which the agent has said one thing.
fn reply_in(home: &Home, project: &str, content: &serde_json::Value) {
    let row = json!({
        "type": "assistant", "uuid": project, "sessionId": project, "cwd": format!("/src/{project}"),
        "timestamp": jiff::Timestamp::now(), "message": {"id": project, "role": "assistant", "content": [content]},
    });
    home.append(format!(".claude/projects/{project}/{project}.jsonl"), format!("{row}\n"));
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn keys_pressed_during_a_save_wait_their_turn_unless_it_fails() {
    let home = asking_many(4);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.run(HOLD_ACTIONS);
    browser.read();
    browser.press("jyjnjdu");
    browser.run("release()");
    browser.wait_for("no longer dismissed");
    browser.wait_until(IS_SAVED);
    let outcomes = [4, 3, 2].map(|number| home.item(&format!("table {number}?"))["outcome"].take());
    assert_eq!(outcomes, [json!("accepted"), json!("declined"), json!(null)]);

    browser.run(&format!("{HOLD_ACTIONS}; document.querySelector('.card').focus()"));
    browser.read();
    browser.press("yjy");
    let first = browser.run("return document.querySelector('.card [name=id]').value");
    home.text(&["dismiss", first.as_str().unwrap()]);
    browser.run("release()");
    browser.wait_for("What you did next was not done");
    assert_eq!(closed_count(&home), 3);
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn the_project_menu_keeps_its_choice_through_updates_and_options_are_ticked_by_keys() {
    let home = Home::new();
    let question = json!({"type": "text", "text": format!("[ask-action] {QUESTION}")});
    reply_in(&home, "shop", &question);
    let options = ["Lint", "Types", "Tests"].map(|label| json!({ "label": label }));
    let input = json!({"questions": [{"question": "Which checks?", "multiSelect": true, "options": options}]});
    reply_in(&home, "till", &json!({"type": "tool_use", "id": "1", "name": "AskUserQuestion", "input": input}));
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.run("project.focus()");
    browser.press("t");
    browser.wait_until("!main.innerText.includes('old column')");
    reply_in(&home, "blog", &question);
    browser.wait_for("All projects (3)");
    assert_eq!(browser.run("return document.activeElement.value"), "till");

    browser.run("document.querySelector('.card').focus()");
    browser.read();
    browser.press(&format!("1232{ENTER}"));
    browser.wait_for("You chose options 1, 3");
    assert_eq!(home.item("Which checks?")["chosen"], json!(["1", "3"]));
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_phone_has_room_for_a_reply_and_sees_that_the_server_has_gone() {
    let home = asking_many(8);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.narrow_to_a_phone();
    browser.press("jrNot yet");
    let share = browser.run("return document.activeElement.offsetWidth / innerWidth");
    assert!(share.as_f64().unwrap() > 0.5, "{share}");
    browser.run("scrollTo(0, 600)");
    drop(served);
    browser.wait_for("Not connected");
    assert!(browser.shows("#offline"));
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn an_items_page_follows_its_corrections() {
    let home = asking(&format!("[ask-action] {QUESTION}"));
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.click("[data-key=w]");
    for (meaning, shown) in [("propose", "took these words for a proposal"), ("report", "may have removed it")] {
        browser.wait_until(&format!("window.means?.value === '' && {IS_SAVED}"));
        browser.run(&format!("means.value = '{meaning}'"));
        browser.click("[value=means]");
        browser.wait_for(shown);
    }
    assert_eq!(browser.run("return document.querySelector('.card')"), json!(null));
    browser.click("#toast button");
    browser.wait_for("took these words for a proposal");
}
