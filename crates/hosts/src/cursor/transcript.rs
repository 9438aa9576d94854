//! A transcript has the messages and the calls, but no ids, no results, and a time only inside each prompt.

use std::path::Path;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use owed_ledger::{Event, Format, Origin, SaidAt, Task, TaskStatus};
use owed_transcripts::json::{self, Flag, List, Object, Raw, Str};
use owed_transcripts::parser::BoxedParser;
use owed_transcripts::{FileFormat, Growth, SkipReason, calls, text};
use serde::{Deserialize, Serialize};

use super::place;
use crate::log::{self, Block, Blocks, Rows, Tool, Writer};

pub(super) const FORMAT: FileFormat = FileFormat {
    growth: Growth::Appended,
    by_record: recognize,
    restore: log::restore::<Chat>,
    ..FileFormat::named(Format::named("cursor"))
};
pub(super) const AGENT: &str = "cursor";

/// Stands for the model's thinking.
const WITHHELD: &str = "[REDACTED]";

#[derive(Clone, Default, Serialize, Deserialize)]
struct Chat {
    /// The last row's dialog. Its answer is never recorded, so it counts only while nothing follows it.
    dialog: Option<Event>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row<'a> {
    #[serde(borrow, rename = "type")]
    kind: Str<'a>,
    role: Str<'a>,
    message: Object<Message<'a>>,
    status: Str<'a>,
    error: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    #[serde(borrow)]
    content: Blocks<'a>,
}

/// The arguments of a dialog or a task list, and each entry in them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry<'a> {
    #[serde(borrow, alias = "questions", alias = "options", alias = "todos")]
    entries: List<Object<Entry<'a>>>,
    #[serde(alias = "prompt", alias = "label", alias = "content")]
    words: Str<'a>,
    id: Raw<'a>,
    status: Str<'a>,
    merge: Flag,
}

fn recognize(line: &str, path: Option<&Path>) -> Option<BoxedParser> {
    let row: Row = json::first(line)?;
    let is_message = row.kind.is_empty() && matches!(&*row.role, "user" | "assistant") && row.message.0.is_some();
    (is_message || row.kind == "turn_ended")
        .then(|| log::parser(place::conversation(path, line), AGENT, Chat::default()))
}

impl Rows for Chat {
    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason> {
        json::each(line, |row: Row| {
            match (&*row.role, &row.message.0) {
                ("user", Some(message)) => self.read_prompt(&message.content.words(), writer),
                ("assistant", Some(message)) => self.read_reply(&message.content, writer),
                // The next prompt overwrites this row, so it has no number of its own.
                _ if row.kind == "turn_ended" => self.read_end(&row, writer),
                _ => return Err(SkipReason::UnknownKind),
            }
            Ok(())
        })
    }

    fn finish(&mut self, writer: &mut Writer) {
        writer.reply("", self.dialog.take().into_iter().collect());
    }
}

impl Chat {
    fn read_prompt(&mut self, whole: &str, writer: &mut Writer) {
        self.dialog = None;
        let (context, query) = whole.split_once("<user_query>").unzip();
        let context = context.unwrap_or(whole);
        writer.enter("", text::inside(context, "timestamp").and_then(time));
        match (text::inside(context, "system_notification"), query) {
            // The query that follows a notification is the client's.
            (Some(notice), _) => writer.prompt(notice, Origin::External),
            (None, Some(query)) => {
                writer.prompt(query.rsplit_once("</user_query>").map_or(query, |(words, _)| words), Origin::Person);
            }
            (None, None) => {
                writer.prompt(whole, if whole.starts_with('<') { Origin::Injected } else { Origin::Person })
            }
        }
    }

    fn read_reply(&mut self, content: &Blocks, writer: &mut Writer) {
        self.dialog = None;
        let (row, mut events) = (writer.enter("", None), Vec::new());
        for (place, block) in content.calls().enumerate() {
            let id = format!("{row}-{place}");
            match &*block.name {
                "AskQuestion" => self.dialog = Some(dialog(&id, &block.input.object(), writer)),
                "TodoWrite" => events.extend(tasks(&block.input.object())),
                _ => events.push(writer.call(&id, &block.name, tool(block), &block.input)),
            }
        }
        let words = content.words();
        writer.reply(&words.lines().filter(|line| line.trim() != WITHHELD).collect::<Vec<_>>().join("\n"), events);
    }

    fn read_end(&mut self, row: &Row, writer: &mut Writer) {
        if row.status == "success" {
            return writer.stop();
        }
        self.dialog = None;
        if row.status == "aborted" || row.error.starts_with("User aborted") {
            writer.interrupt();
        } else {
            writer.fail(&row.error, "");
        }
    }
}

/// A plan's decision and a subagent's end are not recorded, so both are plain calls.
fn tool(block: &Block) -> Tool {
    match &*block.name {
        "Shell" | "Bash" => Tool::Runs,
        "Write" | "StrReplace" | "Edit" | "MultiEdit" | "ApplyPatch" | "EditNotebook" | "Delete" => Tool::Writes,
        "Read" | "ReadFile" | "LS" | "Glob" | "Grep" | "rg" | "SemanticSearch" | "WebFetch" | "WebSearch" => {
            Tool::Reads
        }
        _ => Tool::Other,
    }
}

fn dialog(id: &str, asked: &Entry, writer: &mut Writer) -> Event {
    let question = |one: &Entry| log::question(&one.words, one.entries.objects().map(|option| &*option.words));
    writer.ask(id, asked.entries.objects().map(question).collect())
}

/// A call that merges has only the tasks that changed, often without their words.
fn tasks(list: &Entry) -> Vec<Event> {
    let task = |todo: &Entry| Task {
        key: text::name(todo.id.id().as_deref().unwrap_or(&todo.words)),
        text: text::note(&todo.words),
        status: calls::task_status(&todo.status).unwrap_or(TaskStatus::Pending),
    };
    let tasks = list.entries.objects().map(task);
    if list.merge.0 { tasks.map(Event::Task).collect() } else { vec![Event::TaskList(tasks.collect())] }
}

/// Reads `Sunday, Mar 1, 2026, 3:29 PM (UTC+5:30)`.
fn time(written: &str) -> Option<SaidAt> {
    let (clock, zone) = written.split_once(", ")?.1.strip_suffix(')')?.split_once(" (UTC")?;
    let (hours, minutes) = zone.split_once(':').unwrap_or((zone, "0"));
    let (hours, minutes): (i8, i8) = (if zone.is_empty() { 0 } else { hours.parse().ok()? }, minutes.parse().ok()?);
    let seconds = i32::from(hours) * 3600 + i32::from(minutes) * if zone.starts_with('-') { -60 } else { 60 };
    let local = DateTime::strptime("%b %d, %Y, %I:%M %p", clock).ok()?;
    Some(SaidAt(Offset::from_seconds(seconds).ok()?.to_timestamp(local).ok()?.as_microsecond()))
}
