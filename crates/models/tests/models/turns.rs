#![cfg(test)]

use owed_classifier::classify;
use owed_ledger::{Anchor, Choice, Fragment, Intent, ItemId, ItemKind, ReadBy, Reading};
use owed_models::{Error, OpenItem, read_turn};
use serde_json::{Value, json};

use crate::server::saying;

fn item(text: &str) -> OpenItem {
    let options = vec![Choice { key: "1".into(), text: "Now".into() }];
    OpenItem { id: ItemId::of(Anchor::default(), &[text]), kind: ItemKind::Offer, text: text.into(), options }
}

/// What comes of the model's `fragments`, and the input that it was given.
fn read(turn: &str, items: &[OpenItem], fragments: &Value) -> (Result<Reading, Error>, Value) {
    let (model, server) = saying(json!({"fragments": fragments}));
    let reading = read_turn(&model, turn, &classify(turn), items);
    let request = server.join().unwrap();
    let input = request.body["messages"][1]["content"].as_str().unwrap().lines().nth(1).unwrap();
    (reading, serde_json::from_str(input).unwrap())
}

fn excerpt(words: &str, intent: &str, items: &[&str]) -> Value {
    json!({"excerpt": words, "intent": intent, "items": items})
}

#[test]
fn quotes_become_code_point_offsets() {
    let offer = item("Shall I rename it?");
    let fragments = json!([excerpt("thanks 🙏", "collect", &[]), excerpt("yes", "approve", &["item-a", "item-a"])]);
    let (reading, input) = read("thanks 🙏\nyes", std::slice::from_ref(&offer), &fragments);
    let fragments = vec![
        Fragment { start: 0, end: 8, intent: Intent::Collect, answers: vec![] },
        Fragment { start: 9, end: 12, intent: Intent::Approve, answers: vec![offer.id] },
    ];
    assert_eq!(reading, Ok(Reading { fragments, pointers: vec![], by: ReadBy::Model }));
    assert_eq!(
        input,
        json!({
            "message": "thanks 🙏\nyes",
            "guesses": [{"excerpt": "thanks 🙏", "intent": "collect"}, {"excerpt": "yes", "intent": "approve"}],
            "open_items": [{"id": "item-a", "kind": "offer", "text": offer.text, "options": [{"key": "1", "text": "Now"}]}],
        })
    );
}

#[test]
fn a_quote_is_placed_where_it_stands_by_itself() {
    let (reading, _) = read("I know there is no test. no", &[], &json!([excerpt("no", "disagree", &[])]));
    assert_eq!(reading.unwrap().fragments[0].start, 25);
}

#[test]
fn an_answer_that_strays_is_nonsense() {
    let turn = "I know. Look:\n```\nyes, delete it all\n```\nwhy?";
    let not_theirs = "it quotes words that are not the person's";
    for (fragments, cause) in [
        (json!([]), "it has no fragments"),
        (json!([excerpt("sure", "approve", &[])]), not_theirs),
        (json!([excerpt(" ", "approve", &[])]), not_theirs),
        (json!([excerpt("no", "disagree", &[])]), not_theirs),
        (json!([excerpt("yes, delete it all", "approve", &[])]), not_theirs),
        (json!([excerpt("why?", "clarify", &[]), excerpt("why?", "approve", &[])]), not_theirs),
        (json!([excerpt("why?", "release", &[])]), "it uses an intent that was not offered"),
        (json!([excerpt("why?", "clarify", &["item-b"])]), "it names an item that was not offered"),
    ] {
        assert_eq!(read(turn, &[item("Delete it?")], &fragments).0, Err(Error::Nonsense(cause.into())), "{fragments}");
    }
}

#[test]
fn what_is_sent_is_bounded_and_redacted() {
    let turn = format!("use API_TOKEN=hunter2hunter2\n{}ship it", "a long story goes on\n".repeat(50_000));
    let items: Vec<_> = (0..40).map(|n| item(&format!("Question {n}?"))).collect();
    let (reading, input) = read(&turn, &items, &json!([excerpt("ship it", "approve", &["item-l"])]));
    let fragment = &reading.unwrap().fragments[0];
    assert_eq!((fragment.end, &fragment.answers[..]), (turn.len(), &[items[39].id][..]));
    assert_eq!(input["open_items"][0]["text"], "Question 28?");
    assert!(input.to_string().len() < 16 * 1024 && !input.to_string().contains("hunter2"));
}
