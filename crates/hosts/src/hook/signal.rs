//! What the events other than a start, a prompt and a stop say of the agent.

use owed_ledger::clip;
use owed_transcripts::json::{self, Object, Raw, Str};
use owed_transcripts::{calls, text};
use serde::Deserialize;

use crate::failure;
use crate::live::Signal;

const CALL_CHARS_MAX: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report<'a> {
    #[serde(borrow)]
    tool_name: Str<'a>,
    tool_input: Object<Arguments<'a>>,
    notification_type: Str<'a>,
    message: Str<'a>,
    details: Object<Arguments<'a>>,
    error: Str<'a>,
    error_details: Str<'a>,
    last_assistant_message: Str<'a>,
}

/// A call's arguments, or a notification's details of them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    command: Str<'a>,
    #[serde(alias = "filePath")]
    file_path: Str<'a>,
    notebook_path: Str<'a>,
    path: Str<'a>,
    url: Str<'a>,
    questions: Raw<'a>,
    #[serde(rename = "toolName")]
    tool_name: Str<'a>,
}

pub(super) fn read(event: &str, payload: &str) -> Option<Signal> {
    let report = || json::parse::<Report>(payload);
    match event {
        "PreToolUse" | "PostToolUse" | "BeforeTool" | "AfterTool" | "PermissionReplied" => Some(Signal::Working),
        "PermissionRequest" => {
            let Report { tool_name, tool_input, .. } = report();
            Some(blocked(&describe(&tool_name, &tool_input.0.unwrap_or_default())))
        }
        "Notification" => notification(report()),
        "StopFailure" => {
            let report = report();
            Some(Signal::Failed(failure::read(report.last_assistant_message.or(&report.error_details), &report.error)))
        }
        "Interrupt" => Some(Signal::Interrupted),
        "SessionEnd" | "sessionEnd" => Some(Signal::Ended),
        _ => None,
    }
}

fn notification(report: Report) -> Option<Signal> {
    match &*report.notification_type {
        "idle_prompt" => Some(Signal::Idle),
        "permission_prompt" => Some(Signal::Blocked { call: None }),
        "elicitation_dialog" | "elicitation_url_dialog" => Some(blocked(&report.message)),
        "ToolPermission" => {
            let details = report.details.0.unwrap_or_default();
            // Only an edit has a path, and its details name no tool.
            let tool = if details.file_path.is_empty() { &details.tool_name } else { "edit" };
            Some(blocked(&describe(tool, &details)))
        }
        _ => None,
    }
}

/// The command, the dialog's question, or the tool and its path.
fn describe(tool: &str, arguments: &Arguments) -> String {
    let Arguments { command, file_path, notebook_path, path, url, questions, .. } = arguments;
    let question = || calls::questions(questions).into_iter().next().map(|question| question.text);
    let path = [file_path, notebook_path, path, url].into_iter().find_map(Str::filled).unwrap_or_default();
    command.filled().map(str::to_owned).or_else(question).unwrap_or_else(|| format!("{tool} {path}"))
}

fn blocked(words: &str) -> Signal {
    Signal::Blocked { call: Some(clip(&text::note(words), CALL_CHARS_MAX)).filter(|call| !call.is_empty()) }
}
