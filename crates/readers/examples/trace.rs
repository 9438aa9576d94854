//! The readers' side of training. `training/train.py` runs it.
//!
//! `trace turns FILE LINES…` prints a transcript's turns, and how many turns its first LINES lines hold.
//! `trace read WEIGHTS FILE…` reads such turns, and prints what the scores were asked and what was listed.

use std::error::Error;
use std::io::{self, BufWriter, Cursor, Write};
use std::{env, fs};

use owed_ledger::{Attendance, Entry, Item, Ledger, RecordedAt, SaidAt, Turn};
use owed_readers::training::{Sample, Scorer, Weights};
use owed_readers::{Mode, Reader};
use serde::Deserialize;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Conversation {
    turns: Vec<Turn>,
    /// After how many turns the list is wanted.
    cuts: Vec<u32>,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let mut out = BufWriter::new(io::stdout().lock());
    match arguments.as_slice() {
        [verb, file, lines @ ..] if verb == "turns" => writeln!(out, "{}", turns(&fs::read(file)?, lines)?)?,
        [verb, weights, files @ ..] if verb == "read" => {
            let weights = fs::read(weights)?;
            for file in files {
                writeln!(out, "{}", read(&serde_json::from_slice(&fs::read(file)?)?, Weights(&weights))?)?;
            }
        }
        _ => return Err("usage: trace turns FILE LINES… | trace read WEIGHTS FILE…".into()),
    }
    Ok(out.flush()?)
}

fn turns(transcript: &[u8], lines: &[String]) -> Result<Value> {
    let count = |lines: &String| -> Result<usize> {
        let bytes = transcript.split_inclusive(|&byte| byte == b'\n').take(lines.parse()?).map(<[u8]>::len).sum();
        Ok(parse(&transcript[..bytes])?.len())
    };
    Ok(json!({"turns": parse(transcript)?, "counts": lines.iter().map(count).collect::<Result<Vec<_>>>()?}))
}

fn parse(bytes: &[u8]) -> Result<Vec<Turn>> {
    let mut transcript = owed_hosts::open_stream("the transcript", Cursor::new(bytes.to_vec()))?;
    let mut turns: Vec<Turn> = Vec::new();
    while let Some(batch) = transcript.next_batch()? {
        turns.extend(batch.parts.into_iter().flat_map(|part| part.turns));
    }
    Ok(turns)
}

fn read(conversation: &Conversation, weights: Weights) -> Result<Value> {
    let (mut reader, scorer) = (Reader::new(Mode::Full, Attendance::Attended), Scorer::tracing(weights));
    let (mut ledger, mut clock) = (Ledger::default(), SaidAt::default());
    let (mut samples, mut lists, mut columns) = (Vec::new(), serde_json::Map::new(), serde_json::Map::new());
    for (turn, position) in conversation.turns.iter().zip(0..) {
        clock = clock.max(turn.at.unwrap_or_default());
        let acts = reader.read_with(&scorer, &ledger, turn, position, clock).acts;
        ledger.apply(&Entry::of_turn(turn, position, clock, RecordedAt::default(), acts))?;
        for sample in scorer.take_samples() {
            samples.push(match sample {
                Sample::Bag { wording, subject, words, signs } => json!([position, wording, subject, words, signs]),
                Sample::Features { question, subject, features } => {
                    let name = json!(question).as_str().unwrap_or_default().to_owned();
                    columns.entry(name).or_insert_with(|| json!(features));
                    json!([position, question, subject, features.iter().map(|it| it.value).collect::<Vec<_>>()])
                }
            });
        }
        if conversation.cuts.contains(&(position + 1)) {
            let listed = ledger.open().filter(|item| item.is_listed(clock)).map(|item| item.id);
            lists.insert((position + 1).to_string(), json!(listed.collect::<Vec<_>>()));
        }
    }
    let items: Vec<&Item> = ledger.items();
    Ok(json!({"samples": samples, "columns": columns, "lists": lists, "items": items}))
}
