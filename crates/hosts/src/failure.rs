//! The error that ended an agent's work.

use owed_ledger::{Event, Failure, FailureKind, Origin};
use owed_transcripts::text;
use owed_transcripts::thread::TurnDraft;

/// In lower case. Older clients give no code, and some providers send a spent quota under a general one.
const LIMIT_PHRASES: &[&str] =
    &["usage limit", "rate limit", "hit your", "hour limit", "weekly limit", "quota", "resource_exhausted"];
const LIMIT_CODES: &[&str] = &["429", "rate_limit", "rate_limit_exceeded", "usage_limit_exceeded"];
/// A provider that is overloaded may send a limit's code, and then says this.
const DENIAL: &str = "not your usage limit";

/// `code` is the host's name for the error, or an HTTP status. It may be empty.
pub(crate) fn read(message: &str, code: &str) -> Failure {
    let message = text::note([message, code].into_iter().find(|it| !it.is_empty()).unwrap_or("an unknown error"));
    let lower = message.to_lowercase();
    let is_limit = LIMIT_CODES.contains(&code) || LIMIT_PHRASES.iter().any(|phrase| lower.contains(phrase));
    let kind = if is_limit && !lower.contains(DENIAL) { FailureKind::UsageLimit } else { FailureKind::Error };
    Failure { kind, message, resets_at: None }
}

pub(crate) fn turn(failure: Failure) -> TurnDraft {
    TurnDraft::new(Origin::Injected, failure.message.clone()).with(Event::Failed(failure))
}
