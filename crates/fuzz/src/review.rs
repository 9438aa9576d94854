//! A model's reply to a review. The model is a command that prints the input.

use owed_ledger::{Attendance, Conversation, Entry, Format, Ledger, Origin, RecordedAt};
use owed_readers::{Mode, Reader};
use owed_review::{Case, ReviewSettings, Reviewer};
use serde_json::json;

use crate::{NOW, saved, turn};

pub(crate) const SAMPLES: [&str; 2] = [
    r#"{"items": [{"item": 1, "state": "open"}, {"item": 2, "state": "answered", "turn": 3, "words": "Leave the café"}]}"#,
    r#"<think>Hm.</think> ```json
    {"items": [], "missed": [{"at": 4, "kind": "problem", "quote": "The “cache” of a.rs is stale.", "state": "open"}]}"#,
];
const DIALOGUE: [&str; 4] = [
    "Please tidy the parser.",
    "Tidied. Which **café** is it?\n\nShall I split it?",
    "Leave the café, 続けて.",
    "The “cache” of `a.rs` is stale.\n\nShall I merge it? I'll add tests next.",
];

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let (mut reader, mut ledger) = (Reader::new(Mode::Full, Attendance::Attended), Ledger::default());
    let (mut turns, mut entries) = (Vec::new(), Vec::new());
    for ((position, origin), text) in (0..).zip([Origin::Person, Origin::Assistant].into_iter().cycle()).zip(DIALOGUE) {
        let turn = turn(position as usize, origin, text);
        let entry =
            Entry::of_turn(&turn, position, NOW, RecordedAt(0), reader.read(&ledger, &turn, position, NOW).acts);
        ledger.apply(&entry).unwrap();
        turns.push(turn);
        entries.push(entry);
    }
    let (reply, data) = (saved(bytes), tempfile::tempdir().unwrap());
    let command = if cfg!(windows) { json!(["cmd", "/c", "type", reply.path()]) } else { json!(["cat", reply.path()]) };
    let backend = serde_json::from_value(json!({"backend": "command", "command": command})).unwrap();
    let reviewer = Reviewer::new(&backend, &ReviewSettings::default(), data.path()).unwrap();
    let (about, case) = (Conversation::new("c".into(), Format::NATIVE), Case::first(turns, entries, ledger).unwrap());
    let review = reviewer.ask(&about, &case, &mut reviewer.report());
    review.is_ok_and(|review| review.findings.len() + review.missed.len() > 0)
}
