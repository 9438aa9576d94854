//! GitHub Copilot CLI.

mod hooks;
mod tools;
mod transcript;

use std::path::PathBuf;

use crate::home::Home;
use crate::host::{Files, Host, Variables, Writes};
use crate::live::{Live, Wake};

pub(crate) static HOST: Host = Host {
    aliases: &["copilot"],
    pasted_label: Some("copilot"),
    writes: Writes::Logs,
    files: Files {
        folders: |home| vec![folder(home).join(SESSIONS)],
        // A session's folder also holds whatever files its agent made.
        skips: |folder, name| name != LOG && folder.parent().is_some_and(|above| above.ends_with(SESSIONS)),
        ..Files::NONE
    },
    variables: Variables {
        conversation: Some("COPILOT_AGENT_SESSION_ID"),
        agent: Some("COPILOT_CLI"),
        ..Variables::NONE
    },
    resume: Some("copilot --resume"),
    hooks: Some(hooks::HOOKS),
    live: Some(Live { first_prompt: Some(|prompt| vec![format!("--interactive={prompt}")]), ..Live::new(Wake::Never) }),
    ..Host::new("Copilot CLI", transcript::AGENT, transcript::FORMAT)
};

const SESSIONS: &str = "session-state";
const LOG: &str = "events.jsonl";

fn folder(home: &Home) -> PathBuf {
    home.moved_or("COPILOT_HOME", ".copilot")
}
