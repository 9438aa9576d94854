//! Bundled conversations, run through the real pipeline into a store that lives only in memory.

use jiff::Timestamp;

use crate::{App, Input, Result};

const TRANSCRIPTS: [(&str, &str); 3] = [
    ("billing", include_str!("../demo/billing.jsonl")),
    ("search", include_str!("../demo/search.jsonl")),
    ("docs", include_str!("../demo/docs.jsonl")),
];

/// 2026-03-12 at 15:00 UTC, shortly after the conversations end, so that their ages stay the same.
const NOW: Timestamp = Timestamp::constant(1_773_327_600, 0);

impl App {
    pub fn demo() -> Result<Self> {
        let app = Self::in_memory()?.with_clock(|| NOW);
        let inputs =
            TRANSCRIPTS.map(|(name, text)| Input::Stream { name: name.to_owned(), bytes: Box::new(text.as_bytes()) });
        match app.sync(inputs.into(), &|_| {})?.failures.pop() {
            Some(failure) => Err(failure.into()),
            None => Ok(app),
        }
    }
}
