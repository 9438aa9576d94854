//! What a host sends to a hook.

use std::io::Read;
use std::path::{Path, PathBuf};

use owed_ledger::ConversationId;
use owed_transcripts::json;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Hooks, ProposedCall, signal};
use crate::live::Signal;

const BYTES_MAX: u64 = 32 << 20;

/// It deserializes from the JSON that most hosts send, whose fields do not clash.
#[derive(Debug, Deserialize)]
pub struct Payload {
    pub hook_event_name: String,
    pub session_id: ConversationId,
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<String>,
    pub agent_id: Option<String>,
    pub prompt: Option<String>,
    #[serde(default)]
    pub stop_hook_active: bool,
    /// The transcript already holds the reply, so the payload's copy must not be recorded.
    #[serde(skip)]
    pub is_reply_written: bool,
    /// What an event other than a start, a prompt or a stop says of the agent.
    #[serde(skip)]
    pub(crate) other_signal: Option<Signal>,
    /// The command or the edit that is about to run.
    #[serde(skip)]
    pub proposed: Option<ProposedCall>,
    /// Two names for the prompt that this event falls under. Some hosts send neither.
    prompt_id: Option<String>,
    turn_id: Option<String>,
    last_assistant_message: Option<String>,
    prompt_response: Option<String>,
    pub(crate) source: Option<String>,
    background_tasks: Option<Vec<IgnoredAny>>,
    #[serde(alias = "crons")]
    session_crons: Option<Vec<IgnoredAny>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// The start, a resume, or the return from a compaction.
    Start,
    Prompt,
    Stop,
    Other,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the payload: {0}")]
    Unreadable(#[from] owed_files::Unreadable),
    #[error("the payload is not a host's hook input (line {line}, column {column})")]
    Malformed { line: usize, column: usize },
    #[error("owed does not know the event `{}`", owed_ledger::clip(.0, 40))]
    UnknownEvent(String),
    /// This is no fault, and the hook has nothing to do.
    #[error("another host sent the payload")]
    Foreign,
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Unreadable(_) => "the next sync reads that turn from the transcript",
            Self::Malformed { .. } | Self::Foreign => "`owed setup` installs the hooks as each host expects them",
            Self::UnknownEvent(_) => "remove that hook from the host's settings",
        }
    }
}

pub(super) fn read(source: impl Read, hooks: &Hooks) -> Result<Payload, Error> {
    let bytes = owed_files::bytes(owed_files::decoded(source), BYTES_MAX)?;
    // The error's own text may quote the payload, which is not redacted.
    let malformed = |error: json::Error| Error::Malformed { line: error.line(), column: error.column() };
    let text = owed_files::text(&bytes).text;
    if (hooks.is_foreign)(&text) {
        return Err(Error::Foreign);
    }
    let payload = (hooks.payload)(json::trim(&text)).map_err(malformed)?;
    let before_tool = hooks.before_tool.as_ref();
    let proposed = before_tool.filter(|hook| hook.event == payload.hook_event_name).and_then(|hook| hook.read(&text));
    Ok(Payload { other_signal: signal::read(&payload.hook_event_name, &text), proposed, ..payload })
}

impl Payload {
    pub(crate) fn new(hook_event_name: String, session_id: ConversationId) -> Self {
        Self {
            hook_event_name,
            session_id,
            transcript_path: None,
            cwd: None,
            agent_id: None,
            prompt: None,
            stop_hook_active: false,
            is_reply_written: false,
            proposed: None,
            other_signal: None,
            prompt_id: None,
            turn_id: None,
            last_assistant_message: None,
            prompt_response: None,
            source: None,
            background_tasks: None,
            session_crons: None,
        }
    }

    /// Reads the payload of a host whose transcript never lags behind its hooks.
    pub(crate) fn beside_current_transcript(text: &str) -> Result<Self, json::Error> {
        let payload: Self = json::from_str(text)?;
        Ok(Self { is_reply_written: payload.transcript_path.as_deref().is_some_and(Path::is_file), ..payload })
    }

    pub fn prompt_id(&self) -> Option<&str> {
        self.prompt_id.as_deref().or(self.turn_id.as_deref())
    }

    pub fn reply(&self) -> Option<&str> {
        self.last_assistant_message.as_deref().or(self.prompt_response.as_deref())
    }

    /// A host may say that a prompt is a wake-up or a notice. `sdk` can still be a person, in an editor.
    pub fn is_from_machine(&self) -> bool {
        self.source.as_deref().is_some_and(|source| !matches!(source, "user" | "sdk"))
    }

    pub fn has_background_work(&self) -> bool {
        [&self.background_tasks, &self.session_crons].into_iter().flatten().any(|work| !work.is_empty())
    }
}
