//! The error that ended an agent's work.

use owed_ledger::{Event, Failure, FailureKind, Origin};
use owed_transcripts::json::{self, Raw, Str};
use owed_transcripts::text;
use owed_transcripts::thread::TurnDraft;
use serde::Deserialize;

/// In lower case. Older clients give no code, and some providers send a spent quota under a general one.
const LIMIT_PHRASES: &[&str] =
    &["usage limit", "rate limit", "hit your", "hour limit", "weekly limit", "quota", "resource_exhausted"];
const LIMIT_CODES: &[&str] = &["429", "rate_limit", "rate_limit_exceeded", "usage_limit_exceeded"];
/// A provider that is overloaded may send a limit's code, and then says this.
const DENIAL: &str = "not your usage limit";

/// A server's error, or the object around it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ServerError<'a> {
    #[serde(borrow)]
    error: Raw<'a>,
    message: Str<'a>,
    code: Raw<'a>,
}

/// `message` is words or the server's JSON. `code` is the host's name for the error or an HTTP status, and may be empty.
pub(crate) fn read(message: &str, code: &str) -> Failure {
    let outer: ServerError = json::parse(message);
    let inner: ServerError = outer.error.object();
    let (message, code) = (inner.message.or(message), if code.is_empty() { inner.code.json() } else { code });
    let message = text::note([message, code].into_iter().find(|it| !it.is_empty()).unwrap_or("an unknown error"));
    let lower = message.to_lowercase();
    let is_limit = LIMIT_CODES.contains(&code) || LIMIT_PHRASES.iter().any(|phrase| lower.contains(phrase));
    let kind = if is_limit && !lower.contains(DENIAL) { FailureKind::UsageLimit } else { FailureKind::Error };
    Failure { kind, message, resets_at: None }
}

pub(crate) fn turn(failure: Failure) -> TurnDraft {
    TurnDraft::new(Origin::Injected, failure.message.clone()).with(Event::Failed(failure))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_servers_json_gives_its_message() {
        let body = r#"{"error": {"type": "invalid_request_error", "message": "Too long", "code": null}}"#;
        assert_eq!(super::read(body, "other").message, "Too long");
    }
}
