//! Gemini CLI's tool calls, each of which holds its own result.

use std::collections::BTreeMap;

use owed_ledger::{Event, Origin, ToolCall, ToolEffect};
use owed_transcripts::json::{self, Flag, List, Object, Raw, Str};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{calls, text};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Call<'a> {
    #[serde(borrow)]
    id: Str<'a>,
    name: Str<'a>,
    args: Object<Arguments<'a>>,
    result: Raw<'a>,
    status: Str<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    command: Str<'a>,
    is_background: Flag,
    old_string: Raw<'a>,
    new_string: Raw<'a>,
    file_path: Str<'a>,
    absolute_path: Str<'a>,
    dir_path: Str<'a>,
    path: Str<'a>,
    questions: Raw<'a>,
    todos: Raw<'a>,
    plan_path: Str<'a>,
    plan_filename: Str<'a>,
    agent_name: Str<'a>,
    prompt: Str<'a>,
}

/// Each level of a result: a part, its `functionResponse`, and that one's `response`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response<'a> {
    #[serde(borrow)]
    function_response: Raw<'a>,
    response: Raw<'a>,
    output: Str<'a>,
    error: Str<'a>,
    answers: Raw<'a>,
}

/// The call's event, and the turn for its result once it has ended.
pub(super) fn read(call: &Call) -> (Option<Event>, Option<TurnDraft>) {
    let none = Arguments::default();
    let arguments = call.args.0.as_ref().unwrap_or(&none);
    let event = event(call, arguments);
    let has_ended = matches!(&*call.status, "success" | "error" | "cancelled");
    let result = has_ended.then(|| result(call, arguments, event.as_ref()));
    (event, result)
}

fn event(call: &Call, arguments: &Arguments) -> Option<Event> {
    let id = text::name(&call.id);
    let effect = match &*call.name {
        "ask_user" => return Some(Event::Dialog { call: id, questions: calls::questions(&arguments.questions) }),
        "write_todos" => return calls::task_list(&arguments.todos),
        // The plan itself is in a file, which the transcript only names.
        "exit_plan_mode" => {
            return Some(Event::Plan { call: id, text: text::name(arguments.plan_path.or(&arguments.plan_filename)) });
        }
        "invoke_agent" | "delegate_to_agent" => {
            let agent = text::name(arguments.agent_name.or("subagent"));
            return Some(Event::HandedOff { call: id, agent, brief: text::note(&arguments.prompt) });
        }
        "run_shell_command" => ToolEffect::Runs,
        "write_file" | "replace" => ToolEffect::Writes,
        "read_file"
        | "read_many_files"
        | "list_directory"
        | "glob"
        | "grep_search"
        | "search_file_content"
        | "web_fetch"
        | "google_web_search" => ToolEffect::Reads,
        _ => ToolEffect::Other,
    };
    let paths = [&arguments.file_path, &arguments.absolute_path, &arguments.dir_path, &arguments.path];
    Some(Event::Call(ToolCall {
        call: id,
        name: text::name(&call.name),
        effect,
        paths: paths.into_iter().filter_map(Str::filled).map(text::name).collect(),
        command: (effect == ToolEffect::Runs).then(|| text::note(&arguments.command)),
        background: arguments.is_background.0,
        test_change: calls::test_change(&arguments.file_path, &arguments.old_string, &arguments.new_string),
    }))
}

fn result(call: &Call, arguments: &Arguments, event: Option<&Event>) -> TurnDraft {
    let (id, failed) = (text::name(&call.id), call.status != "success");
    let parts: List<Object<Response>> = call.result.get();
    let part = parts.objects().map(|part| &part.function_response).find(|part| part.is_present());
    let part: Response = part.map(Raw::object).unwrap_or_default();
    let response: Response = part.response.object();
    let output = response.error.or(&response.output);
    let plain = |id| calls::result(id, failed, None, if failed { output } else { "" });
    match event {
        Some(Event::Dialog { questions, .. }) => {
            let reply: Response = json::parse(output);
            let given: BTreeMap<String, Str> = reply.answers.object();
            calls::dialog_closed(id, (0..questions.len()).map(|place| given.get(&place.to_string())?.filled()))
        }
        Some(Event::Plan { .. }) if output.starts_with("Plan approved") => {
            TurnDraft::event(Origin::Person, Event::PlanDecided { call: id, approved: true })
        }
        Some(Event::Plan { .. }) if output.starts_with("Plan rejected") => {
            let feedback = output.split_once("User feedback:").map_or("", |(_, feedback)| feedback);
            let feedback = feedback.rsplit_once("The plan is stored at:").map_or(feedback, |(feedback, _)| feedback);
            TurnDraft::new(Origin::Person, text::speech(feedback))
                .with(Event::PlanDecided { call: id, approved: false })
        }
        Some(Event::HandedOff { .. }) => plain(id.clone()).with(Event::HandedBack { call: id, failed }),
        _ if call.status == "cancelled" && output.contains("User denied") => {
            TurnDraft::event(Origin::Person, Event::Refused { call: id })
        }
        Some(Event::Call(ToolCall { effect: ToolEffect::Runs, .. })) if !failed => {
            command_result(id, arguments, output)
        }
        _ => plain(id),
    }
}

fn command_result(call: String, arguments: &Arguments, output: &str) -> TurnDraft {
    let output = output.split_once("Output: ").map_or(output, |(_, output)| output);
    let output = output.rsplit_once("\nProcess Group PGID:").map_or(output, |(output, _)| output);
    // Newer clients mention the exit status only when it is not 0.
    let stated = output.rsplit_once("\nExit Code: ").and_then(|(_, rest)| rest.lines().next()?.parse().ok());
    let exit_status = stated.or((!arguments.is_background.0).then_some(0));
    let failed = exit_status.is_some_and(|status| status != 0);
    calls::command_result(call, failed, exit_status, output, calls::Sought::of(&arguments.command))
}
