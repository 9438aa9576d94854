//! The transcript has one record a line, and spreads a reply over several.

use std::path::Path;

use owed_ledger::{Attendance, Conversation, ConversationId, Format, Origin};
use owed_transcripts::calls::Calls;
use owed_transcripts::json::{self, Raw, Str};
use owed_transcripts::naming::is_uuid;
use owed_transcripts::parser::{self, BoxedParser, Parse};
use owed_transcripts::thread::{Thread, TurnDraft};
use owed_transcripts::{FileFormat, Growth, Sink, SkipReason, text};
use serde::{Deserialize, Serialize};

use super::prompts;
use super::record::Record;
use super::session::Session;

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: recognize,
    is_row,
    restore: parser::restore::<Parser>,
    ..FileFormat::named(Format::named("claude-code"))
};
pub(super) const AGENT: &str = "claude";

/// The client sends this when it resumes. Only a flag on its record says so.
const RESUMPTION: &str = "Continue from where you left off.";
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
    "declined-call",
    "tools-used",
    "cost-state",
    "atis-latch",
    "fork-context-ref",
    "history-suppression",
    "isolation-latch",
    "memory-mode",
    "ended-by-model",
];

#[derive(Clone, Serialize, Deserialize)]
struct Parser {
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

/// The fields that tell the format.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Probe<'a> {
    #[serde(borrow)]
    r#type: Str<'a>,
    session_id: Str<'a>,
    uuid: Str<'a>,
    message: Raw<'a>,
    /// These two mark a host that borrows the envelope.
    system_payload: Raw<'a>,
    parts: Raw<'a>,
}

/// The turn for a prompt that was copied without its record's flags.
pub(super) fn read_copied_prompt(text: &str) -> Option<TurnDraft> {
    if text == RESUMPTION {
        return None;
    }
    let words = prompts::words([text].into_iter());
    prompts::carried(&Record::default(), &words)
        .or_else(|| prompts::read(&words, Origin::Person, &mut Calls::default()))
}

fn recognize(line: &str, path: Option<&Path>) -> Option<BoxedParser> {
    let probe: Probe = json::first(line)?;
    let is_known = match &*probe.r#type {
        _ if probe.system_payload.is_present() || probe.message.object::<Probe>().parts.is_present() => false,
        "summary" | "file-history-snapshot" => true,
        "user" | "assistant" => probe.message.json().starts_with('{') && !probe.session_id.or(&probe.uuid).is_empty(),
        kind => {
            !probe.session_id.is_empty() && [DIALOGUE, TITLES, BOOKKEEPING].iter().any(|kinds| kinds.contains(&kind))
        }
    };
    let file = path.and_then(|path| path.file_name()?.to_str()).unwrap_or_default();
    let stem = file.split('.').next().unwrap_or_default();
    is_known.then(|| parser::boxed(Parser { stem: text::name(stem), session: None, title: None }))
}

fn is_row(line: &str) -> bool {
    let probe: Probe = json::parse(line);
    !probe.session_id.is_empty() && !probe.r#type.is_empty()
}

fn is_bookkeeping(line: &[u8]) -> bool {
    json::leading_kind(line).is_some_and(|(kind, _)| BOOKKEEPING.contains(&kind)) && json::is_single(line)
}

impl Parse for Parser {
    fn read_line(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        if is_bookkeeping(line.as_bytes()) { Ok(()) } else { json::each(line, |record| self.read(&record, sink)) }
    }

    fn describe(&self, sink: &mut Sink) {
        if let Some(session) = &self.session {
            session.thread.describe(sink);
        }
    }

    fn finish(&mut self, sink: &mut Sink) {
        if let Some(session) = &mut self.session {
            session.finish(sink);
        }
    }

    fn save(&self) -> Option<String> {
        serde_json::to_string(self).ok()
    }
}

impl Parser {
    fn read(&mut self, record: &Record, sink: &mut Sink) -> Result<(), SkipReason> {
        match &*record.kind {
            "user" | "assistant" if record.message.0.is_none() => return Err(SkipReason::Malformed),
            kind if DIALOGUE.contains(&kind) => self.read_dialogue(record, sink),
            "custom-title" => self.entitle(TitleSource::Person, &record.custom_title),
            "ai-title" => self.entitle(TitleSource::Model, &record.ai_title),
            // Those at the top of a file describe other conversations.
            "summary" if self.session.is_none() => {}
            "summary" => self.entitle(TitleSource::Summary, &record.summary),
            "relocated" => {
                if let Some((session, folder)) = self.session.as_mut().zip(record.relocated_cwd.filled()) {
                    session.thread.conversation.folder = Some(text::name(folder));
                }
            }
            kind if BOOKKEEPING.contains(&kind) => {}
            _ => return Err(SkipReason::UnknownKind),
        }
        Ok(())
    }

    fn read_dialogue(&mut self, record: &Record, sink: &mut Sink) {
        let is_message = record.message.0.is_some() || record.subtype == "local_command";
        let in_subagent = self.session.as_ref().map(|session| session.thread.is_subagent());
        match (in_subagent, record.is_sidechain.0) {
            // Old clients wrote a subagent's records among its parent's.
            (Some(false), true) => return,
            (None, _) | (Some(true), false) if is_message => {
                self.finish(sink);
                self.session =
                    self.conversation(record).map(|conversation| Session::new(Thread::new(conversation, AGENT)));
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
        let mut conversation = Conversation::new(ConversationId(session.clone()), FORMAT.name);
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
