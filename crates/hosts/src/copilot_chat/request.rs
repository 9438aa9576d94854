//! One prompt and all of its response, which is a list of parts as the window shows them.

use std::collections::BTreeMap;

use owed_ledger::{Event, Origin, Task, TaskStatus, ToolEffect, TurnId};
use owed_transcripts::json::{Fields, Flag, Int, List, Object, Raw, Str};
use owed_transcripts::{text, time};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use crate::log::{self, Outcome, Writer};

/// Values of a request's `modelState`.
const PENDING: i64 = 0;
const CANCELLED: i64 = 2;
const NEEDS_INPUT: i64 = 4;
/// Values of a call's `isConfirmed`.
const DENIED: i64 = 0;
const SKIPPED: i64 = 5;

/// Each field and each part is its JSON, since an edit may still replace it.
#[derive(Clone, Default)]
pub(super) struct Request {
    fields: BTreeMap<String, String>,
    parts: Vec<String>,
}

/// A part, and every object inside one or beside the parts.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    kind: Str<'a>,
    value: Raw<'a>,
    content: Raw<'a>,
    text: Str<'a>,
    name: Str<'a>,
    path: Str<'a>,
    fs_path: Str<'a>,
    #[serde(alias = "inlineReference")]
    uri: Raw<'a>,
    tool_id: Str<'a>,
    tool_call_id: Str<'a>,
    invocation_message: Raw<'a>,
    uris: Fields<'a>,
    is_confirmed: Raw<'a>,
    #[serde(rename = "type")]
    choice: Int,
    tool_specific_data: Object<Box<ToolData<'a>>>,
    result_details: Raw<'a>,
    is_error: Flag,
    id: Str<'a>,
    #[serde(alias = "label")]
    title: Str<'a>,
    message: Raw<'a>,
    #[serde(alias = "questions")]
    options: List<Object<Part<'a>>>,
    is_used: Flag,
    auto_reply: Flag,
    data: Fields<'a>,
    selected_value: Str<'a>,
    selected_values: List<Str<'a>>,
    freeform_value: Str<'a>,
    error_details: Raw<'a>,
}

/// What a terminal's call or a task list adds, and each object inside that.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolData<'a> {
    #[serde(borrow)]
    kind: Str<'a>,
    command_line: Raw<'a>,
    command: Str<'a>,
    original: Str<'a>,
    user_edited: Str<'a>,
    is_background: Flag,
    terminal_command_state: Raw<'a>,
    exit_code: Int,
    terminal_command_output: Raw<'a>,
    text: Str<'a>,
    todo_list: List<Object<ToolData<'a>>>,
    title: Str<'a>,
    status: Str<'a>,
}

/// The message that is being put together from the parts.
struct Response<'w, 'a> {
    writer: &'w mut Writer<'a>,
    words: String,
    /// The edits since the last call. They lie inside the words' code fences, and so must not cut those apart.
    edits: Vec<(String, Event)>,
    /// An unanswered dialog still waits. In any other response it was given up.
    is_open: bool,
}

impl Request {
    pub(super) fn new(json: &Raw) -> Self {
        let mut request = Self::default();
        json.get::<Fields>().0.iter().for_each(|(field, value)| request.edit(field, value, None));
        request
    }

    /// Sets a field. The response keeps its first `kept` parts, or all, and gains those in `value`.
    pub(super) fn edit(&mut self, field: &str, value: &Raw, kept: Option<usize>) {
        if field == "response" {
            self.parts.truncate(kept.unwrap_or(usize::MAX));
            self.parts.extend(value.get::<List<Raw>>().0.iter().map(|part| part.json().to_owned()));
        } else {
            self.fields.insert(field.to_owned(), value.json().to_owned());
        }
    }

    /// Returns the id of its first turn.
    pub(super) fn write(&self, is_last: bool, writer: &mut Writer) -> TurnId {
        let field = |name: &str| Raw::new(self.fields.get(name).map_or("", String::as_str));
        let id = writer.enter(&field("requestId").get::<Str>(), time::said_at(&field("timestamp")));
        let origin = if field("isSystemInitiated").get::<Flag>().0 { Origin::External } else { Origin::Person };
        let message = field("message");
        writer.prompt(message.object::<Part>().text.or(&message.get::<Str>()), origin);

        let state = field("modelState").object::<Part>().value.get::<Int>().0;
        let is_cancelled = state == Some(CANCELLED) || field("isCanceled").get::<Flag>().0;
        let mut response = Response { writer, words: String::new(), edits: Vec::new(), is_open: is_last };
        for (place, part) in self.parts.iter().enumerate() {
            response.read(&format!("{id}-{place}"), &Raw::new(part).object());
        }
        response.flush(None);
        let result = field("result");
        let result: Part = result.object();
        match result.error_details.object::<Part>().message.get::<Str>().filled() {
            _ if matches!(state, Some(PENDING | NEEDS_INPUT)) => {}
            _ if is_cancelled => writer.interrupt(),
            Some(error) => writer.fail(error, ""),
            None => writer.stop(),
        }
        id
    }
}

impl Response<'_, '_> {
    /// `id` names a call that has no id of its own.
    fn read(&mut self, id: &str, part: &Part) {
        match &*part.kind {
            "" => self.words.push_str(&part.value.get::<Str>()),
            "markdownContent" | "markdownVuln" => self.words.push_str(&markdown(&part.content)),
            "inlineReference" => {
                let target: Part = part.uri.object();
                let location: Part = target.uri.object();
                let file = target.path.or(&location.path).rsplit('/').next().unwrap_or_default();
                self.words.push_str(&format!("`{}`", part.name.or(target.name.or(file))));
            }
            "textEditGroup" | "notebookEditGroup" => {
                let file: Part = part.uri.object();
                let edit = Writer::touch(id, "edit", ToolEffect::Writes, file.fs_path.or(&file.path));
                self.edits.push((id.to_owned(), edit));
            }
            "toolInvocationSerialized" => self.read_call(part.tool_call_id.or(id), part),
            "questionCarousel" if part.is_used.0 || self.is_open => self.read_dialog(id, part),
            "confirmation" if !part.is_used.0 && self.is_open => {
                let dialog = self.writer.ask(id, vec![log::question(&part.title, [""; 0])]);
                self.flush(Some(dialog));
            }
            _ => {}
        }
    }

    fn flush(&mut self, last: Option<Event>) {
        let (edited, events): (Vec<_>, Vec<_>) = self.edits.drain(..).unzip();
        self.writer.reply(&std::mem::take(&mut self.words), events.into_iter().chain(last).collect());
        edited.iter().for_each(|edit| self.writer.result(edit, Outcome::default()));
    }

    fn read_call(&mut self, id: &str, part: &Part) {
        let none = ToolData::default();
        let data = part.tool_specific_data.0.as_deref().unwrap_or(&none);
        let (line, shown): (ToolData, ToolData) = (data.command_line.object(), data.terminal_command_output.object());
        let event = match &*data.kind {
            "todoList" => return self.flush(Some(Event::TaskList(data.todo_list.objects().map(task).collect()))),
            "terminal" => {
                let command = line.user_edited.or(line.original.or(&data.command));
                self.writer.run(id, &part.tool_id, command, data.is_background.0)
            }
            _ => Writer::touch(id, &part.tool_id, effect(&part.tool_id), &first_file(part)),
        };
        self.flush(Some(event));
        let exit_status =
            data.terminal_command_state.object::<ToolData>().exit_code.0.and_then(|it| it.try_into().ok());
        let choice = part.is_confirmed.object::<Part>().choice.0;
        let is_refused = part.is_confirmed.json() == "false" || matches!(choice, Some(DENIED | SKIPPED));
        // Without its status, a command may have failed or may still run.
        if is_refused || data.kind != "terminal" || exit_status.is_some() {
            let (failed, refusal) = (part.result_details.object::<Part>().is_error.0, is_refused.then_some(""));
            self.writer.result(id, Outcome { failed, exit_status, output: &shown.text, refusal, ..Outcome::default() });
        }
    }

    fn read_dialog(&mut self, id: &str, part: &Part) {
        let question = |asked: &Part| {
            let words = Some(markdown(&asked.message)).filter(|words| !words.is_empty());
            log::question(words.as_deref().unwrap_or(&asked.title), asked.options.objects().map(|it| &*it.title))
        };
        let dialog = self.writer.ask(id, part.options.objects().map(question).collect());
        self.flush(Some(dialog));
        if part.is_used.0 {
            let given = |asked: &Part| part.data.0.get(&*asked.id).filter(|_| !part.auto_reply.0).map(answer);
            self.writer
                .result(id, Outcome { answers: part.options.objects().map(given).collect(), ..Outcome::default() });
        }
    }
}

/// A string, or an object that holds one.
fn markdown(value: &Raw) -> String {
    value.object::<Part>().value.get::<Str>().or(&value.get::<Str>()).to_owned()
}

fn answer(given: &Raw) -> String {
    let (plain, chosen): (Str, Part) = (given.get(), given.object());
    let all =
        [&plain, &chosen.selected_value].into_iter().chain(&chosen.selected_values.0).chain([&chosen.freeform_value]);
    all.filter_map(Str::filled).collect::<Vec<_>>().join(", ")
}

/// A call that edits is followed by a part for each edit, so it is not counted itself.
fn effect(tool: &str) -> ToolEffect {
    match tool.trim_start_matches("copilot_") {
        "readFile" | "listDirectory" | "findFiles" | "findTextInFiles" | "searchCodebase" | "fetchWebPage" => {
            ToolEffect::Reads
        }
        _ => ToolEffect::Other,
    }
}

/// A call's arguments are not kept, but its caption links to the file.
fn first_file(call: &Part) -> String {
    let caption: Part = call.invocation_message.object();
    let address = caption.uris.0.keys().find_map(|address| address.strip_prefix("file://")?.split('#').next());
    percent_decode_str(address.unwrap_or_default()).decode_utf8_lossy().into_owned()
}

fn task(todo: &ToolData) -> Task {
    let status = match &*todo.status {
        "completed" => TaskStatus::Done,
        "in-progress" => TaskStatus::Started,
        _ => TaskStatus::Pending,
    };
    Task { key: text::note(&todo.title), text: text::note(&todo.title), status }
}
