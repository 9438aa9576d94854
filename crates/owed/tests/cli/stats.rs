use insta::assert_snapshot;
use owed_ledger::Intent;
use serde_json::json;

use crate::harness::Home;

#[test]
fn each_ask_counts_once_in_the_week_it_was_put() {
    let home = Home::new();
    for (conversation, origin, at, text) in [
        ("a", "assistant", "03-03T10:00", "🈸 (next step) Ship it?"),
        ("a", "person", "03-03T10:05", "yes"),
        ("b", "assistant", "03-08T23:00", "🈸 (next step) Drop the orders table?"),
        ("b", "person", "03-09T01:00", "🈚 (Drop the orders table) It has readers."),
        ("c", "assistant", "03-10T10:00", "🈯 (the port question) Which port?"),
        ("d", "assistant", "03-10T10:00", "Should I add an index on the invoices table?"),
        ("d", "unknown", "03-10T10:01", "yes"),
    ] {
        let turn =
            json!({"conversation": conversation, "origin": origin, "at": format!("2026-{at}:00Z"), "text": text});
        home.append(".claude/projects/p/all.jsonl", format!("{turn}\n"));
    }
    assert_snapshot!(home.text(&["stats"]), @"
    Week of     Accepted  Declined  Other  Inferred  Open  Dropped  Wait
    2026-03-02         1         1      0         0     0        0    1h  ██
    2026-03-09         0         0      0         1     1        0    1m  █░

    █ answered  ░ unanswered
    Other: put off, or answered with neither a yes nor a no.
    Inferred: a later message seems to answer it.
    Dropped: never answered, and since asked again, overtaken or dismissed.
    Wait: the median time to an answer.

    Of 4 labels that agents put on paragraphs, 50% are stock phrases, 25% quote you and 25% are in
    their own words.
    ");
    let weeks = home.json(&["stats"])["weeks"].take();
    assert_eq!([0, 1].map(|week| weeks[week]["median_seconds_to_answer"].clone()), [(300 + 7200) / 2, 60]);
}

#[test]
fn waits_that_differ_read_differently_and_a_question_asked_again_is_counted_apart() {
    let home = Home::new();
    for (origin, at, text) in [
        ("assistant", "03-03T10:00:00", "🈸 Ship it?"),
        ("person", "03-03T10:01:05", "yes"),
        ("assistant", "03-10T10:00:00", "Should I drop the old column?"),
        ("assistant", "03-10T10:00:05", "Should I drop the old column?"),
        ("person", "03-10T10:01:55", "no"),
    ] {
        let turn = json!({"conversation": "c", "origin": origin, "at": format!("2026-{at}Z"), "text": text});
        home.append(".claude/projects/p/all.jsonl", format!("{turn}\n"));
    }
    let week = home.json(&["stats"])["weeks"][1].take();
    assert_eq!([&week["unanswered"], &week["dropped"]], [1, 1]);
    let page = crate::served::Served::new(&home).page("/stats");
    for words in ["Median wait: 1.1m", "Median wait: 1.8m", "Dropped: 1<", "Dropped: never answered"] {
        assert!(page.contains(words), "{words}: {page}");
    }
    assert!(!page.contains("Open: 1"));
}

#[test]
fn the_instruction_teaches_every_mark() {
    let instruction = Home::new().text(&["marks"]);
    for (mark, intent) in Intent::ALL.iter().filter_map(|intent| Some((intent.mark()?, intent))) {
        assert!(instruction.contains(&format!("{mark} {intent}")), "{intent}");
    }
}
