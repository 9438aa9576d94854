use insta::assert_snapshot;
use owed_ledger::{ReadBy, SaidAt};
use serde_json::json;

use crate::support::{Stored, jsonl, read, read_bytes};

#[test]
fn conversations_interleave_and_a_bad_line_costs_only_itself() {
    let stored = read(&[
        json!({"conversation": "a", "id": 7, "origin": "assistant", "author": "builder", "to": "owner", "text": "Rename it?"}),
        json!({"conversation": "b", "id": "7", "origin": "Peer", "text": "Done.", "commits": [{"sha": "1a2b3c4", "subject": "Split"}]}),
        json!({"conversation": "a", "origin": "boss", "text": "yes"}),
        json!({"conversation": "a", "origin": "person"}),
        json!({"conversation": "a", "origin": "person", "text": "ok", "reading": {"fragments": [{"start": 0, "end": 9, "intent": "approve"}]}}),
        json!({"conversation": "a", "origin": "person", "text": "no", "to": 3, "at": "soon"}),
    ]);
    let first = stored.turns().next().unwrap();
    assert_eq!((first.id.as_str(), first.to.as_deref()), ("7", Some("owner")));
    assert_ne!(stored.anchors()[0], stored.anchors()[2]);
    assert_snapshot!(stored.dialogue(), @"
    assistant builder: Rename it?
    person you: no
    peer peer: Done. [commit 1a2b3c4 Split]
    line 3 skipped: `origin` is not person, assistant, external, peer, injected or unknown
    line 4 skipped: a turn needs an `origin` and a `text`, both strings
    line 5 skipped: `reading` has an unknown intent, a missing field or an offset outside the text
    ");
}

#[test]
fn ids_derive_from_what_was_said_and_not_from_how_it_was_saved() {
    let turn = |text: &str| json!({"origin": "person", "text": text});
    let plain = jsonl(&[turn("Tidy up."), turn("yes"), turn("yes")]);
    let stored = read_bytes(&plain);
    assert_eq!(stored.conversations, read_bytes(format!("\u{feff}{}", plain.replace('\n', "\r\n\r\n"))).conversations);
    assert_ne!(stored.anchors()[1], stored.anchors()[2]);
    assert_ne!(stored.conversation().id, read(&[turn("Ship it.")]).conversation().id);
    assert_ne!(stored.anchors()[1], read(&[turn("Tidy up."), turn("no")]).anchors()[1]);
}

#[test]
fn dates_in_their_usual_spellings() {
    let strings = [
        "2026-10-01T13:49:05Z",
        "2026-10-01t13:49:05z",
        "2026-10-01 15:49:05+02:00",
        "2026-10-01 08:49:05 -0500",
        "2026-10-01T13:49:05.000",
        "2026/10/01 13:49:05 UTC",
        "Thu, 1 Oct 2026 13:49:05 GMT",
        "1790862545",
    ];
    for at in strings.map(|at| json!(at)).into_iter().chain([json!(1_790_862_545.0), json!(1_790_862_545_000_i64)]) {
        let stored = read(&[json!({"origin": "person", "text": "", "at": at})]);
        assert_eq!(stored.turns().next().unwrap().at, Some(SaidAt(1_790_862_545_000_000)), "{at}");
    }
}

#[test]
fn a_reading_follows_its_words_through_redaction() {
    let fragments = json!([{"start": 0, "end": 37, "intent": "report"}, {"start": 38, "end": 42, "intent": "clarify"}]);
    let reading = json!({"fragments": fragments, "pointers": [{"offset": 38, "mark": "🈸"}], "by": "person"});
    let stored = read(&[
        json!({"origin": "assistant", "text": "Voilà: PASSWORD=correct-horse-battery Why?", "reading": reading}),
    ]);
    let turn = stored.turns().next().unwrap();
    let reading = turn.reading.as_ref().unwrap();
    let words: Vec<String> = reading
        .fragments
        .iter()
        .map(|fragment| turn.text.chars().take(fragment.end).skip(fragment.start).collect())
        .collect();
    assert_eq!(words, ["Voilà: PASSWORD=[redacted]", "Why?"]);
    assert_eq!((reading.pointers[0].offset, reading.by), (reading.fragments[1].start, ReadBy::Feed));
}

#[test]
fn a_streams_last_line_is_final_without_a_newline() {
    let piped = |input: &'static str| {
        let mut stored = Stored::default();
        stored.take(owed_hosts::open_stream("standard input", input.as_bytes()).unwrap()).unwrap();
        stored.dialogue()
    };
    assert_eq!(piped(r#"{"origin":"person","text":"yes"}"#), "person you: yes\n");
    assert_eq!(
        piped("{\"origin\":\"person\",\"text\":\"yes\"}\n{\"ori"),
        "person you: yes\nline 2 skipped: not a whole JSON record\n"
    );
}
