//! Reads files as the store does, and shows turns as a dialogue.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::Path;

use owed_ledger::{Anchor, Conversation, ConversationId, Event, Turn};
use owed_transcripts::{Cursor, Error, Skipped, Transcript};
use serde_json::Value;

/// What a store would hold after some readings.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Stored {
    pub(crate) conversations: BTreeMap<ConversationId, (Conversation, Vec<Turn>)>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) cursor: Option<Cursor>,
}

impl Stored {
    pub(crate) fn sync(&mut self, path: &Path) -> Result<(), Error> {
        let saved = serde_json::to_string(&self.cursor).unwrap();
        self.take(owed_hosts::open(path, serde_json::from_str(&saved).unwrap())?)
    }

    pub(crate) fn take(&mut self, mut transcript: Transcript) -> Result<(), Error> {
        let mut ended = BTreeSet::new();
        while let Some(batch) = transcript.next_batch()? {
            let ids: BTreeSet<_> = batch.parts.iter().map(|part| &part.conversation.id).collect();
            assert_eq!(ids.len(), batch.parts.len(), "one part for each conversation");
            for part in batch.parts {
                assert!(part.turns.is_sorted_by_key(|turn| turn.provisional), "provisional turns come last");
                assert!(!ended.contains(&part.conversation.id), "nothing follows a provisional turn");
                ended.extend(part.turns.iter().any(|turn| turn.provisional).then(|| part.conversation.id.clone()));
                let entry = self.conversations.entry(part.conversation.id.clone());
                let (conversation, turns) = entry.or_insert_with(|| (part.conversation.clone(), Vec::new()));
                *conversation = part.conversation;
                turns.retain(|turn| !turn.provisional);
                turns.extend(part.turns);
            }
            self.skipped.extend(batch.skipped);
            self.cursor = Some(batch.cursor);
        }
        Ok(())
    }

    pub(crate) fn conversation(&self) -> &Conversation {
        assert_eq!(self.conversations.len(), 1);
        &self.conversations.values().next().unwrap().0
    }

    pub(crate) fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.conversations.values().flat_map(|(_, turns)| turns)
    }

    pub(crate) fn anchors(&self) -> Vec<Anchor> {
        self.turns().map(|turn| turn.anchor).collect()
    }

    /// A line for each turn, then one for each skipped line.
    pub(crate) fn dialogue(&self) -> String {
        let mut lines = String::new();
        for turn in self.turns() {
            write!(lines, "{} {}:", turn.origin.name(), turn.author).unwrap();
            let text = Some(turn.text.replace('\n', "⏎").replace('\u{2028}', "␤")).filter(|text| !text.is_empty());
            let events = turn.events.iter().map(|event| format!("[{}]", describe(event)));
            for word in text.into_iter().chain(events).chain(turn.provisional.then(|| "(provisional)".to_owned())) {
                write!(lines, " {word}").unwrap();
            }
            lines.push('\n');
        }
        for skipped in &self.skipped {
            writeln!(lines, "line {} skipped: {}", skipped.line, skipped.reason).unwrap();
        }
        lines
    }
}

/// An event's name and the values that it holds.
fn describe(event: &Event) -> String {
    fn values(value: &Value) -> String {
        match value {
            Value::String(text) => text.replace('\n', "⏎"),
            Value::Array(list) => format!("({})", list.iter().map(values).collect::<Vec<_>>().join(", ")),
            Value::Object(fields) => {
                let field = |(name, value): (&String, &Value)| match value {
                    Value::Bool(_) | Value::Number(_) => format!("{name}={value}"),
                    _ => values(value),
                };
                fields.iter().map(field).filter(|field| !field.is_empty()).collect::<Vec<_>>().join(" ")
            }
            other => other.to_string(),
        }
    }
    match serde_json::to_value(event).unwrap() {
        Value::Object(event) => event.iter().map(|(name, fields)| format!("{name} {}", values(fields))).collect(),
        name => values(&name),
    }
}

pub(crate) fn jsonl(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub(crate) fn try_read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Stored, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    let mut stored = Stored::default();
    stored.sync(&path).map(|()| stored)
}

pub(crate) fn read_bytes(bytes: impl AsRef<[u8]>) -> Stored {
    try_read("transcript.jsonl", bytes).unwrap()
}

/// Reads `records`, having checked that it makes no difference to stop before and after each newline.
pub(crate) fn read(records: &[Value]) -> Stored {
    let text = jsonl(records);
    let whole = read_bytes(&text);
    let cuts = text.match_indices('\n').flat_map(|(newline, _)| [newline - 1, newline, newline + 1]).collect();
    assert_eq!(read_in_pieces(text.as_bytes(), cuts), whole);
    whole
}

/// Syncs a file each time that it has grown to one of the `cuts`, and at its end.
pub(crate) fn read_in_pieces(bytes: &[u8], mut cuts: Vec<usize>) -> Stored {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("transcript.jsonl");
    let mut file = fs::File::create(&path).unwrap();
    let (mut stored, mut written) = (Stored::default(), 0);
    cuts.sort_unstable();
    for cut in cuts.into_iter().chain([bytes.len()]) {
        file.write_all(&bytes[written..cut]).unwrap();
        written = cut;
        stored.sync(&path).unwrap();
    }
    stored
}

/// Saves files in a scratch folder, and reads the first.
pub(crate) fn read_among(files: &[(&str, &str)]) -> Stored {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut stored = Stored::default();
    stored.sync(&root.path().join(files[0].0)).unwrap();
    stored
}
