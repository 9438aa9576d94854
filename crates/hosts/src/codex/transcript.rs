//! A rollout is a log of what the model saw and a log of what the screen showed, interleaved.
//!
//! Prompts come from the screen's log, which leaves out what Codex injected. Calls come from the model's. Replies are
//! in both, and whichever copy comes first is taken.

use std::path::{Path, PathBuf};

use owed_ledger::{Attendance, Conversation, ConversationId, Format};
use owed_transcripts::json::{self, Raw, Str};
use owed_transcripts::parser::{self, BoxedParser, Parse};
use owed_transcripts::thread::Thread;
use owed_transcripts::{Edition, Error, FileFormat, Growth, Lineage, Sink, SkipReason, text, time};
use serde::{Deserialize, Serialize};

use super::lineage::{self, Base};
use super::record::{Envelope, Payload};
use super::session::Session;
use super::{failures, titles};

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: recognize,
    restore: parser::restore::<Parser>,
    ..FileFormat::named(Format::named("codex"))
};
pub(super) const AGENT: &str = "codex";

const DIALOGUE: &[&str] =
    &["session_meta", "turn_context", "response_item", "event_msg", "compacted", "inter_agent_communication"];
/// Kinds of record that say nothing of the dialogue.
const BOOKKEEPING: &[&str] = &[
    "world_state",
    "token_usage_record",
    "inter_agent_communication_metadata",
    "security_risk_score",
    "realtime_item",
    "dynamic_tools_updated",
];
/// Payloads that are frequent or bulky, and not worth parsing.
const UNREAD: &[&str] = &["reasoning", "agent_reasoning", "exec_command_end", "patch_apply_end", "mcp_tool_call_end"];
/// What the oldest clients wrote with no envelope.
const BARE: &[&str] = &[
    "message",
    "reasoning",
    "function_call",
    "function_call_output",
    "local_shell_call",
    "custom_tool_call",
    "custom_tool_call_output",
    "web_search_call",
];

#[derive(Clone, Default, Serialize, Deserialize)]
struct Parser {
    session: Option<Session>,
    /// Of a paginated thread only the latest rollout counts, with its lineage.
    edition: Option<Edition>,
    titles: Option<PathBuf>,
}

/// The fields that tell the format.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Probe<'a> {
    #[serde(borrow)]
    r#type: Str<'a>,
    id: Str<'a>,
    timestamp: Str<'a>,
    payload: Raw<'a>,
    instructions: Raw<'a>,
    record_type: Str<'a>,
}

fn recognize(line: &str, path: Option<&Path>) -> Option<BoxedParser> {
    let probe: Probe = json::first(line)?;
    let is_bare_header = !probe.id.is_empty() && !probe.timestamp.is_empty() && probe.instructions.is_present();
    let is_known =
        probe.payload.is_present() && is_kind(&probe.r#type) || is_bare_header || probe.record_type == "state";
    is_known.then(|| parser::boxed(Parser { titles: path.and_then(titles::index_of), ..Parser::default() }))
}

fn is_kind(kind: &str) -> bool {
    DIALOGUE.contains(&kind) || BOOKKEEPING.contains(&kind)
}

fn is_bookkeeping(line: &str) -> bool {
    let is_unread = |(kind, nested)| match kind {
        "event_msg" | "response_item" => json::leading_kind(nested).is_some_and(|(kind, _)| {
            UNREAD.contains(&kind) || kind == "token_count" && !failures::may_show_limit(line)
        }),
        kind => BOOKKEEPING.contains(&kind),
    };
    json::leading_kind(line.as_bytes()).is_some_and(is_unread) && json::is_single(line.as_bytes())
}

impl Parse for Parser {
    fn read_line(&mut self, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        if is_bookkeeping(line) {
            return Ok(());
        }
        let line = json::trim(line);
        json::each(line, |envelope: Envelope| match &envelope.payload.0 {
            Some(payload) => self.read(&envelope, payload, line, sink),
            None => self.read_bare(&envelope, line, sink),
        })
    }

    fn describe(&self, sink: &mut Sink) {
        if let Some(session) = &self.session {
            session.thread.describe(sink);
            if let Some(edition) = self.edition.filter(|_| session.thread.has_turns() && !session.thread.is_subagent())
            {
                sink.note_edition(&session.thread.conversation, edition);
            }
        }
    }

    fn finish(&mut self, sink: &mut Sink) {
        if let Some(session) = &mut self.session {
            session.thread.close(sink);
            let conversation = &mut session.thread.conversation;
            let indexed = self.titles.as_ref().and_then(|index| titles::title(index, conversation.id.as_str()));
            conversation.title = indexed.or(conversation.title.take());
        }
    }

    fn save(&self) -> Option<String> {
        serde_json::to_string(self).ok()
    }

    fn lineage(&mut self, path: &Path, header: &str) -> Result<Lineage, Error> {
        let Some(base) = Base::named_in(header) else { return Ok(Lineage::default()) };
        // This header must name the conversation before an earlier rollout's can.
        self.read_line(header, &mut Sink::default()).ok();
        lineage::trace(path, base)
    }
}

impl Parser {
    fn read(&mut self, envelope: &Envelope, payload: &Payload, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        if !is_kind(&envelope.kind) {
            return Err(SkipReason::UnknownKind);
        }
        let meta = (envelope.kind == "session_meta").then_some(payload);
        self.session(meta, &envelope.timestamp, line).read(
            &envelope.kind,
            payload,
            time::said_at(&envelope.timestamp),
            sink,
        );
        Ok(())
    }

    fn read_bare(&mut self, envelope: &Envelope, line: &str, sink: &mut Sink) -> Result<(), SkipReason> {
        let payload: Payload = json::parse(line);
        match &*envelope.kind {
            "" if !envelope.record_type.is_empty() => {}
            "" if !payload.id.is_empty() => _ = self.session(Some(&payload), &envelope.timestamp, line),
            kind if BARE.contains(&kind) => self.session(None, &envelope.timestamp, line).read_bare(&payload, sink),
            kind if BOOKKEEPING.contains(&kind) => {}
            kind if is_kind(kind) => return Err(SkipReason::Malformed),
            _ => return Err(SkipReason::UnknownKind),
        }
        Ok(())
    }

    /// The session, which the first record begins. If that is no header, its hash has to name the conversation.
    fn session(&mut self, meta: Option<&Payload>, timestamp: &Raw, line: &str) -> &mut Session {
        self.session.get_or_insert_with(|| {
            let id = meta
                .and_then(|meta| meta.id.filled())
                .map_or_else(|| format!("{:016x}", text::hash(0, line)), text::name);
            let mut conversation = Conversation::new(ConversationId(id), FORMAT.name);
            if let Some(meta) = meta {
                conversation.folder = meta.cwd.filled().map(text::name);
                let edition = Edition { at: time::said_at(timestamp), has_base: meta.history_base.0.is_some() };
                self.edition = (edition.has_base || meta.history_mode == "paginated").then_some(edition);
                if meta.is_between_machines() {
                    conversation.attendance = Attendance::Subagent;
                    conversation.parent = meta.parent().map(ConversationId);
                } else if meta.is_scripted() {
                    conversation.attendance = Attendance::Headless;
                }
            }
            let mut thread = Thread::new(conversation, AGENT);
            if let Some(meta) = meta {
                thread.note_branch(&meta.git.object::<Payload>().branch);
            }
            Session::new(thread, time::said_at(timestamp))
        })
    }
}
