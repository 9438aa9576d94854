//! A host's hooks: when they fire, what they send and take, and how they are installed.

mod payload;
mod reply;

use std::path::PathBuf;
use std::time::Duration;

use owed_transcripts::json;
use serde_json::Value;

pub use self::payload::{Error, Moment, Payload};
pub use self::reply::Reply;
use crate::Home;

#[derive(Debug)]
pub struct Hooks {
    /// The start of a conversation, a prompt, and the end of a reply.
    pub events: [&'static str; 3],
    /// Events that we have nothing to say to, though the transcript is worth reading then.
    pub(crate) other_events: &'static [&'static str],
    pub(crate) payload: fn(&str) -> Result<Payload, json::Error>,
    /// What to print for a reply to an event, if anything.
    pub reply: fn(&Reply, &str) -> Option<Value>,
    pub setup: Setup,
}

/// What `owed setup` needs to know.
#[derive(Debug)]
pub struct Setup {
    pub files: fn(&Home) -> SettingsFiles,
    /// Whether a hook's entry has a `name`.
    pub names_hooks: bool,
    /// What a hook's `timeout` counts.
    pub timeout_unit: Duration,
    pub servers: Servers,
    /// A setting as a dotted path, and the value of it that switches every hook off.
    pub off_switch: (&'static str, bool),
    /// The setting beside the hooks that lists the enabled plugins, if owed has a plugin for this host.
    pub plugins: Option<&'static str>,
    /// What the person must do before the hooks run.
    pub next_step: &'static str,
}

#[derive(Debug, Clone)]
pub struct SettingsFiles {
    /// It exists once the host has run, and skills go in it.
    pub folder: PathBuf,
    /// A JSON file.
    pub hooks: PathBuf,
    pub servers: PathBuf,
}

/// How the file of MCP servers is written.
#[derive(Debug, Clone, Copy)]
pub enum Servers {
    Json,
    /// This file also has the off switch. The host gives a server only the variables that its entry names.
    Toml {
        variables: &'static [&'static str],
    },
}

impl Hooks {
    /// Reads what the host sent.
    pub fn read(&self, source: impl std::io::Read) -> Result<Payload, Error> {
        payload::read(source, self.payload)
    }
}
