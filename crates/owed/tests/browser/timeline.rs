//! A conversation's page keeps the reader's place.

use crate::browser::Browser;
use crate::harness::Home;
use crate::served::Served;
use crate::{asking, say};

/// 150 turns, which is more than a page.
fn long_conversation() -> Home {
    let home = asking(&format!("[ask-action] Should I {} drop it?", "really and truly ".repeat(15)));
    (3..=150).for_each(|number| say(&home, "schema", "assistant", &format!("Step {number} is over.")));
    home
}

fn open(home: &Home, served: &Served, query: &str) -> Browser {
    Browser::open(home, &format!("{}{}", served.origin, served.with_token(&format!("/conversations/schema{query}"))))
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_conversation_grows_without_moving_or_folding_and_goes_when_it_is_forgotten() {
    let home = long_conversation();
    let served = Served::new(&home);
    let browser = open(&home, &served, "");
    let place = browser.place_of("#turn-51");
    say(&home, "schema", "assistant", &format!("{}\n\n[clarify] Which port?", "It went well. ".repeat(200)));
    say(&home, "schema", "assistant", "That is all.");
    browser.wait_for("That is all.");
    assert_eq!(browser.place_of("#turn-51"), place);
    assert_eq!(browser.run("return document.getElementById('whole-151').open"), true);

    home.text(&["forget", "schema", "--yes"]);
    browser.wait_for("may have been forgotten");
    assert_eq!(browser.run("return document.querySelector('.turn')"), serde_json::Value::Null);
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn the_past_says_so_and_leads_back_to_the_same_place() {
    let home = long_conversation();
    let served = Served::new(&home);
    let browser = open(&home, &served, "?turn=1");
    let is_cut = "return [...document.querySelectorAll('.move *')].some((it) => it.scrollWidth > it.clientWidth + 1)";
    assert_eq!(browser.run(is_cut), false);

    browser.click("#turn-40 .facts a");
    browser.wait_until("document.querySelector('.past-banner') && scrollY > 0");
    assert!(browser.shows(".past-banner") && browser.shows("#turn-40"));
    browser.run("document.getElementById('turn-20').scrollIntoView({block: 'center'})");
    browser.click(".past-banner a");
    browser.wait_until("document.getElementById('turn-41') && scrollY > 0");
    assert!(browser.shows("#turn-20"));
}
