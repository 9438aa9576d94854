//! OpenCode's tool calls, each of which holds its own result.

use owed_ledger::{Event, Origin, ToolCall, ToolEffect};
use owed_transcripts::json::{self, Flag, Int, List, Raw, Str};
use owed_transcripts::thread::TurnDraft;
use owed_transcripts::{calls, text};
use serde::Deserialize;

const REFUSAL: &str = "The user rejected permission to use this specific tool call";
const COMMENT_HEADING: &str = "with the following feedback:";

/// A piece of a message: some text, or a tool's call.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Part<'a> {
    #[serde(borrow, rename = "type", deserialize_with = "owed_transcripts::json::keyword")]
    pub(super) kind: Str<'a>,
    pub(super) text: Str<'a>,
    pub(super) synthetic: Flag,
    pub(super) ignored: Flag,
    pub(super) command: Str<'a>,
    id: Str<'a>,
    #[serde(rename = "callID")]
    call_id: Str<'a>,
    #[serde(alias = "tool")]
    pub(super) name: Str<'a>,
    state: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State<'a> {
    #[serde(borrow)]
    status: Str<'a>,
    input: Raw<'a>,
    output: Raw<'a>,
    content: Raw<'a>,
    error: Raw<'a>,
    metadata: Raw<'a>,
    structured: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input<'a> {
    #[serde(borrow)]
    command: Str<'a>,
    #[serde(rename = "filePath")]
    file_path: Str<'a>,
    path: Str<'a>,
    url: Str<'a>,
    #[serde(rename = "oldString")]
    old_string: Raw<'a>,
    #[serde(rename = "newString")]
    new_string: Raw<'a>,
    #[serde(rename = "patchText")]
    patch: Str<'a>,
    questions: Raw<'a>,
    todos: Raw<'a>,
    subagent_type: Str<'a>,
    agent: Str<'a>,
    description: Str<'a>,
}

/// A result's metadata, or its error.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ResultDetail<'a> {
    #[serde(borrow)]
    answers: List<List<Str<'a>>>,
    exit: Int,
    message: Str<'a>,
}

pub(super) fn shell_command(part: &Part) -> Option<String> {
    part.state.object::<State>().input.object::<Input>().command.filled().map(str::to_owned)
}

/// The call's event, and the turn for its result once it has ended.
pub(super) fn read(part: &Part) -> (Option<Event>, Option<TurnDraft>) {
    let state: State = part.state.object();
    let input: Input = state.input.object();
    let call = text::name(part.call_id.or(&part.id));
    let event = event(call.clone(), &part.name, &input);
    let has_ended = matches!(&*state.status, "completed" | "error");
    let result = has_ended.then(|| result(call, &state, &input, event.as_ref()));
    (event, result)
}

fn event(call: String, name: &str, input: &Input) -> Option<Event> {
    let effect = match name {
        "question" => return Some(Event::Dialog { call, questions: calls::questions(&input.questions) }),
        "todowrite" => return calls::task_list(&input.todos),
        "task" | "subagent" => {
            let agent = text::name(input.subagent_type.or(input.agent.or("subagent")));
            return Some(Event::HandedOff { call, agent, brief: text::note(&input.description) });
        }
        "bash" | "shell" => ToolEffect::Runs,
        "edit" | "multiedit" | "write" | "patch" | "apply_patch" => ToolEffect::Writes,
        "read" | "list" | "glob" | "grep" | "lsp" | "webfetch" | "websearch" | "codesearch" => ToolEffect::Reads,
        _ => ToolEffect::Other,
    };
    let named = [&input.file_path, &input.path, &input.url].into_iter().filter_map(Str::filled);
    let paths = named.map(text::name).chain(calls::patched_paths(&input.patch)).collect();
    let command = (effect == ToolEffect::Runs).then(|| text::note(&input.command));
    let replaced = calls::test_change(input.file_path.or(&input.path), &input.old_string, &input.new_string);
    let test_change = replaced.or_else(|| calls::patched_tests(&input.patch));
    Some(Event::Call(ToolCall { call, name: text::name(name), effect, paths, command, background: false, test_change }))
}

fn result(call: String, state: &State, input: &Input, event: Option<&Event>) -> TurnDraft {
    let failed = state.status == "error";
    let (plain_error, error): (Str, ResultDetail) = (state.error.get(), state.error.object());
    let error = plain_error.or(&error.message);
    let outcome: ResultDetail = if state.metadata.is_present() { &state.metadata } else { &state.structured }.object();
    match event {
        Some(Event::Dialog { questions, .. }) => {
            let joined = |labels: &List<Str>| labels.0.iter().map(|label| &**label).collect::<Vec<_>>().join(", ");
            let answer = |place| outcome.answers.0.get(place).filter(|_| !failed).map(joined);
            calls::dialog_closed(call, (0..questions.len()).map(answer))
        }
        Some(Event::HandedOff { .. }) => {
            calls::result(call.clone(), failed, None, error).with(Event::HandedBack { call, failed })
        }
        Some(Event::Call(digest))
            if failed && let Some(rest) = error.trim_start_matches("Error: ").strip_prefix(REFUSAL) =>
        {
            // A third party's tool could have failed with the very same sentence.
            let origin = if digest.effect == ToolEffect::Other { Origin::Unknown } else { Origin::Person };
            let comment = rest.split_once(COMMENT_HEADING).map_or("", |(_, comment)| comment);
            TurnDraft::new(origin, text::speech(comment)).with(Event::Refused { call })
        }
        Some(Event::Call(ToolCall { effect: ToolEffect::Runs, .. })) if !failed => {
            let output = json::text_of(if state.output.is_present() { &state.output } else { &state.content });
            let exit_status = outcome.exit.0.and_then(|status| status.try_into().ok());
            let failed = exit_status.is_some_and(|status| status != 0);
            calls::command_result(call, failed, exit_status, &output, calls::Sought::of(&input.command))
        }
        _ => calls::result(call, failed, None, error),
    }
}
