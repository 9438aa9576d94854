//! Every route of the page, and every action that its one form takes.

use std::process::Stdio;

use crate::harness::OWED;
use crate::released::{PLAN_ID, VETTING_ID, home_with_released_store};
use crate::served::{Served, client};

const ACTIONS: &str = "yes no option:2 reply done dismiss reopen snooze:1d unanswered answered-by means undo round:A1 \
    sheet sheet:keep judge:yes judge:no start cancel";

#[test]
fn every_released_route_is_still_served() {
    let home = home_with_released_store();
    let served = Served::new(&home);
    let pages = [
        ("/", "Who owns the mailing list?"),
        ("/?show=snoozed", "When does the sale start?"),
        ("/?show=all&q=coupons&project=shop&more=1", "Shall I delete the old coupons?"),
        ("/items/r97hvvetafpb?flip=", "Memcached"),
        ("/conversations?q=&page=0", "/conversations/misread"),
        ("/conversations/decisions?turn=1&item=r97hvvetafpb&as_of=", "The checkout page is live."),
        ("/vet", "push to main"),
        (&format!("/vet/{VETTING_ID}"), "Stop relying on it"),
        ("/plans", "Greet the customer"),
        (&format!("/plans/{PLAN_ID}"), "warm enough"),
        ("/stats", "2026"),
        ("/icon.svg", "<svg"),
    ];
    for (path, words) in pages {
        assert!(served.page(path).contains(words), "{path} lacks `{words}`");
    }
    // The stream of events never ends, so no body is read here.
    for (path, kind) in [("/page.css", "text/css"), ("/page.js", "text/javascript"), ("/events", "text/event-stream")] {
        let response = client().get(format!("{}{}", served.origin, served.with_token(path))).call().unwrap();
        assert!(response.headers()["content-type"].to_str().unwrap().starts_with(kind), "{path}: {response:?}");
    }
}

#[test]
fn every_released_action_is_still_known() {
    let home = home_with_released_store();
    let served = Served::new(&home);
    let refusal = |action: &str| served.post(&format!("do={action}&id=zzzzzzzzzzzz&words=&version=1")).body;
    let unknown = refusal("juggle");
    assert_eq!(refusal("whistle"), unknown, "every unknown action gets the same refusal");
    for action in ACTIONS.split(' ') {
        assert_ne!(refusal(action), unknown, "{action}");
    }
}

#[test]
fn the_address_is_still_printed_as_json() {
    let home = home_with_released_store();
    let mut command = home.command(OWED);
    command.args(["serve", "--port", "0", "--json"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn().unwrap();
    let printed = serde_json::Deserializer::from_reader(server.stdout.take().unwrap()).into_iter().next();
    server.kill().and_then(|()| server.wait()).unwrap();
    let printed: serde_json::Value = printed.unwrap().unwrap();
    assert!(printed["url"].as_str().unwrap().contains("/?token="), "{printed}");
}
