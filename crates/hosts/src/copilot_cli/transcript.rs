//! A session is a log of events, of which few are dialogue.

use std::path::Path;

use owed_ledger::{Event, Format, Origin};
use owed_transcripts::json::{self, Flag, List, Object, Raw, Str};
use owed_transcripts::parser::BoxedParser;
use owed_transcripts::thread::{TurnDraft, remember, take_first};
use owed_transcripts::{FileFormat, Growth, SkipReason, text, time};
use serde::{Deserialize, Serialize};

use super::tools;
use crate::log::{self, Outcome, Rows, Writer};

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: recognize,
    restore: log::restore::<Session>,
    ..FileFormat::named(Format::named("copilot-cli"))
};
pub(super) const AGENT: &str = "copilot";

const REASONS_MAX: usize = 8;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Session {
    /// Hashes of the reasons with which hooks have sent the agent back. Each is then logged as if it were typed.
    reasons: Vec<u64>,
    has_failed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(borrow, rename = "type")]
    kind: Str<'a>,
    id: Str<'a>,
    timestamp: Raw<'a>,
    agent_id: Str<'a>,
    data: Object<Data<'a>>,
}

/// Every kind of event's data, and the objects inside them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data<'a> {
    #[serde(borrow)]
    session_id: Str<'a>,
    context: Raw<'a>,
    cwd: Str<'a>,
    branch: Str<'a>,
    content: Str<'a>,
    source: Str<'a>,
    delivery: Str<'a>,
    is_autopilot_continuation: Flag,
    phase: Str<'a>,
    tool_requests: List<Object<tools::Request<'a>>>,
    tool_call_id: Str<'a>,
    parent_tool_call_id: Str<'a>,
    is_user_requested: Flag,
    arguments: Raw<'a>,
    command: Str<'a>,
    result: Raw<'a>,
    kind: Str<'a>,
    feedback: Str<'a>,
    output: Raw<'a>,
    reason: Str<'a>,
    message: Str<'a>,
    error_type: Str<'a>,
    summary: Str<'a>,
    summary_content: Str<'a>,
    success: Raw<'a>,
    error: Raw<'a>,
}

fn recognize(line: &str, path: Option<&Path>) -> Option<BoxedParser> {
    let row: Row = json::first(line)?;
    let data = row.data.0.as_ref().filter(|_| matches!(&*row.kind, "session.start" | "user.message"))?;
    let place = path.and_then(|path| if path.ends_with(super::LOG) { path.parent() } else { Some(path) });
    let id = data.session_id.filled().or(place.and_then(log::stem));
    Some(log::parser(log::conversation(FORMAT.name, id, line), AGENT, Session::default()))
}

impl Rows for Session {
    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason> {
        json::each(line, |row: Row| {
            let data = row.data.0.as_ref().ok_or(SkipReason::UnknownKind)?;
            writer.enter(&row.id, time::said_at(&row.timestamp));
            // A subagent's events lie among its parent's.
            if row.agent_id.is_empty() && data.parent_tool_call_id.is_empty() {
                self.read_event(&row.kind, data, writer);
            }
            Ok(())
        })
    }
}

impl Session {
    fn read_event(&mut self, kind: &str, data: &Data, writer: &mut Writer) {
        match kind {
            "session.start" | "session.resume" => read_place(&data.context.object(), writer),
            "session.context_changed" => read_place(data, writer),
            "user.message" => self.read_prompt(data, writer),
            "assistant.message" => {
                let events = data.tool_requests.objects().map(|request| tools::call(request, writer)).collect();
                if data.phase == "commentary" {
                    writer.reply(&data.content, events);
                } else {
                    writer.reply_or_stop(&data.content, events);
                }
            }
            "session.task_complete" => writer.reply_or_stop(&data.summary, Vec::new()),
            "tool.user_requested" => writer.shell(&data.arguments.object::<Data>().command),
            "tool.execution_complete" if !data.is_user_requested.0 => {
                tools::read_result(
                    &data.tool_call_id,
                    data.success.json() == "false",
                    &data.result,
                    &data.error,
                    writer,
                );
            }
            "permission.completed" => {
                let result: Data = data.result.object();
                if result.kind == "denied-interactively-by-user" {
                    writer
                        .result(&data.tool_call_id, Outcome { refusal: Some(&result.feedback), ..Outcome::default() });
                }
            }
            "hook.end" if let Some(reason) = data.output.object::<Data>().reason.filled() => {
                remember(&mut self.reasons, text::hash(0, reason.trim()), REASONS_MAX);
            }
            "system.notification" => writer.prompt(&data.content, Origin::External),
            "session.compaction_complete" if data.success.json() != "false" => {
                writer.push(TurnDraft::summary(&data.summary_content));
            }
            "abort" => writer.interrupt(),
            "session.error" => {
                self.has_failed = true;
                writer.fail(&data.message, if data.error_type == "quota" { "rate_limit" } else { &data.error_type });
            }
            // A script's session ends by itself after a failure, which is still to be seen to.
            "session.shutdown" if !self.has_failed => {
                writer.push(TurnDraft::event(Origin::Injected, Event::Command { name: "exit".to_owned() }));
            }
            _ => {}
        }
    }

    fn read_prompt(&mut self, data: &Data, writer: &mut Writer) {
        self.has_failed = false;
        let hash = text::hash(0, data.content.trim());
        let is_hooks = take_first(&mut self.reasons, |reason| *reason == hash).is_some();
        match &*data.source {
            _ if is_hooks || data.is_autopilot_continuation.0 => writer.prompt(&data.content, Origin::Injected),
            "" | "user" if matches!(&*data.delivery, "queued" | "steering") => writer.queued_prompt(&data.content),
            "" | "user" => writer.prompt(&data.content, Origin::Person),
            source if source.starts_with("agent") => writer.prompt(&data.content, Origin::Peer),
            _ => writer.prompt(&data.content, Origin::Injected),
        }
    }
}

fn read_place(place: &Data, writer: &mut Writer) {
    let folder = &mut writer.conversation().folder;
    *folder = folder.take().or(place.cwd.filled().map(text::name));
    writer.note_branch(&place.branch);
}
