//! What a host sends. The three hosts' fields do not clash, so one type reads them all.

use std::io::Read;
use std::path::PathBuf;

use owed_engine::{Error, Result};
use owed_files as text_file;
use owed_ledger::ConversationId;
use serde::Deserialize;
use serde::de::IgnoredAny;

const BYTES_MAX: u64 = 32 << 20;

/// Events that we have nothing to say to, though the transcript is worth reading then.
const OTHER_EVENTS: [&str; 14] = [
    "SessionEnd",
    "PreCompact",
    "PostCompact",
    "PreCompress",
    "SubagentStart",
    "SubagentStop",
    "StopFailure",
    "Notification",
    "Interrupt",
    "PreToolUse",
    "PostToolUse",
    "PermissionRequest",
    "BeforeTool",
    "AfterTool",
];

#[derive(Debug, Deserialize)]
pub struct Payload {
    pub hook_event_name: String,
    pub(super) session_id: ConversationId,
    pub(super) transcript_path: Option<PathBuf>,
    pub(super) cwd: Option<String>,
    pub(super) agent_id: Option<String>,
    pub(super) prompt: Option<String>,
    #[serde(default)]
    pub(super) stop_hook_active: bool,
    /// Claude Code's and Codex's names for the prompt that this event falls under. Gemini CLI has none.
    prompt_id: Option<String>,
    turn_id: Option<String>,
    last_assistant_message: Option<String>,
    prompt_response: Option<String>,
    source: Option<String>,
    background_tasks: Option<Vec<IgnoredAny>>,
    session_crons: Option<Vec<IgnoredAny>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    /// The start, a resume, or the return from a compaction.
    Start,
    Prompt,
    Stop,
    Other,
}

impl Payload {
    pub fn names_transcript(&self) -> bool {
        self.transcript_path.is_some()
    }

    pub fn read(source: impl Read) -> Result<Self> {
        let bytes = text_file::bytes(text_file::decoded(source), BYTES_MAX).map_err(|cause| {
            refused(format!("cannot read the payload: {cause}"), "the next sync reads that turn from the transcript")
        })?;
        serde_json::from_str(&owed_transcripts::repair_json(&bytes)).map_err(|error| {
            // The error's own text may quote the payload, which is not redacted.
            let reason =
                format!("the payload is not a host's hook input (line {}, column {})", error.line(), error.column());
            refused(reason, "`owed setup` installs the hooks as each host expects them")
        })
    }

    pub(super) fn moment(&self) -> Result<Moment> {
        match self.hook_event_name.as_str() {
            "SessionStart" => Ok(Moment::Start),
            "UserPromptSubmit" | "BeforeAgent" => Ok(Moment::Prompt),
            "Stop" | "AfterAgent" => Ok(Moment::Stop),
            event if OTHER_EVENTS.contains(&event) => Ok(Moment::Other),
            event => Err(refused(
                format!("owed does not know the event `{}`", owed_ledger::clip(event, 40)),
                "remove that hook from the host's settings",
            )),
        }
    }

    pub(super) fn prompt_id(&self) -> Option<&str> {
        self.prompt_id.as_deref().or(self.turn_id.as_deref())
    }

    pub(super) fn reply(&self) -> Option<&str> {
        self.last_assistant_message.as_deref().or(self.prompt_response.as_deref())
    }

    /// Claude Code may say that a prompt is a wake-up or a notice. `sdk` can still be a person, in an editor.
    pub(super) fn is_from_machine(&self) -> bool {
        self.source.as_deref().is_some_and(|source| !matches!(source, "user" | "sdk"))
    }

    pub(super) fn has_background_work(&self) -> bool {
        [&self.background_tasks, &self.session_crons].into_iter().flatten().any(|work| !work.is_empty())
    }
}

fn refused(error: impl Into<String>, hint: impl Into<String>) -> Error {
    owed_engine::FileFailure { path: String::new(), error: error.into(), hint: hint.into() }.into()
}
