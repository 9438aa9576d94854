//! Claude Code: one record a line, with a reply spread over several.

use owed_ledger::{Attendance, Conversation, ConversationId, Format, Origin};
use serde::{Deserialize, Serialize};

use self::record::Record;
use self::session::Session;
use crate::batch::Sink;
use crate::calls::Calls;
use crate::naming::is_uuid;
use crate::thread::Draft;
use crate::{SkipReason, json, text};

mod prompts;
mod queue;
mod record;
mod rewinds;
mod session;
mod tools;

const DIALOGUE: &[&str] = &["user", "assistant", "system", "attachment", "queue-operation"];
const TITLES: &[&str] = &["custom-title", "ai-title", "summary"];
/// Kinds of record that say nothing of the dialogue.
const BOOKKEEPING: &[&str] = &[
    "progress",
    "file-history-snapshot",
    "file-history-delta",
    "attribution-snapshot",
    "last-prompt",
    "agent-name",
    "agent-color",
    "agent-setting",
    "tag",
    "mode",
    "permission-mode",
    "pr-link",
    "worktree-state",
    "content-replacement",
    "task-summary",
    "bridge-session",
    "api-request",
    "api-request-blob",
    "api-request-shape",
    "api-request-route",
    "call-started",
    "tools-used",
    "cost-state",
    "atis-latch",
];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Parser {
    /// The file's name without its endings.
    stem: String,
    /// Begins with the first message.
    session: Option<Session>,
    title: Option<(TitleSource, String)>,
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
enum TitleSource {
    Summary,
    Model,
    Person,
}

/// The turn for a prompt that was copied without its record's flags.
pub(crate) fn read_prompt(text: &str) -> Option<Draft> {
    let words = prompts::words([text].into_iter());
    prompts::carried(&Record::default(), &words)
        .or_else(|| prompts::read(&words, Origin::Person, &mut Calls::default()))
}

pub(crate) fn is_kind(kind: &str) -> bool {
    [DIALOGUE, TITLES, BOOKKEEPING].iter().any(|kinds| kinds.contains(&kind))
}

pub(crate) fn is_bookkeeping(line: &[u8]) -> bool {
    json::leading_kind(line).is_some_and(|(kind, _)| BOOKKEEPING.contains(&kind)) && json::is_single(line)
}

impl Parser {
    pub(crate) fn new(stem: &str) -> Self {
        Self { stem: text::name(stem), session: None, title: None }
    }

    pub(crate) fn read(&mut self, record: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
        match &*record.kind {
            "user" | "assistant" if record.message.0.is_none() => return Err(SkipReason::Malformed),
            kind if DIALOGUE.contains(&kind) => self.read_dialogue(record, sink),
            "custom-title" => self.entitle(TitleSource::Person, &record.custom_title),
            "ai-title" => self.entitle(TitleSource::Model, &record.ai_title),
            // Those at the top of a file describe other conversations.
            "summary" if self.session.is_none() => {}
            "summary" => self.entitle(TitleSource::Summary, &record.summary),
            kind if BOOKKEEPING.contains(&kind) => {}
            _ => return Err(SkipReason::UnknownKind),
        }
        Ok(())
    }

    pub(crate) fn describe(&self, sink: &mut Sink) {
        if let Some(session) = &self.session {
            session.thread.describe(sink);
        }
    }

    pub(crate) fn finish(&mut self, sink: &mut Sink) {
        if let Some(session) = &mut self.session {
            session.finish(sink);
        }
    }

    fn read_dialogue(&mut self, record: &Record, sink: &mut Sink) {
        let is_message = record.message.0.is_some() || record.subtype == "local_command";
        let in_subagent = self.session.as_ref().map(|session| session.thread.is_subagent());
        match (in_subagent, record.is_sidechain.0) {
            // Old clients wrote a subagent's records among its parent's.
            (Some(false), true) => return,
            (None, _) | (Some(true), false) if is_message => {
                self.finish(sink);
                self.session = self.conversation(record).map(Session::new);
            }
            _ => {}
        }
        if let Some(session) = &mut self.session {
            session.read(record, sink);
        }
    }

    /// The conversation that `record` begins.
    fn conversation(&self, record: &Record) -> Option<Conversation> {
        let session = text::name(record.session_id.or(&record.uuid));
        let mut conversation = Conversation::new(ConversationId(session.clone()), Format::ClaudeCode);
        conversation.folder = record.cwd.filled().map(text::name);
        conversation.title = self.title.as_ref().map(|(_, title)| title.clone());
        if record.is_sidechain.0 {
            let agent = record.agent_id.filled().or(self.stem.strip_prefix("agent-"))?;
            conversation.id = ConversationId(format!("{session}/agent-{}", text::name(agent)));
            conversation.parent = Some(ConversationId(session));
            conversation.attendance = Attendance::Subagent;
            return Some(conversation);
        }
        // A file can open with records of an earlier session; its name is the id that the client resumes by.
        if session.is_empty() || is_uuid(&self.stem) && is_uuid(&session) {
            conversation.id = ConversationId(self.stem.clone());
        }
        if record.is_scripted() {
            conversation.attendance = Attendance::Headless;
        }
        Some(conversation)
    }

    fn entitle(&mut self, source: TitleSource, title: &str) {
        if title.is_empty() || self.title.as_ref().is_some_and(|(known, _)| *known > source) {
            return;
        }
        let title = text::name(title);
        if let Some(session) = &mut self.session {
            session.thread.conversation.title = Some(title.clone());
        }
        self.title = Some((source, title));
    }
}
