//! Prints the turns of transcripts as JSON Lines: `cargo run -p owed-hosts --example turns FILE…`.

use std::io::{self, BufWriter, Write};
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut out = BufWriter::new(io::stdout().lock());
    for path in std::env::args_os().skip(1) {
        let mut transcript = owed_hosts::open(Path::new(&path), None)?;
        while let Some(batch) = transcript.next_batch()? {
            for turn in batch.parts.iter().flat_map(|part| &part.turns) {
                writeln!(out, "{}", serde_json::to_string(turn)?)?;
            }
            for skipped in batch.skipped {
                writeln!(io::stderr(), "{}:{}: {}", path.display(), skipped.line, skipped.reason)?;
            }
        }
    }
    Ok(out.flush()?)
}
