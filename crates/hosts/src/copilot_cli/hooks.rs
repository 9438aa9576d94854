//! Events that are named in capitals get the payloads that most hosts send.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{env, thread};

use owed_ledger::SaidAt;
use owed_transcripts::json::{self, Raw, Str};
use owed_transcripts::time;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{LOG, SESSIONS, folder};
use crate::home::Home;
use crate::hook::{BeforeTool, Form, Hooks, Layout, Payload, Reply, SettingsFiles, Setup, Shape};

pub(super) const HOOKS: Hooks = Hooks {
    events: ["SessionStart", "UserPromptSubmit", "Stop"],
    other_events: &["PreToolUse", "Notification", "SessionEnd"],
    is_foreign,
    payload,
    reply,
    before_tool: Some(BeforeTool {
        event: "PreToolUse",
        shells: &["Bash"],
        editors: &["Edit", "Write"],
        ask: Some(|reason| decision("ask", reason)),
        asks_unattended: true,
        unasked_modes: &[],
        refuse: |reason| decision("deny", reason),
    }),
    setup: Setup {
        files: |home| SettingsFiles {
            folder: folder(home),
            hooks: folder(home).join("hooks").join("owed.json"),
            form: Form::Hooks(&LAYOUT),
        },
        next_step: "Restart Copilot CLI.",
    },
};

const LAYOUT: Layout = Layout {
    shape: Shape::Flat,
    // `PermissionRequest` also fires for calls that a rule then allows.
    state_events: &[("Notification", None), ("SessionEnd", None)],
    off_switch: Some(("disableAllHooks", true)),
    ..Layout::new(Duration::from_secs(1))
};

/// The client writes its log about a tenth of a second late.
const WRITE_PATIENCE: Duration = Duration::from_millis(500);
const LOOK_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras<'a> {
    #[serde(borrow)]
    timestamp: Raw<'a>,
    transcript_path: Str<'a>,
    #[serde(rename = "hookEventName")]
    editors_event: Str<'a>,
    hook_event_name: Str<'a>,
    /// A notification spells its fields so, whatever its event is called.
    #[serde(rename = "sessionId")]
    notified_session: Str<'a>,
}

/// The editor's chat runs the same files of hooks, and keeps its transcripts elsewhere.
fn is_foreign(text: &str) -> bool {
    let extras: Extras = json::parse(text);
    !extras.editors_event.is_empty() || extras.transcript_path.filled().is_some_and(|path| !path.contains(SESSIONS))
}

/// Only a stop names the log, and no payload has the reply.
fn payload(text: &str) -> Result<Payload, json::Error> {
    let extras: Extras = json::parse(text);
    let mut payload: Payload = match extras.notified_session.filled() {
        Some(session) if extras.hook_event_name == "Notification" => {
            Payload::new("Notification".to_owned(), session.into())
        }
        _ => json::from_str(text)?,
    };
    let log = payload.transcript_path.take().or_else(|| usual_log(payload.session_id.as_str()));
    if let Some((log, fired)) = log.as_deref().zip(time::said_at(&extras.timestamp))
        && ["Stop", "Notification", "SessionEnd"].contains(&payload.hook_event_name.as_str())
    {
        await_write(log, fired);
    }
    payload.transcript_path = log;
    Ok(payload)
}

fn usual_log(session: &str) -> Option<PathBuf> {
    let home = env::home_dir().filter(|_| owed_transcripts::naming::is_uuid(session))?;
    Some(folder(&Home { folder: &home, variable: &|name| env::var_os(name) }).join(SESSIONS).join(session).join(LOG))
}

fn await_write(log: &Path, since: SaidAt) {
    let written = || log.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_micros().try_into().ok();
    let deadline = Instant::now() + WRITE_PATIENCE;
    while written() < Some(since.0) && Instant::now() < deadline {
        thread::sleep(LOOK_INTERVAL);
    }
}

/// It has no way to tell the person.
fn reply(reply: &Reply, _event: &str) -> Option<Value> {
    let words = reply.for_agent.as_ref()?;
    Some(if reply.sends_back {
        json!({"decision": "block", "reason": words})
    } else {
        json!({"additionalContext": words})
    })
}

fn decision(decision: &str, reason: &str) -> Value {
    json!({"permissionDecision": decision, "permissionDecisionReason": reason})
}
