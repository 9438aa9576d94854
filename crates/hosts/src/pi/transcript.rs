//! A session is a header and then entries, each of which names its parent. Branches that were left stay in the file.

use std::path::Path;

use owed_ledger::{Conversation, Format, Origin, TurnId};
use owed_transcripts::json::{self, Flag, Object, Raw, Str};
use owed_transcripts::parser::BoxedParser;
use owed_transcripts::thread::{TurnDraft, remember};
use owed_transcripts::{FileFormat, Growth, SkipReason, text, time};
use serde::{Deserialize, Serialize};

use crate::log::{self, Blocks, Outcome, Rows, Tool, Writer};

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: recognize,
    restore: log::restore::<Entries>,
    ..FileFormat::named(Format::named("pi"))
};
pub(super) const AGENT: &str = "pi";

/// How many entries back a new branch can start.
const ENTRIES_MAX: usize = 2000;
/// Kinds of entry that say nothing of the dialogue.
const BOOKKEEPING: &[&str] =
    &["session", "model_change", "thinking_level_change", "usage", "context_edit", "custom", "label"];

/// The latest entries' ids, each with whether it made a turn that is on the live branch.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Entries(Vec<(String, bool)>);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(borrow, rename = "type")]
    kind: Str<'a>,
    id: Str<'a>,
    parent_id: Raw<'a>,
    timestamp: Raw<'a>,
    cwd: Str<'a>,
    name: Str<'a>,
    summary: Str<'a>,
    content: Blocks<'a>,
    message: Object<Message<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message<'a> {
    #[serde(borrow)]
    role: Str<'a>,
    content: Blocks<'a>,
    stop_reason: Str<'a>,
    error_message: Str<'a>,
    tool_call_id: Str<'a>,
    is_error: Flag,
    command: Str<'a>,
}

fn recognize(line: &str, _: Option<&Path>) -> Option<BoxedParser> {
    let header: Entry = json::first(line)?;
    let folder = header.cwd.filled().filter(|_| header.kind == "session" && header.timestamp.is_present())?;
    let conversation = log::conversation(FORMAT.name, Some(header.id.filled()?), line);
    Some(log::parser(Conversation { folder: Some(text::name(folder)), ..conversation }, AGENT, Entries::default()))
}

impl Rows for Entries {
    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason> {
        json::each(line, |entry: Entry| {
            let id = writer.enter(&entry.id, time::said_at(&entry.timestamp));
            if let Some(first_left) = self.branch_from(&entry.parent_id) {
                writer.rewind(first_left);
            }
            let outcome = read_entry(&entry, writer);
            if !entry.id.is_empty() {
                remember(&mut self.0, (id.0, writer.has_written()), ENTRIES_MAX);
            }
            outcome
        })
    }
}

impl Entries {
    /// The first turn that an entry with this parent leaves behind. The oldest files name no parents.
    fn branch_from(&mut self, parent: &Raw) -> Option<TurnId> {
        let name = text::name(&parent.get::<Str>());
        let kept = if parent.json() == "null" { 0 } else { self.0.iter().rposition(|(id, _)| *id == name)? + 1 };
        let first = self.0[kept..].iter().find(|(_, is_live)| *is_live).map(|(id, _)| TurnId(id.clone()));
        self.0[kept..].iter_mut().for_each(|(_, is_live)| *is_live = false);
        first
    }
}

fn read_entry(entry: &Entry, writer: &mut Writer) -> Result<(), SkipReason> {
    match &*entry.kind {
        "message" => return read_message(entry.message.0.as_ref().ok_or(SkipReason::Malformed)?, writer),
        "compaction" => writer.push(TurnDraft::summary(&entry.summary)),
        "branch_summary" => writer.prompt(&entry.summary, Origin::Injected),
        "custom_message" => writer.prompt(&entry.content.words(), Origin::Injected),
        "session_info" => writer.conversation().title = entry.name.filled().map(text::name),
        kind if BOOKKEEPING.contains(&kind) => {}
        _ => return Err(SkipReason::UnknownKind),
    }
    Ok(())
}

fn read_message(message: &Message, writer: &mut Writer) -> Result<(), SkipReason> {
    let words = message.content.words();
    match &*message.role {
        "user" => writer.prompt(after_skill(&words), Origin::Person),
        "assistant" => read_reply(message, &words, writer),
        "toolResult" => {
            let failed = message.is_error.0;
            let (exit_status, output) =
                if failed { log::number_between(&words, "Command exited with code ", "") } else { (Some(0), &*words) };
            writer.result(&message.tool_call_id, Outcome { failed, exit_status, output, ..Outcome::default() });
        }
        "bashExecution" => writer.shell(&message.command),
        "custom" | "hookMessage" => writer.prompt(&words, Origin::Injected),
        "system" => {}
        _ => return Err(SkipReason::UnknownKind),
    }
    Ok(())
}

fn read_reply(message: &Message, words: &str, writer: &mut Writer) {
    let calls = message.content.calls().map(|call| writer.call(&call.id, &call.name, tool(&call.name), &call.input));
    let events = calls.collect();
    // The calls of a message that was cut short never ran.
    match &*message.stop_reason {
        "aborted" => {
            writer.reply(words, Vec::new());
            writer.interrupt();
        }
        "error" => {
            writer.reply(words, Vec::new());
            writer.fail(&message.error_message, "");
        }
        _ => writer.reply_or_stop(words, events),
    }
}

/// The client puts a skill's whole text before the words that the person gave it.
fn after_skill(words: &str) -> &str {
    words.rsplit_once("\n</skill>").filter(|_| text::opens_with(words, "skill")).map_or(words, |(_, own)| own)
}

fn tool(name: &str) -> Tool {
    match name {
        "bash" | "powershell" => Tool::Runs,
        "edit" | "write" => Tool::Writes,
        "read" | "grep" | "find" | "ls" => Tool::Reads,
        _ => Tool::Other,
    }
}
