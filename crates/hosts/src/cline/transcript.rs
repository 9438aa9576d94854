//! A session is one document of messages, which is rewritten whole. A manifest beside it says how it was started.

use std::path::Path;

use owed_ledger::{Attendance, Conversation, ConversationId, Event, Format, Origin};
use owed_transcripts::json::{self, Int, List, Object, Raw, Str};
use owed_transcripts::parser::BoxedParser;
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{FileFormat, SkipReason, text, time};
use serde::{Deserialize, Serialize};

use crate::log::{self, Block, Blocks, Outcome, Rows, Tool, Writer};
use crate::prompt::without_element;

pub(super) const FORMAT: FileFormat = FileFormat {
    by_record: recognize,
    is_live_document: |lead| lead.starts_with('{') && is_head(lead.split("\"messages\"").next().unwrap_or_default()),
    restore: log::restore::<Messages>,
    ..FileFormat::named(Format::named("cline"))
};
pub(super) const AGENT: &str = "cline";

const REFUSAL: &str = "This tool call was rejected by the user";

#[derive(Clone, Serialize, Deserialize)]
struct Messages;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document<'a> {
    version: Int,
    #[serde(borrow)]
    agent: Str<'a>,
    session_id: Str<'a>,
    messages: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest<'a> {
    #[serde(borrow)]
    cwd: Str<'a>,
    source: Str<'a>,
    interactive: Raw<'a>,
    metadata: Object<Metadata<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    #[serde(borrow)]
    id: Str<'a>,
    role: Str<'a>,
    ts: Raw<'a>,
    content: Blocks<'a>,
    metadata: Object<Metadata<'a>>,
}

/// Of a session or of a message.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata<'a> {
    #[serde(borrow)]
    title: Str<'a>,
    kind: Str<'a>,
    display_role: Str<'a>,
    user_run_span: Int,
}

/// A call's arguments, one of its commands, or the result of one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail<'a> {
    #[serde(borrow)]
    question: Str<'a>,
    options: List<Str<'a>>,
    summary: Str<'a>,
    commands: Raw<'a>,
    command: Str<'a>,
    args: List<Str<'a>>,
    result: Str<'a>,
    error: Str<'a>,
    success: Raw<'a>,
}

fn is_head(keys: &str) -> bool {
    ["\"version\"", "\"updated_at\"", "\"agent\"", "\"sessionId\""].iter().all(|key| keys.contains(key))
}

fn recognize(line: &str, path: Option<&Path>) -> Option<BoxedParser> {
    let document: Document = json::first(line)?;
    let is_ours = document.version.0.is_some() && matches!(&*document.agent, "lead" | "subagent" | "teammate");
    let id = document.session_id.filled().filter(|_| is_ours && document.messages.is_present())?;
    let mut conversation = log::conversation(FORMAT.name, Some(id), line);
    let session = path.and_then(Path::parent).and_then(|folder| Some((folder, folder.file_name()?.to_str()?)));
    if let Some((folder, name)) = session {
        describe(&mut conversation, &json::parse(&log::side_file(&folder.join(format!("{name}.json")))));
    }
    if document.agent != "lead" {
        let (parent, own) = (session.map_or(id, |(_, name)| name), path.and_then(log::stem).unwrap_or(&document.agent));
        conversation.id = ConversationId(text::name(&format!("{parent}/{own}")));
        (conversation.parent, conversation.attendance) =
            (Some(ConversationId(text::name(parent))), Attendance::Subagent);
    }
    Some(log::parser(conversation, AGENT, Messages))
}

fn describe(conversation: &mut Conversation, manifest: &Manifest) {
    conversation.folder = manifest.cwd.filled().map(text::name);
    conversation.title = manifest.metadata.0.as_ref().and_then(|metadata| metadata.title.filled()).map(text::name);
    if manifest.source == "cli" && manifest.interactive.json() == "false" {
        conversation.attendance = Attendance::Headless;
    }
}

impl Rows for Messages {
    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason> {
        json::each(line, |document: Document| {
            json::each_element(&document.messages, |message| read_message(&message.object(), writer))
        })
    }
}

fn read_message(message: &Message, writer: &mut Writer) -> Result<(), SkipReason> {
    writer.enter(&message.id, time::said_at(&message.ts));
    let (words, none) = (message.content.words(), Metadata::default());
    let metadata = message.metadata.0.as_ref().unwrap_or(&none);
    message.content.results().for_each(|block| read_result(block, writer));
    match &*message.role {
        _ if metadata.display_role == "error" => writer.fail(&words, ""),
        _ if metadata.kind.starts_with("compaction") => writer.push(TurnDraft::summary(&words)),
        "assistant" => read_reply(&message.content, words, writer),
        "user" if metadata.display_role.is_empty() && metadata.user_run_span.0 != Some(0) => {
            writer.prompt(&typed(&words), Origin::Person);
        }
        "user" => writer.prompt(&words, Origin::Injected),
        _ => return Err(SkipReason::UnknownRole),
    }
    Ok(())
}

/// The client wraps the person's words in an element that names the mode.
fn typed(whole: &str) -> String {
    let inner =
        whole.split_once("<user_input").and_then(|(_, rest)| rest.split_once('>')?.1.rsplit_once("</user_input>"));
    without_element(inner.map_or(whole, |(words, _)| words), "mode_notice")
}

fn read_reply(content: &Blocks, mut words: String, writer: &mut Writer) {
    let mut events = Vec::new();
    for block in content.calls() {
        let arguments: Detail = block.input.object();
        match &*block.name {
            "submit_and_exit" => words.push_str(&arguments.summary),
            "ask_question" => {
                let options = arguments.options.0.iter().map(|option| &**option);
                events.push(writer.ask(&block.id, vec![log::question(&arguments.question, options)]));
            }
            "run_commands" => events.extend(commands(block, &arguments, writer)),
            name => events.push(writer.call(&block.id, name, tool(name), &block.input)),
        }
    }
    writer.reply_or_stop(&words, events);
}

fn tool(name: &str) -> Tool {
    match name {
        "editor" | "apply_patch" => Tool::Writes,
        "read_files" | "search_codebase" | "fetch_web_content" => Tool::Reads,
        "spawn_agent" => Tool::HandsOff,
        _ => Tool::Other,
    }
}

/// One call runs several commands, each with a result of its own.
fn commands(block: &Block, arguments: &Detail, writer: &mut Writer) -> Vec<Event> {
    let line = |command: &Raw| {
        let (plain, split): (Str, Detail) = (command.get(), command.object());
        let words = [&plain, &split.command].into_iter().chain(&split.args.0);
        words.filter_map(Str::filled).collect::<Vec<_>>().join(" ")
    };
    let mut lines: Vec<_> = arguments.commands.get::<List<Raw>>().0.iter().map(line).collect();
    if lines.is_empty() {
        lines.push(line(if arguments.commands.is_present() { &arguments.commands } else { &block.input }));
    }
    lines.iter().enumerate().map(|(place, line)| writer.run(&nth(&block.id, place), &block.name, line, false)).collect()
}

fn nth(call: &str, place: usize) -> String {
    if place == 0 { call.to_owned() } else { format!("{call}.{place}") }
}

fn read_result(block: &Block, writer: &mut Writer) {
    let runs: List<Object<Detail>> = block.content.get();
    if block.name == "run_commands" && !runs.0.is_empty() {
        for (place, run) in runs.objects().enumerate() {
            let failed = run.success.json() == "false";
            let exit_status = if failed { log::number_between(&run.error, "exited with code ", "").0 } else { Some(0) };
            let outcome = Outcome { failed, exit_status, output: run.result.or(&run.error), ..Outcome::default() };
            writer.result(&nth(&block.tool_use_id, place), outcome);
        }
        return;
    }
    let whole = json::text_of(&block.content);
    let detail: Detail = json::parse(&whole);
    let failed = block.is_error.0 || detail.success.json() == "false";
    let outcome = Outcome {
        failed,
        output: detail.error.or(&whole),
        answers: vec![(!failed).then(|| whole.to_string())],
        refusal: (block.is_error.0 && detail.error.starts_with(REFUSAL)).then_some(""),
        ..Outcome::default()
    };
    writer.result(&block.tool_use_id, outcome);
}
