//! A session is a header and then messages. The client files its own notes and its hooks' runs as the user's messages.

use std::path::{Path, PathBuf};

use owed_ledger::{Attendance, ConversationId, Format, Origin};
use owed_transcripts::json::{self, Int, List, Object, Raw, Str};
use owed_transcripts::parser::BoxedParser;
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{FileFormat, Growth, SkipReason, text, time};
use serde::{Deserialize, Serialize};

use super::tools;
use crate::log::{self, Blocks, Rows, Writer};

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: recognize,
    restore: log::restore::<Session>,
    ..FileFormat::named(Format::named("droid"))
};
pub(super) const AGENT: &str = "droid";

const INTERRUPTIONS: &[&str] = &["Request interrupted by user", "Request cancelled by user"];

#[derive(Clone, Default, Serialize, Deserialize)]
struct Session {
    /// The file that tags a scripted session. It is written after the header, and so read at the first prompt.
    settings: Option<PathBuf>,
    /// A hook has refused to let the agent stop, so the next prompt is that hook's reason.
    is_sent_back: bool,
    /// A prompt has no outcome yet.
    is_under_way: bool,
    /// The client's latest note to the person, which words a failure.
    note: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(borrow, rename = "type")]
    kind: Str<'a>,
    id: Str<'a>,
    timestamp: Raw<'a>,
    title: Str<'a>,
    session_title: Str<'a>,
    cwd: Str<'a>,
    calling_session_id: Str<'a>,
    message: Object<Message<'a>>,
    summary_text: Str<'a>,
    reason: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message<'a> {
    #[serde(borrow)]
    role: Str<'a>,
    content: Blocks<'a>,
    visibility: Str<'a>,
    hook_event_name: Str<'a>,
    hook_results: List<Object<HookRun<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HookRun<'a> {
    #[serde(borrow)]
    stdout: Str<'a>,
    exit_code: Int,
}

/// The small documents beside and inside the rows: the settings and their tags, a hook's reply, a shell command's run.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail<'a> {
    #[serde(borrow)]
    tags: List<Raw<'a>>,
    name: Str<'a>,
    decision: Str<'a>,
    #[serde(rename = "type")]
    kind: Str<'a>,
    command: Str<'a>,
}

fn recognize(line: &str, path: Option<&Path>) -> Option<BoxedParser> {
    let header = json::first::<Row>(line).filter(|header| header.kind == "session_start")?;
    let mut conversation = log::conversation(FORMAT.name, Some(header.id.filled()?), line);
    conversation.folder = header.cwd.filled().map(text::name);
    conversation.title = header.session_title.filled().or(header.title.filled()).map(text::name);
    if let Some(parent) = header.calling_session_id.filled() {
        conversation.parent = Some(ConversationId(text::name(parent)));
        conversation.attendance = Attendance::Subagent;
    }
    let settings = path.filter(|_| conversation.parent.is_none()).map(|path| path.with_extension("settings.json"));
    Some(log::parser(conversation, AGENT, Session { settings, ..Session::default() }))
}

impl Rows for Session {
    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason> {
        json::each(line, |row: Row| {
            if !row.id.is_empty() {
                writer.enter(&row.id, time::said_at(&row.timestamp));
            }
            match &*row.kind {
                "message" => self.read_message(row.message.0.as_ref().ok_or(SkipReason::Malformed)?, writer),
                "agent_turn_outcome" => self.read_outcome(&row.reason, writer),
                "compaction_state" => writer.push(TurnDraft::summary(&row.summary_text)),
                "session_start" | "session_end" | "todo_state" => {}
                _ => return Err(SkipReason::UnknownKind),
            }
            Ok(())
        })
    }
}

impl Session {
    fn read_message(&mut self, message: &Message, writer: &mut Writer) {
        let words = message.content.words();
        if message.hook_event_name == "Stop" {
            let blocks =
                |run: &HookRun| run.exit_code.0 == Some(2) || json::parse::<Detail>(&run.stdout).decision == "block";
            self.is_sent_back |= message.hook_results.objects().any(blocks);
        }
        message.content.results().for_each(|block| tools::read_result(block, writer));
        match (&*message.role, &*message.visibility) {
            _ if words.is_empty() && message.role != "assistant" => {}
            (_, "llm_only") => {}
            ("assistant", "" | "both") => {
                self.is_sent_back = false;
                let events = message.content.calls().map(|call| tools::call(call, writer)).collect();
                writer.reply_or_stop(&words, events);
            }
            _ if INTERRUPTIONS.contains(&words.trim()) => {
                self.is_under_way = false;
                writer.interrupt();
            }
            ("user", "" | "both") => self.read_prompt(&words, writer),
            _ => self.note = text::note(words.lines().next().unwrap_or_default()),
        }
    }

    fn read_prompt(&mut self, words: &str, writer: &mut Writer) {
        if let Some(settings) = self.settings.take().map(|file| log::side_file(&file))
            && json::parse::<Detail>(&settings).tags.0.iter().any(|tag| tag.object::<Detail>().name == "exec")
        {
            writer.conversation().attendance = Attendance::Headless;
        }
        let run: Detail = json::parse(words);
        if run.kind == "bash_result" {
            return writer.shell(&run.command);
        }
        (self.is_under_way, self.note) = (true, String::new());
        writer.prompt(words, if self.is_sent_back { Origin::Injected } else { Origin::Person });
    }

    fn read_outcome(&mut self, reason: &str, writer: &mut Writer) {
        self.is_sent_back = false;
        let message = if self.note.is_empty() { reason.replace('_', " ") } else { std::mem::take(&mut self.note) };
        match reason {
            _ if !std::mem::take(&mut self.is_under_way) => {}
            "cancelled" | "permission_rejected" => writer.interrupt(),
            "model_usage_exhausted" | "model_rate_limited" => writer.fail(&message, "rate_limit"),
            _ if reason == "error" || reason.starts_with("model_") => writer.fail(&message, ""),
            _ => writer.stop(),
        }
    }
}
