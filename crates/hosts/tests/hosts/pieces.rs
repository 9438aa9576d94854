//! Resuming from a cursor.

use std::fs;

use owed_transcripts::Cursor;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{Stored, jsonl, read_bytes, read_in_pieces};
use crate::write::{claude, codex, gemini, with};

fn claude_records() -> Vec<Value> {
    use claude::*;
    vec![
        user("Déjà vu?"),
        with(user("yes"), json!({"promptId": "p1", "parentUuid": "u1"})),
        says("m1", "Tabs? 🈸"),
        says("m2", "Done."),
        calls("m1", "c1", "Bash", json!({"command": "git commit"})),
        calls("m2", "c1", "AskUserQuestion", json!({"questions": [{"question": "Tabs?"}]})),
        result("c1", "[main 1a2b3c4] Split", json!({"answers": {"Tabs?": "no"}})),
        stop(),
        queue("enqueue", Some("yes")),
        queue("dequeue", None),
        queue("remove", None),
        queue("popAll", Some("yes")),
        attached("yes"),
        json!({"type": "ai-title", "aiTitle": "Tabs", "cost": -1.5e-7}),
        json!({"type": "not-yet-invented"}),
    ]
}

fn codex_records() -> Vec<Value> {
    use codex::*;
    vec![
        start("turn-a"),
        start("turn-b"),
        user("yes"),
        completed("UserMessage", "yes"),
        says("Tabs?"),
        message("assistant", "Tabs?"),
        message("assistant", "<proposed_plan>Split.</proposed_plan>"),
        calls("c1", "exec_command", json!({"cmd": "git commit"})),
        result("c1", "Exit code: 0\nOutput:\n[main 1a2b3c4] Split"),
        line("compacted", json!({"message": "Tabs?"})),
        event("thread_rolled_back", json!({"num_turns": 1})),
        stop(),
    ]
}

fn gemini_records() -> Vec<Value> {
    use gemini::*;
    vec![
        message("1", "user", "yes"),
        message("2", "gemini", "Tabs?"),
        calls("2", "Tabs?", "run_shell_command", json!({"command": "ls"}), "Output: a"),
        json!({"$set": {"summary": "Tabs", "messages": [message("2", "gemini", "Tabs?"), message("3", "user", "no")]}}),
        json!({"$rewindTo": "1"}),
    ]
}

fn native_records() -> Vec<Value> {
    let turn = |conversation: Option<&str>, origin: &str| json!({"conversation": conversation, "origin": origin, "text": "Été?"});
    vec![turn(None, "person"), turn(Some("a"), "assistant"), turn(Some("b"), "peer"), turn(None, "boss")]
}

/// A log of each format, with every kind of record in it.
pub(crate) fn logs() -> [Vec<Value>; 4] {
    [
        claude::session(claude_records()),
        [vec![codex::meta("t1", json!({}))], codex_records()].concat(),
        [vec![gemini::header()], gemini_records()].concat(),
        native_records(),
    ]
}

/// One host's records in any order, after a first one that shows the format.
fn transcript() -> impl Strategy<Value = Vec<Value>> {
    let after = |first: Value, records| {
        prop::collection::vec(select(records), 0..30).prop_map(move |records| [vec![first.clone()], records].concat())
    };
    prop_oneof![
        after(claude::user("Hello."), claude_records()).prop_map(claude::session),
        after(codex::meta("t1", json!({})), codex_records()),
        after(gemini::header(), gemini_records()),
        after(native_records().remove(0), native_records()),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_pieces_read_as_the_whole_even_when_damaged(
        records in transcript(),
        damage in prop::collection::vec((any::<Index>(), select(&b"\n\"\\{}[],:\xff\0x"[..])), 0..4),
        cuts in prop::collection::vec(any::<Index>(), 1..12),
    ) {
        let mut bytes = jsonl(&records).into_bytes();
        let first_line = jsonl(&records[..1]).len();
        for (place, byte) in damage.into_iter().filter(|_| records.len() > 1) {
            let place = first_line + place.index(bytes.len() - first_line);
            bytes[place] = byte;
        }
        bytes.push(b'\n');
        let cuts = cuts.iter().map(|cut| cut.index(bytes.len() + 1)).collect();
        prop_assert_eq!(read_in_pieces(&bytes, cuts), read_bytes(&bytes));
    }
}

#[test]
fn a_cut_at_every_byte() {
    let text = format!("\u{feff}{}", jsonl(&claude::session(claude_records().into_iter().rev())));
    assert_eq!(read_in_pieces(text.as_bytes(), (0..text.len()).collect()), read_bytes(&text));
}

fn numbered(turns: impl IntoIterator<Item = usize>) -> String {
    turns.into_iter().map(|turn| format!("{{\"origin\":\"person\",\"text\":\"{turn:0100}\"}}\n")).collect()
}

/// How many turns are read from `after`, with the cursor that `before` left.
fn turns_after(before: impl AsRef<[u8]>, after: impl AsRef<[u8]>, alter: impl Fn(Cursor) -> Cursor) -> usize {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, after).unwrap();
    let mut stored = Stored { cursor: read_bytes(before).cursor.map(alter), ..Stored::default() };
    stored.sync(file.path()).unwrap();
    stored.turns().count()
}

#[test]
fn a_truncated_or_rewritten_file_is_read_again() {
    let read = |after: String| turns_after(numbered(0..50), after, |cursor| cursor);
    assert_eq!(read(numbered(0..50)), 0);
    assert_eq!(read(numbered(0..52)), 2);
    assert_eq!(read(numbered(0..49)), 49);
    assert_eq!(read(numbered([99].into_iter().chain(1..52))), 52);
    assert_eq!(read(numbered((0..49).chain(60..63))), 52);
}

#[test]
fn a_cursor_of_another_version_starts_over() {
    let older = |cursor| serde_json::from_value(with(json!(cursor), json!({"version": 0, "gone": true}))).unwrap();
    assert_eq!(turns_after(numbered(0..3), numbered(0..3), older), 3);
}

#[test]
fn a_cursor_outlives_compression() {
    let compress = |text: String| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let two_frames = [compress(numbered(0..30)), compress(numbered(30..52))].concat();
    assert_eq!(turns_after(numbered(0..50), &two_frames, |cursor| cursor), 2);
    assert_eq!(turns_after(&two_frames, numbered(0..55), |cursor| cursor), 3);
    assert_eq!(read_in_pieces(&two_frames, (0..two_frames.len()).collect()), read_bytes(numbered(0..52)));
}

#[test]
fn batches_are_bounded_and_each_cursor_resumes() {
    let (file, text) = (tempfile::NamedTempFile::new().unwrap(), numbered(0..10_000));
    fs::write(&file, &text).unwrap();
    let batch_at = |cursor| owed_hosts::open(file.path(), cursor).unwrap().next_batch().unwrap().unwrap();
    let mut transcript = owed_hosts::open(file.path(), None).unwrap();
    let (mut cursor, mut bytes) = (None, 0);
    while let Some(batch) = transcript.next_batch().unwrap() {
        assert!(batch.parts[0].turns.len() < 5_000);
        assert_eq!(batch_at(cursor).parts, batch.parts);
        (cursor, bytes) = (Some(batch.cursor), bytes + batch.bytes);
    }
    assert_eq!(bytes, text.len() as u64);
}
