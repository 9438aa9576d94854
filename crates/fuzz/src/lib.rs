//! Targets for the parsers. `run` drives one with libFuzzer, and `tests/seeded.rs` drives all with damaged seeds.

#![expect(clippy::unwrap_used, reason = "a target reports a finding by panicking")]

mod causal;
mod evidence;
mod hook;
mod import;
mod live;
mod patterns;
mod plan;
mod prose;
mod redaction;
mod review;
mod rule;
mod settings;
mod transcripts;
mod vet;

use std::borrow::Cow;

use owed_ledger::{Anchor, Origin, SaidAt, Turn, TurnId};
use tempfile::NamedTempFile;

pub struct Target {
    pub name: &'static str,
    /// Says whether the input was accepted, and panics where a promise is broken.
    pub feed: fn(&[u8]) -> bool,
    /// Inputs that are accepted.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 20] = [
    Target { name: "transcript", feed: transcripts::stream, seeds: || seeds(&transcripts::SAMPLES) },
    Target { name: "growing", feed: transcripts::growing, seeds: transcripts::with_side_files },
    Target { name: "archive", feed: transcripts::file, seeds: transcripts::archives },
    Target { name: "database", feed: transcripts::database, seeds: transcripts::databases },
    Target { name: "ledger", feed: transcripts::ledger, seeds: || seeds(&transcripts::SAMPLES) },
    Target { name: "prose", feed: prose::feed, seeds: || seeds(&prose::SAMPLES) },
    Target { name: "evidence", feed: evidence::feed, seeds: || seeds(&evidence::SAMPLES) },
    Target { name: "rule", feed: rule::feed, seeds: || seeds(&rule::SAMPLES) },
    Target { name: "redaction", feed: redaction::feed, seeds: || seeds(&redaction::SAMPLES) },
    Target { name: "live", feed: live::feed, seeds: || seeds(&live::SAMPLES) },
    Target { name: "review", feed: review::feed, seeds: || seeds(&review::SAMPLES) },
    Target { name: "theory", feed: causal::theory, seeds: || seeds(&[causal::GARDEN]) },
    Target { name: "query", feed: causal::query, seeds: || seeds(&[causal::CASE]) },
    Target { name: "patterns", feed: patterns::feed, seeds: || seeds(&patterns::SAMPLES) },
    Target { name: "plan", feed: plan::feed, seeds: plan::seeds },
    Target { name: "vet", feed: vet::feed, seeds: vet::seeds },
    Target { name: "hook", feed: hook::feed, seeds: || seeds(&[include_str!("../seeds/hooks.jsonl")]) },
    Target { name: "import", feed: import::feed, seeds: import::seeds },
    Target { name: "settings", feed: settings::ours, seeds: || seeds(&[include_str!("../seeds/settings.toml")]) },
    Target { name: "host-settings", feed: settings::hosts, seeds: || seeds(&[settings::JSON, settings::TOML]) },
];

const NOW: SaidAt = SaidAt(1_773_327_600_000_000);

fn seeds(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// An input that stands for several texts has a zero byte between them.
fn parts(bytes: &[u8]) -> impl Iterator<Item = Cow<'_, str>> {
    bytes.split(|&byte| byte == 0).map(text)
}

fn saved(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn turn(position: usize, origin: Origin, text: &str) -> Turn {
    let id = position.to_string();
    let turn = Turn::new(TurnId(id.clone()), Anchor::of(&[&id]), origin, origin.name(), text);
    Turn { at: Some(SaidAt(NOW.0 + position as i64)), ..turn }
}
