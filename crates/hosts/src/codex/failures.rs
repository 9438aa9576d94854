//! The errors that end a turn, and when a usage limit ends.

use owed_ledger::{Failure, FailureKind, SaidAt};
use owed_transcripts::json::Raw;
use owed_transcripts::time;
use serde::{Deserialize, Serialize};

use crate::failure;

/// These refuse a request of the person's, and the turn goes on.
const HARMLESS: &[&str] = &["thread_rollback_failed", "active_turn_not_steerable"];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Failures {
    /// When the last of the windows that are used up begins anew.
    resets_at: Option<SaidAt>,
    /// The turn has ended or failed. A client may record an error twice, or one that is no turn's.
    is_over: bool,
}

/// The rate limits, or one of their windows.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Limits<'a> {
    #[serde(borrow)]
    primary: Raw<'a>,
    secondary: Raw<'a>,
    used_percent: Raw<'a>,
    resets_at: Raw<'a>,
}

/// Whether a line may show a window that is used up. Counts of tokens are too frequent to parse them all.
pub(super) fn may_show_limit(line: &str) -> bool {
    line.split("\"used_percent\":").skip(1).any(|value| value.trim_start().starts_with("100"))
}

impl Failures {
    pub(super) fn note_limits(&mut self, limits: &Raw) {
        let Limits { primary, secondary, .. } = limits.object();
        let end = |window: &Raw| {
            let window: Limits = window.object();
            time::said_at(&window.resets_at).filter(|_| window.used_percent.json().starts_with("100"))
        };
        self.resets_at = end(&primary).max(end(&secondary)).or(self.resets_at);
    }

    pub(super) fn note_prompt(&mut self) {
        self.is_over = false;
    }

    pub(super) fn note_end(&mut self) {
        self.is_over = true;
    }

    /// The failure, if this is the first error that ends the turn. `info` is a word, or an object with that key.
    pub(super) fn read(&mut self, message: &str, info: &Raw, at: Option<SaidAt>) -> Option<Failure> {
        let code = info.json().split('"').nth(1).unwrap_or_default();
        if HARMLESS.contains(&code) || std::mem::replace(&mut self.is_over, true) {
            return None;
        }
        let failure = failure::read(message, code);
        let resets_at = self.resets_at.filter(|&end| failure.kind == FailureKind::UsageLimit && Some(end) > at);
        Some(Failure { resets_at, ..failure })
    }
}
