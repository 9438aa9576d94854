//! A click or a key applies only to what has been in view, and in its place, for long enough.

use crate::browser::Browser;
use crate::served::Served;
use crate::{ask, asking_many, card, closed_count, say};

const FOCUSED: &str = "return '#' + document.activeElement.id";

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn news_waits_while_the_pointer_is_on_the_list() {
    let home = asking_many(2);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    let yes = format!("{} [value=yes]", card(&home, "table 1?"));
    let place = browser.place_of(&yes);
    browser.point_at(place);
    browser.read();
    say(&home, "c2", "person", "no");
    ask(&home, "fonts", "Should I load the fonts lazily?");
    ask(&home, "cart", "Should I rename the cart?");
    browser.wait_for("2 new");
    browser.wait_until("document.querySelector('[data-outdated]')");
    assert_eq!(browser.place_of(&yes), place);

    browser.click_at(place, 1);
    browser.wait_until("!main.innerText.includes('table 1?')");
    assert_eq!(home.item("table 1?")["outcome"], "accepted");
    browser.wait_for("2 new");
    browser.click("#waiting button");
    browser.wait_for("the fonts");
    browser.wait_for("the cart");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn news_waits_once_the_list_is_scrolled() {
    let home = asking_many(12);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    browser.run("scrollTo(0, 300)");
    ask(&home, "fonts", "Should I load the fonts lazily?");
    browser.wait_for("1 new");
    browser.press(".");
    browser.wait_for("the fonts");
    assert_eq!(browser.run(FOCUSED), card(&home, "the fonts"));
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_double_click_settles_one_item() {
    let home = asking_many(3);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    let place = browser.place_of("[value=yes]");
    browser.click("[value=yes]");
    browser.wait_until("!main.innerText.includes('table 3?')");
    assert_eq!(browser.place_of("[value=yes]"), place, "the next Yes is now under the pointer");
    browser.click_at(place, 1);
    browser.wait_for_caution("had just moved");
    // However slow the double click is set to be.
    browser.read();
    browser.click_at(place, 2);
    browser.click("[value=no]");
    browser.wait_for("You answered no");
    assert_eq!((home.item("table 2?")["outcome"].as_str(), closed_count(&home)), (Some("declined"), 2));
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn a_key_needs_its_item_to_have_been_read_and_to_be_in_view() {
    let home = asking_many(12);
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    let last = card(&home, "table 1?");
    browser.read();
    browser.run(&format!("document.querySelector('{last}').focus()"));
    browser.press("y");
    browser.wait_for_caution("only just come into view");
    browser.read();
    browser.run("scrollTo(0, 0)");
    browser.press("y");
    browser.wait_for_caution("out of view");
    assert_eq!(closed_count(&home), 0);
    browser.read();
    browser.press("y");
    browser.wait_for("You answered yes");
}

#[test]
#[ignore = "needs Chromium: run .ci/browser"]
fn the_focus_goes_forwards_when_an_older_item_fills_the_page_up() {
    let home = asking_many(31);
    // The oldest question is off the page, and joins this one at the top when there is room.
    say(&home, "c1", "assistant", "[ask-action] Shall I delete the cart?");
    let served = Served::new(&home);
    let browser = Browser::open(&home, &served.url);
    for (keys, next) in [("jjjd", "table 29?"), ("d", "table 28?")] {
        browser.read();
        let count = closed_count(&home);
        browser.press(keys);
        browser.wait_until(&format!("document.querySelector('.count').innerText == {}", 31 - count));
        assert_eq!(browser.run(FOCUSED), card(&home, next));
    }
    browser.wait_for("table 1?");
}
