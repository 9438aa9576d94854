//! Reading speed beside a bare syntax check, in one run: `cargo bench -p owed-hosts -- [FOLDER…]`.
//!
//! With no folder it reads a conversation of its own making.

use std::error::Error;
use std::fs;
use std::hint::black_box;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use owed_hosts::find;
use owed_transcripts::redact;
use serde::de::IgnoredAny;
use serde_json::json;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const ROUNDS: usize = 15;

fn main() -> Outcome {
    let scratch = tempfile::tempdir()?;
    let mut folders: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").map(PathBuf::from).collect();
    if folders.is_empty() {
        fs::write(scratch.path().join("made.jsonl"), (0..5000).map(exchange).collect::<String>())?;
        folders.push(scratch.path().to_owned());
    }
    for folder in folders {
        let files = find(&folder).files;
        let bytes = files.iter().map(|file| Ok(fs::metadata(file)?.len())).sum::<io::Result<u64>>()?;
        let (reading, scanning, redacting) =
            (fastest(&files, read)?, fastest(&files, scan_json)?, fastest(&files, redact_all)?);
        let speed = |time: Duration| bytes as f64 / 1e6 / time.as_secs_f64();
        writeln!(
            io::stdout(),
            "{}: {:.0} MB\n  read {:.0} MB/s, in {:.2} times the time of a JSON syntax check ({:.0} MB/s)\n  redact {:.0} MB/s",
            folder.display(),
            bytes as f64 / 1e6,
            speed(reading),
            reading.div_duration_f64(scanning),
            speed(scanning),
            speed(redacting),
        )?;
    }
    Ok(())
}

/// The sum of each file's best time, which other work on the machine disturbs least.
fn fastest(files: &[PathBuf], work: fn(&Path) -> Outcome) -> Outcome<Duration> {
    let best = |file: &PathBuf| {
        (0..ROUNDS).try_fold(Duration::MAX, |best, _| {
            let start = Instant::now();
            work(file).map(|()| best.min(start.elapsed()))
        })
    };
    files.iter().map(best).sum()
}

fn read(file: &Path) -> Outcome {
    let mut transcript = owed_hosts::open(file, None)?;
    while black_box(transcript.next_batch()?).is_some() {}
    Ok(())
}

fn scan_json(file: &Path) -> Outcome {
    black_box(serde_json::Deserializer::from_slice(&fs::read(file)?).into_iter::<IgnoredAny>().count());
    Ok(())
}

fn redact_all(file: &Path) -> Outcome {
    black_box(redact(&fs::read_to_string(file)?));
    Ok(())
}

/// A reply with a command, and that command's output.
fn exchange(number: usize) -> String {
    let call =
        json!({"type": "tool_use", "id": format!("c{number}"), "name": "Bash", "input": {"command": "cargo test"}});
    let reply = json!({"id": format!("m{number}"), "content": [{"type": "text", "text": "Running the tests again. ".repeat(8)}, call]});
    let output = "test cart::adds_an_item ... ok\n".repeat(100);
    let result = json!({"content": [{"type": "tool_result", "tool_use_id": format!("c{number}"), "content": output}]});
    let record =
        |kind, message| json!({"type": kind, "sessionId": "s", "uuid": format!("{kind}{number}"), "message": message});
    format!("{}\n{}\n", record("assistant", reply), record("user", result))
}
