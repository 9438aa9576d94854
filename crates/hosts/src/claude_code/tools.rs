//! Claude Code's tool calls and their results.

use std::borrow::Cow;
use std::collections::BTreeMap;

use owed_ledger::{Commit, Event, Origin, Task, TaskStatus, ToolCall, ToolEffect};
use owed_transcripts::calls::{self, Awaited, Calls, Sought};
use owed_transcripts::json::{self, Flag, List, Object, Raw, Str};
use owed_transcripts::text;
use owed_transcripts::thread::TurnDraft;
use serde::Deserialize;

use super::record::{Block, Input, Record};
use crate::prompt::prompt_words;

const REFUSAL: &str = "The user doesn't want to proceed";
/// The client's own comment, when the person would rather talk than pick an option.
const WISH_TO_CLARIFY: &str = "The user wants to clarify";
const TIME_OUT: &str = "No response after";
const COMMENT_HEADING: &str = "the user said:\n";

/// A record's `toolUseResult`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolUseResult<'a> {
    #[serde(borrow)]
    answers: Object<BTreeMap<String, Raw<'a>>>,
    afk_timeout_ms: Raw<'a>,
    status: Str<'a>,
    agent_id: Str<'a>,
    background_task_id: Str<'a>,
    awaiting_leader_approval: Flag,
    task: Object<TaskOutcome<'a>>,
    git_operation: Object<GitOperation<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TaskOutcome<'a> {
    #[serde(borrow)]
    id: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GitOperation<'a> {
    #[serde(borrow)]
    commit: Object<GitCommit<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GitCommit<'a> {
    #[serde(borrow)]
    sha: Str<'a>,
}

/// The prompt that the agent asks to be sent later, when it will look typed.
pub(super) fn scheduled_prompt<'a>(block: &'a Block) -> Option<&'a str> {
    matches!(&*block.name, "ScheduleWakeup" | "CronCreate").then(|| block.input.0.as_ref()?.prompt.filled())?
}

pub(super) fn call(block: &Block, calls: &mut Calls) -> Option<Event> {
    let none = Input::default();
    let input = block.input.0.as_deref().unwrap_or(&none);
    let call = text::name(&block.id);
    let effect = match &*block.name {
        "AskUserQuestion" => return Some(calls.ask(call, &input.questions)),
        "ExitPlanMode" | "exit_plan_mode" => {
            calls.expect(&call, Awaited::Plan);
            return Some(Event::Plan { call, text: text::speech(&input.plan) });
        }
        "TodoWrite" => return calls::task_list(&input.todos),
        "TaskUpdate" if let (Some(key), Some(status)) = (input.task_id.id(), calls::task_status(&input.status)) => {
            return Some(Event::Task(Task { key: text::name(&key), text: text::note(&input.subject), status }));
        }
        "Task" | "Agent" => {
            calls.expect(&call, Awaited::HandOff);
            let agent = text::name(input.subagent_type.or("subagent"));
            return Some(Event::HandedOff { call, agent, brief: text::note(input.description.or(&input.prompt)) });
        }
        "TaskCreate" => {
            calls.expect(&call, Awaited::NewTask { text: text::note(input.subject.or(&input.description)) });
            ToolEffect::Other
        }
        "TaskOutput" | "BashOutput" | "AgentOutputTool" | "TaskStop" | "KillShell" | "KillBash" => {
            calls.expect(&call, Awaited::Poll { stops: block.name == "TaskStop" || block.name.starts_with("Kill") });
            ToolEffect::Other
        }
        "Bash" | "PowerShell" => ToolEffect::Runs,
        "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => ToolEffect::Writes,
        "Read" | "NotebookRead" | "Grep" | "Glob" | "LS" | "LSP" | "WebFetch" | "WebSearch" => ToolEffect::Reads,
        name if name.starts_with("mcp__") => {
            calls.expect(&call, Awaited::Outside);
            ToolEffect::Other
        }
        _ => ToolEffect::Other,
    };
    let paths = [&input.file_path, &input.notebook_path, &input.path, &input.url];
    let paths = paths.into_iter().filter_map(Str::filled).map(text::name).collect();
    let call = ToolCall {
        call,
        name: text::name(&block.name),
        effect,
        paths,
        command: None,
        background: input.run_in_background.0,
        test_change: calls::test_change(&input.file_path, &input.old_string, &input.new_string),
    };
    Some(Event::Call(if effect == ToolEffect::Runs { calls.run(call, &input.command) } else { call }))
}

pub(super) fn result(block: &Block, record: &Record, calls: &mut Calls) -> TurnDraft {
    let call = text::name(&block.tool_use_id);
    let awaited = calls.take(&call);
    let failed = block.is_error.0;
    // Most results are files and search hits, which are never parsed.
    if matches!(awaited, None | Some(Awaited::Outside)) && !failed {
        return calls::result(call, false, None, "");
    }
    let output = json::text_of(&block.content);
    if failed && output.starts_with(REFUSAL) {
        return refusal(call, awaited, &output);
    }
    // A command's outcome repeats its output, so it is searched before it is parsed.
    let has = |field| record.tool_use_result.json().contains(field);
    let is_wanted = !matches!(awaited, Some(Awaited::Command(_))) || has("gitOperation") || has("backgroundTaskId");
    let outcome: ToolUseResult = if is_wanted { record.tool_use_result.object() } else { ToolUseResult::default() };
    let plain = |call| calls::result(call, failed, None, if failed { &output } else { "" });
    match awaited {
        Some(Awaited::Command(sought)) => command_result(call, failed, &output, sought, &outcome, calls),
        Some(Awaited::Dialog { keys }) => answers(call, &keys, &outcome, failed || output.starts_with(TIME_OUT)),
        Some(Awaited::Plan) if !failed && !outcome.awaiting_leader_approval.0 => {
            TurnDraft::event(Origin::Person, Event::PlanDecided { call, approved: true })
        }
        Some(Awaited::HandOff)
            if matches!(&*outcome.status, "async_launched" | "teammate_spawned" | "remote_launched") =>
        {
            calls.expect(&call, Awaited::Background { task: text::name(&outcome.agent_id), handed_off: true });
            plain(call)
        }
        Some(Awaited::HandOff) => plain(call.clone()).with(Event::HandedBack { call, failed }),
        Some(Awaited::NewTask { text }) if !failed => {
            let id = outcome.task.0.as_ref().and_then(|task| task.id.id());
            let id = id.as_deref().or_else(|| output.strip_prefix("Task #")?.split(' ').next());
            let key = id.map_or_else(|| text.clone(), text::name);
            plain(call).with(Event::Task(Task { key, text, status: TaskStatus::Pending }))
        }
        Some(Awaited::Poll { stops }) if !failed => {
            let mut draft = calls::command_result(call, false, None, &output, Sought { commits: false, results: true });
            draft.events.extend(polled(record.tool_use_result.object(), stops, calls));
            draft
        }
        _ => plain(call),
    }
}

/// What a tool that looks at background work, or stops it, says of that work.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Polled<'a> {
    #[serde(borrow, alias = "shellId", alias = "shell_id")]
    task_id: Str<'a>,
    status: Str<'a>,
    task: Raw<'a>,
}

fn polled(outer: Polled, stops: bool, calls: &mut Calls) -> Option<Event> {
    let work = if outer.task.is_present() { outer.task.object() } else { outer };
    let ended = stops || matches!(&*work.status, "completed" | "failed" | "killed");
    ended.then(|| calls.end_background(&work.task_id, work.status != "completed"))?
}

fn refusal(call: String, awaited: Option<Awaited>, output: &str) -> TurnDraft {
    let comment = output.split_once(COMMENT_HEADING).map_or("", |(_, comment)| comment);
    let draft = TurnDraft::new(Origin::Person, text::speech(&prompt_words(comment)));
    match awaited {
        Some(Awaited::Plan) => draft.with(Event::PlanDecided { call, approved: false }),
        Some(Awaited::Dialog { keys }) => {
            let unanswered = calls::dialog_closed(call, keys.iter().map(|_| None::<&str>));
            let is_clients = draft.text.is_empty() || draft.text.starts_with(WISH_TO_CLARIFY);
            if is_clients { unanswered } else { TurnDraft { events: unanswered.events, ..draft } }
        }
        Some(Awaited::HandOff) => {
            draft.with(Event::Refused { call: call.clone() }).with(Event::HandedBack { call, failed: true })
        }
        // An MCP server could have written the same sentence, so it may close an item but never counts as consent.
        Some(Awaited::Outside) => TurnDraft { origin: Origin::Unknown, ..draft }.with(Event::Refused { call }),
        _ => draft.with(Event::Refused { call }),
    }
}

fn answers(call: String, keys: &[String], outcome: &ToolUseResult, failed: bool) -> TurnDraft {
    // After a time-out the client may submit whatever was highlighted.
    let timed_out = !matches!(outcome.afk_timeout_ms.json(), "" | "null");
    let given = outcome.answers.0.as_ref().filter(|_| !failed && !timed_out);
    let answer = |key: &String| {
        let (_, answer) = given?.iter().find(|(question, _)| text::note(question) == *key)?;
        let several = || answer.get::<List<Str>>().0.iter().map(|choice| &**choice).collect::<Vec<_>>().join(", ");
        Some(answer.get::<Str>().0.map_or_else(several, Cow::into_owned))
    };
    calls::dialog_closed(call, keys.iter().map(answer))
}

fn command_result(
    call: String,
    failed: bool,
    output: &str,
    sought: Sought,
    outcome: &ToolUseResult,
    calls: &mut Calls,
) -> TurnDraft {
    let exit_status = if let Some(task) = outcome.background_task_id.filled() {
        calls.expect(&call, Awaited::Background { task: text::name(task), handed_off: false });
        None
    } else if failed {
        calls::number_after(output.lines().next().unwrap_or_default(), "Exit code ")
    } else {
        Some(0)
    };
    let recorded = outcome.git_operation.0.as_ref().and_then(|git| git.commit.0.as_ref()?.sha.filled());
    let sought = Sought { commits: sought.commits || recorded.is_some(), ..sought };
    let mut draft = calls::command_result(call, failed, exit_status, output, sought);
    if let (Some(sha), [_result]) = (recorded, &draft.events[..]) {
        draft.events.push(Event::Commit(Commit { sha: text::name(sha), subject: String::new() }));
    }
    if outcome.background_task_id.is_empty() { draft } else { calls::still_running(draft) }
}
