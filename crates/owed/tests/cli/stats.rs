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
    Week of     Accepted  Declined  Other  Not recorded  Unanswered  Wait
    2026-03-02         1         1      0             0           0    2h  ██
    2026-03-09         0         0      0             1           1    1m  █░

    █ answered  ░ unanswered
    Not recorded: answered, but only by inference. Wait: the median time to an answer.

    Of 4 brackets after marks, 50% are reused labels, 25% verbatim quotes and 25% paraphrases.
    ");
    assert_eq!(home.json(&["stats"])["weeks"][1]["median_seconds_to_answer"], 60);
}

#[test]
fn the_instruction_teaches_every_mark() {
    let instruction = Home::new().text(&["marks"]);
    for (mark, intent) in Intent::ALL.iter().filter_map(|intent| Some((intent.mark()?, intent))) {
        assert!(instruction.contains(&format!("{mark} {intent}")), "{intent}");
    }
}
