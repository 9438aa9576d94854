//! A host's hooks: when they fire, what they send and take, and how they are installed.

mod before_tool;
mod payload;
mod reply;
mod setup;
mod signal;

use owed_transcripts::json;
use serde_json::Value;

pub(crate) use self::before_tool::permission_decision;
pub use self::before_tool::{BeforeTool, ProposedCall};
pub use self::payload::{Error, Moment, Payload};
pub use self::reply::Reply;
pub use self::setup::{Form, Layout, Servers, SettingsFiles, Setup, Shape, TaskLists, WaitingHook};

#[derive(Debug)]
pub struct Hooks {
    /// The start of a conversation, a prompt, and the end of a reply.
    pub events: [&'static str; 3],
    /// Events that we have nothing to say to, though the transcript is worth reading then.
    pub(crate) other_events: &'static [&'static str],
    /// Whether a payload is another host's, which runs the hooks in this one's settings too.
    pub(crate) is_foreign: fn(&str) -> bool,
    pub(crate) payload: fn(&str) -> Result<Payload, json::Error>,
    /// What to print for a reply to an event, if anything.
    pub reply: fn(&Reply, &str) -> Option<Value>,
    /// How it lets a hook stop a call that a rule forbids.
    pub before_tool: Option<BeforeTool>,
    pub setup: Setup,
}

impl Hooks {
    /// Reads what the host sent.
    pub fn read(&self, source: impl std::io::Read) -> Result<Payload, Error> {
        payload::read(source, self)
    }
}
