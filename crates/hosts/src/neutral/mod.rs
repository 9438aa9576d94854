//! The formats that belong to no host.

mod messages;
mod native;
mod pasted;

use owed_transcripts::naming::UNNAMED_AGENT;

use crate::Host;

pub(crate) static NATIVE: Host = Host::new("owed", UNNAMED_AGENT, native::FORMAT);
pub(crate) static MESSAGES: Host = Host::new("message log", UNNAMED_AGENT, messages::FORMAT);
pub(crate) static PASTED: Host = Host::new("pasted chat", UNNAMED_AGENT, pasted::FORMAT);

/// What a person is told that these are.
pub(crate) const NAMES: &str =
    "message arrays, a chat with lines that open `User:` and `Assistant:`, and owed's own JSON Lines";
