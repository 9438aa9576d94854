//! The item that says that an agent is stuck. It is a problem that the agent has and the person holds. Pure.

use jiff::Timestamp;
use owed_ledger::{Act, Activity, Failure, FailureKind, Intent, ItemId, Link, Reason, Via, clip, one_line};

/// Two quotations and a reset time fit an item's 400 characters.
const QUOTE_CHARS_MAX: usize = 150;

pub fn opening(id: ItemId, text: &str) -> Act {
    Act::new(id, Intent::ReportProblem, Via::Tool, text)
}

pub fn ending(item: ItemId) -> Act {
    Act::new(item.derive("unstuck"), Intent::Lapse, Via::Tool, "").linked(Link::explicit(item, Reason::NoLongerStuck))
}

/// What went wrong, and until when.
pub fn cause(failure: &Failure) -> String {
    let kind = match failure.kind {
        FailureKind::UsageLimit => "a usage limit",
        FailureKind::Error => "an error",
    };
    let reset = failure.resets_at.and_then(|at| Timestamp::from_microsecond(at.0).ok());
    let reset = reset.map(|at| format!(", which resets at {}", at.strftime("%Y-%m-%d %H:%M UTC"))).unwrap_or_default();
    match failure.message.as_str() {
        "" => format!("Stopped by {kind}{reset}."),
        message => format!("Stopped by {kind}{reset}: {}", quoted(message)),
    }
}

/// `cause`, and then the pending call or else the request that is not done.
pub fn with_unfinished(cause: &str, activity: &Activity) -> String {
    match activity.pending.first() {
        Some(call) => format!("{cause} Pending: {}", quoted(&call.words)),
        None if activity.request.is_empty() => cause.to_owned(),
        None => format!("{cause} Unfinished: {}", quoted(&activity.request)),
    }
}

pub fn quoted(words: &str) -> String {
    format!("“{}”", clip(&one_line(words), QUOTE_CHARS_MAX))
}
