//! Copilot CLI's tool calls and their results.

use owed_ledger::{Event, Question};
use owed_transcripts::json::{Fields, List, Raw, Str};
use serde::Deserialize;

use crate::log::{self, Outcome, Tool, Writer};

/// Any other result of a dialog says that it was declined, or that nobody was there.
const ANSWER_OPENINGS: &[&str] = &["User responded: ", "User selected: "];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Request<'a> {
    #[serde(borrow)]
    tool_call_id: Str<'a>,
    name: Str<'a>,
    arguments: Raw<'a>,
}

/// A dialog's arguments and each level of its form; a result; an error.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Detail<'a> {
    #[serde(borrow)]
    question: Str<'a>,
    message: Str<'a>,
    #[serde(alias = "enum", alias = "oneOf")]
    choices: List<Raw<'a>>,
    requested_schema: Raw<'a>,
    properties: Fields<'a>,
    title: Str<'a>,
    content: Str<'a>,
}

pub(super) fn call(request: &Request, writer: &mut Writer) -> Event {
    let tool = match &*request.name {
        "ask_user" => return writer.ask(&request.tool_call_id, vec![question(&request.arguments.object())]),
        "bash" | "powershell" => Tool::Runs,
        "create" | "edit" | "str_replace" | "apply_patch" => Tool::Writes,
        "view" | "grep" | "rg" | "glob" | "web_fetch" | "web_search" => Tool::Reads,
        "update_todo" => Tool::ListsTasks,
        "task" => Tool::HandsOff,
        _ => Tool::Other,
    };
    writer.call(&request.tool_call_id, &request.name, tool, &request.arguments)
}

/// A form is one question, whose options are those of its only field.
fn question(asked: &Detail) -> Question {
    let form: Detail = asked.requested_schema.object();
    let field = form.properties.0.values().next().filter(|_| form.properties.0.len() == 1).map(Raw::object::<Detail>);
    let label = |choice: &Raw| choice.object::<Detail>().title.or(&choice.get::<Str>()).to_owned();
    log::question(asked.question.or(&asked.message), field.as_ref().unwrap_or(asked).choices.0.iter().map(label))
}

pub(super) fn read_result(call: &str, failed: bool, result: &Raw, error: &Raw, writer: &mut Writer) {
    let (result, error): (Detail, Detail) = (result.object(), error.object());
    let whole = result.content.or(&error.message);
    let (exit_status, before) = log::number_between(whole, " with exit code ", ">");
    let output = before.rsplit_once('<').filter(|_| exit_status.is_some()).map_or(whole, |(output, _)| output);
    let answer = ANSWER_OPENINGS.iter().find_map(|opening| whole.strip_prefix(opening));
    let answers = vec![answer.filter(|_| !failed).map(str::to_owned)];
    let is_running = exit_status.is_none() && !failed;
    writer.result(call, Outcome { failed, exit_status, is_running, output, answers, ..Outcome::default() });
}
