//! A task is an array of what its window showed: things that the extension said, and things that it asked.

use std::path::Path;

use owed_ledger::{Event, Format, Origin, ToolEffect};
use owed_transcripts::json::{self, Flag, List, Raw, Str};
use owed_transcripts::parser::BoxedParser;
use owed_transcripts::{FileFormat, SkipReason, text, time};
use serde::{Deserialize, Serialize};

use crate::log::{self, Outcome, Rows, Writer};

pub(super) const FORMAT: FileFormat = FileFormat {
    by_record: recognize,
    is_live_document: |lead| lead.starts_with("[{\"ts\":"),
    ..FileFormat::named(Format::named("cline-extension"))
};
pub(super) const AGENT: &str = "cline";

const FOLDER_OPENING: &str = "# Current Working Directory (";

#[derive(Clone, Default, Serialize)]
struct Task {
    has_begun: bool,
    /// The dialog that the next feedback answers.
    dialog: Option<String>,
    /// The latest command, and its output so far. That comes in pieces, and without a status.
    command: Option<(String, String)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row<'a> {
    #[serde(borrow)]
    ts: Raw<'a>,
    #[serde(rename = "type")]
    side: Str<'a>,
    say: Str<'a>,
    ask: Str<'a>,
    text: Str<'a>,
    partial: Flag,
}

/// The JSON that some rows have for a text.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail<'a> {
    #[serde(borrow)]
    question: Str<'a>,
    options: List<Str<'a>>,
    selected: Str<'a>,
    response: Str<'a>,
    tool: Str<'a>,
    path: Str<'a>,
    request: Str<'a>,
}

fn recognize(line: &str, path: Option<&Path>) -> Option<BoxedParser> {
    let row: Row = json::first(line)?;
    let began = row.ts.id().filter(|_| matches!(&*row.side, "say" | "ask") && !row.say.or(&row.ask).is_empty())?;
    let task = path.filter(|path| path.ends_with(super::LOG)).and_then(Path::parent).and_then(log::stem);
    let conversation = log::conversation(FORMAT.name, Some(&format!("cline-{}", task.unwrap_or(&began))), line);
    Some(log::parser(conversation, AGENT, Task::default()))
}

impl Rows for Task {
    const HOLDS_UNREDACTED_TEXT: bool = true;

    fn read(&mut self, line: &str, writer: &mut Writer) -> Result<(), SkipReason> {
        json::each(line, |row: Row| {
            match (row.say.or(&row.ask), &mut self.command) {
                _ if row.partial.0 => {}
                ("command_output", Some((_, output))) => text::append_line(output, &row.text),
                _ => self.read_row(&row, writer),
            }
            Ok(())
        })
    }
}

impl Task {
    fn read_row(&mut self, row: &Row, writer: &mut Writer) {
        if let Some((call, output)) = self.command.take().filter(|(_, output)| !output.is_empty()) {
            writer.result(&call, Outcome { output: &output, ..Outcome::default() });
        }
        let (id, detail) = (writer.enter("", time::said_at(&row.ts)).0, json::parse::<Detail>(&row.text));
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        match row.say.or(&row.ask) {
            "task" | "text" if is_first => writer.prompt(&row.text, Origin::Person),
            "user_feedback" => match self.dialog.take() {
                Some(call) => writer.result(&call, answered(&row.text)),
                None => writer.prompt(&row.text, Origin::Person),
            },
            "text" => writer.reply(&without_markers(&row.text), Vec::new()),
            "completion_result" | "plan_mode_respond" => {
                writer.reply_or_stop(&without_markers(detail.response.or(&row.text)), Vec::new());
            }
            "followup" => {
                let options = detail.options.0.iter().map(|option| &**option);
                let dialog = writer.ask(&id, vec![log::question(detail.question.or(&row.text), options)]);
                writer.reply("", vec![dialog]);
                // An option that was clicked is noted in the question itself.
                match detail.selected.filled() {
                    Some(option) => writer.result(&id, answered(option)),
                    None => self.dialog = Some(id),
                }
            }
            "command" => {
                let call = writer.run(&id, "execute_command", &without_markers(&row.text), false);
                writer.reply("", vec![call]);
                self.command = Some((id, String::new()));
            }
            "tool" => writer.reply("", vec![tool_call(&id, &detail)]),
            "task_progress" => writer.reply("", vec![log::checklist(&row.text)]),
            "api_req_failed" => writer.fail(&row.text, ""),
            "api_req_started" => {
                self.dialog = None;
                let noted = detail.request.split_once(FOLDER_OPENING).and_then(|(_, rest)| rest.split_once(") Files"));
                let folder = &mut writer.conversation().folder;
                *folder = folder.take().or(noted.map(|(folder, _)| text::name(folder)));
            }
            _ => {}
        }
    }
}

fn answered(words: &str) -> Outcome<'static> {
    Outcome { answers: vec![Some(words.to_owned())], ..Outcome::default() }
}

/// The extension passes flags to its window at the end of a text.
fn without_markers(words: &str) -> String {
    words.trim_end_matches("HAS_CHANGES").trim_end_matches("REQ_APP").to_owned()
}

fn tool_call(id: &str, detail: &Detail) -> Event {
    let effect = match &*detail.tool {
        "editedExistingFile" | "newFileCreated" | "fileDeleted" => ToolEffect::Writes,
        tool if ["read", "list", "search", "web"].iter().any(|verb| tool.starts_with(verb)) => ToolEffect::Reads,
        _ => ToolEffect::Other,
    };
    Writer::touch(id, &detail.tool, effect, &detail.path)
}
