//! What a running host shows: its file of status, its screen, and its last words at a usage limit.

use std::fs;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use owed_hosts::{HOSTS, Home, Wake};
use owed_runner::{CommandResult, Ending, usage_limit};

use crate::{NOW, text};

pub(crate) const SAMPLES: [&str; 5] = [
    r#"{"sessionId": "s", "startedAt": 1773327600000, "status": "waiting", "statusUpdatedAt": "2026-03-12T15:00:00Z"}"#,
    "◇  Ready (shop)\n│ >   Type your message or @path/to/file │",
    "You've hit your weekly limit · resets Mon, Mar 16th, 2026 at 11:30am (Europe/Berlin)",
    "usage_limit_exceeded: try again in 1 day 2.5 hours and 5 minutes.",
    "AI usage limit reached|1798668000",
];

pub(crate) fn feed(bytes: &[u8]) -> bool {
    let (text, folder) = (text(bytes), tempfile::tempdir().unwrap());
    fs::create_dir_all(folder.path().join(".claude/sessions")).unwrap();
    fs::write(folder.path().join(".claude/sessions/7.json"), bytes).unwrap();
    let mut is_read = false;
    for live in HOSTS.iter().filter_map(|host| host.live.as_ref()) {
        let open = (live.open_conversations)(&Home { folder: folder.path(), variable: &|_| None });
        is_read |= open.is_some_and(|open| !open.is_empty());
        if let Wake::Keys { is_idle, is_input_empty } = live.wake {
            is_read |= is_idle(&text) & is_input_empty(&text);
        }
    }
    let agent = CommandResult { ending: Ending::Exited(1), output: text.into_owned(), milliseconds: 0 };
    let now = Timestamp::from_microsecond(NOW.0).unwrap();
    let resets_at = usage_limit(&agent, now, &TimeZone::UTC).and_then(|limit| limit.resets_at);
    assert!(resets_at.is_none_or(|at| at > now));
    is_read || resets_at.is_some()
}
