//! Qwen Code's tool calls, and the responses to them.

use owed_ledger::Event;
use owed_transcripts::calls;
use owed_transcripts::json::{List, Object, Raw, Str};
use serde::Deserialize;

use crate::log::{Outcome, Tool, Writer};

const REFUSAL: &str = "[Operation Cancelled] Reason: User did not allow tool call";

/// A call or a response, and what each holds.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Function<'a> {
    #[serde(borrow)]
    id: Str<'a>,
    name: Str<'a>,
    #[serde(alias = "arguments")]
    args: Raw<'a>,
    questions: Raw<'a>,
    response: Raw<'a>,
    output: Str<'a>,
    error: Str<'a>,
}

/// What the screen showed of a result, and each level of that.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Shown<'a> {
    #[serde(borrow)]
    result_display: Raw<'a>,
    answers: Raw<'a>,
    question: Str<'a>,
    answer: Str<'a>,
}

pub(super) fn call(call: &Raw, writer: &mut Writer) -> Event {
    let outer: Function = call.object();
    let inner: Function = outer.args.object();
    // A tool that the model had to search for is called through this one.
    let Function { name, args, .. } = if outer.name == "tool_call" { &inner } else { &outer };
    let tool = match &**name {
        "ask_user_question" => return writer.ask(&outer.id, calls::questions(&args.object::<Function>().questions)),
        "run_shell_command" => Tool::Runs,
        "edit" | "replace" | "write_file" | "notebook_edit" => Tool::Writes,
        "read_file" | "read_many_files" | "list_directory" | "glob" | "grep_search" | "web_fetch" => Tool::Reads,
        "exit_plan_mode" => Tool::Plans,
        "todo_write" => Tool::ListsTasks,
        "agent" | "task" => Tool::HandsOff,
        _ => Tool::Other,
    };
    writer.call(&outer.id, name, tool, args)
}

pub(super) fn read_result(response: &Raw, shown: &Raw, writer: &mut Writer) {
    let function: Function = response.object();
    let body: Function = function.response.object();
    let whole = body.error.or(&body.output);
    let (shown, (exit_status, output)) = (shown.object::<Shown>(), command_output(whole));
    let display: Shown = shown.result_display.object();
    let given: List<Object<Shown>> = display.answers.get();
    let outcome = Outcome {
        failed: !body.error.is_empty(),
        exit_status,
        is_running: exit_status.is_none() && body.error.is_empty(),
        output,
        answers: writer.answers_to(&function.id, given.objects().map(|given| (&*given.question, &*given.answer))),
        is_approved: [("User approved", true), ("Plan execution was not approved", false)]
            .into_iter()
            .find_map(|(opening, approved)| whole.starts_with(opening).then_some(approved)),
        refusal: (whole == REFUSAL).then_some(""),
    };
    writer.result(&function.id, outcome);
}

/// A command's result is a form, in which the output is one field.
fn command_output(whole: &str) -> (Option<i32>, &str) {
    let Some((before, after)) = whole.rsplit_once("\nExit Code: ") else { return (None, whole) };
    let output = before.split_once("\nOutput: ").map_or(before, |(_, output)| output);
    (after.lines().next().and_then(|status| status.parse().ok()), output.trim_end_matches("\nError: (none)"))
}
