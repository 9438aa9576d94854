//! Bundled conversations, run through the real pipeline into a store that lives only in memory.

mod protocols;
mod scratch;

use std::time::Instant;

use jiff::Timestamp;
use owed_engine::{Engine, Input, Result};

pub use self::protocols::show_example_plan;
use self::protocols::vet_the_migration;
pub use self::scratch::Scratch;

const TRANSCRIPTS: [(&str, &str); 3] = [
    ("billing", include_str!("../demo/billing.jsonl")),
    ("search", include_str!("../demo/search.jsonl")),
    ("docs", include_str!("../demo/docs.jsonl")),
];

/// 2026-03-12 at 15:00 UTC, shortly after the conversations end, so that their ages stay the same.
const NOW: Timestamp = Timestamp::constant(1_773_327_600, 0);

/// Settled weeks before those, so that the page's charts have something to show.
const EARLIER: [(&str, &str); 1] = [("earlier", include_str!("../demo/earlier.jsonl"))];

pub fn engine() -> Result<Engine> {
    fed(Engine::in_memory()?.with_clock(|| NOW), &TRANSCRIPTS)
}

/// With more history, and a clock that runs, since on the page things can be answered and undone.
pub fn engine_for_page() -> Result<Engine> {
    let started = Instant::now();
    let engine = fed(engine()?.with_clock(move || NOW + started.elapsed()), &EARLIER)?;
    vet_the_migration(&engine)?;
    Ok(engine)
}

fn fed(engine: Engine, transcripts: &[(&str, &'static str)]) -> Result<Engine> {
    let input = |&(name, text): &(&str, &'static str)| Input::Stream {
        name: name.to_owned(),
        bytes: Box::new(text.as_bytes()),
    };
    match engine.sync_files(transcripts.iter().map(input).collect(), &|_| {})?.failures.pop() {
        Some(failure) => Err(failure.into()),
        None => Ok(engine),
    }
}
