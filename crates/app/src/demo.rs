//! Bundled conversations, run through the real pipeline into a store that lives only in memory.

mod protocols;
mod scratch;

use std::time::Instant;

use jiff::Timestamp;

pub use self::scratch::Scratch;
use crate::{App, Input, Result};

const TRANSCRIPTS: [(&str, &str); 3] = [
    ("billing", include_str!("../demo/billing.jsonl")),
    ("search", include_str!("../demo/search.jsonl")),
    ("docs", include_str!("../demo/docs.jsonl")),
];

/// 2026-03-12 at 15:00 UTC, shortly after the conversations end, so that their ages stay the same.
const NOW: Timestamp = Timestamp::constant(1_773_327_600, 0);

/// Settled weeks before those, so that the page's charts have something to show.
const EARLIER: [(&str, &str); 1] = [("earlier", include_str!("../demo/earlier.jsonl"))];

impl App {
    pub fn demo() -> Result<Self> {
        Self::in_memory()?.with_clock(|| NOW).fed(&TRANSCRIPTS)
    }

    /// With more history, and a clock that runs, since on the page things can be answered and undone.
    pub fn demo_for_page() -> Result<Self> {
        let started = Instant::now();
        let app = Self::demo()?.with_clock(move || NOW + started.elapsed()).fed(&EARLIER)?;
        app.vet_the_migration()?;
        Ok(app)
    }

    fn fed(self, transcripts: &[(&str, &'static str)]) -> Result<Self> {
        let input = |&(name, text): &(&str, &'static str)| Input::Stream {
            name: name.to_owned(),
            bytes: Box::new(text.as_bytes()),
        };
        match self.sync(transcripts.iter().map(input).collect(), &|_| {})?.failures.pop() {
            Some(failure) => Err(failure.into()),
            None => Ok(self),
        }
    }
}
