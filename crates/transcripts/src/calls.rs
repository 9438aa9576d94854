//! What tool calls have in common across hosts: waiting for a result, dialogs, task lists and commits.

use owed_evidence::test_changes;
pub use owed_evidence::test_changes::by_patch as patched_tests;
use owed_ledger::{
    Choice, Commit, Event, Origin, Question, Task, TaskStatus, TestChange, ToolCall, ToolEffect, ToolResult,
};
use serde::{Deserialize, Serialize};

use crate::json::{Flag, List, Object, Raw, Str};
use crate::text;
use crate::thread::{TurnDraft, remember, take_first};

/// The most calls remembered while their results are awaited.
const AWAITED_MAX: usize = 128;
pub const QUESTIONS_MAX: usize = 32;
const COMMITS_MAX: usize = 100;
const PATHS_MAX: usize = 100;
const PATCH_HEADINGS: &[&str] = &["Add File: ", "Update File: ", "Delete File: ", "Move to: "];

/// How to read a call's result.
#[derive(Clone, Serialize, Deserialize)]
pub enum Awaited {
    Command(Sought),
    /// What the host's answers are keyed by, one for each question.
    Dialog {
        keys: Vec<String>,
    },
    /// An MCP tool, whose error text is a third party's to choose.
    Outside,
    Patch,
    Plan,
    HandOff,
    NewTask {
        text: String,
    },
    /// A look at background work, or an order to stop it.
    Poll {
        stops: bool,
    },
    /// The call has returned, and its work goes on under the host's name `task`.
    Background {
        task: String,
        handed_off: bool,
    },
}

/// What is worth looking for in a command's output. Most commands only show files, which may quote anything.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Sought {
    pub commits: bool,
    pub results: bool,
}

impl Sought {
    pub const ALL: Self = Self { commits: true, results: true };

    pub fn of(command: &str) -> Self {
        let commits = ["commit", "cherry-pick", "revert", "--continue"].iter().any(|word| command.contains(word));
        Self { commits, results: owed_evidence::may_check(command) }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Calls(Vec<(String, Awaited)>);

impl Calls {
    pub fn expect(&mut self, call: &str, awaited: Awaited) {
        remember(&mut self.0, (call.to_owned(), awaited), AWAITED_MAX);
    }

    pub fn take(&mut self, call: &str) -> Option<Awaited> {
        take_first(&mut self.0, |(known, _)| known == call).map(|(_, awaited)| awaited)
    }

    /// Ends the background work that has this call id or task name.
    pub fn end_background(&mut self, name: &str, failed: bool) -> Option<Event> {
        let is_named = |(call, awaited): &(String, Awaited)| match awaited {
            Awaited::Background { task, .. } => !name.is_empty() && (task == name || call == name),
            _ => false,
        };
        Some(match take_first(&mut self.0, is_named)? {
            (call, Awaited::Background { handed_off: true, .. }) => Event::HandedBack { call, failed },
            (call, _) => Event::BackgroundEnded { call },
        })
    }

    /// The digest of a call that runs `command`.
    pub fn run(&mut self, call: ToolCall, command: &str) -> ToolCall {
        self.expect(&call.call, Awaited::Command(Sought::of(command)));
        ToolCall { effect: ToolEffect::Runs, command: Some(text::note(command)), ..call }
    }

    /// A dialog, whose answers are keyed by the questions' ids or else by their texts.
    pub fn ask(&mut self, call: String, asked: &Raw) -> Event {
        let key = |asked: &Asked| text::note(asked.id.or(asked.text()));
        let keys = asked.get::<List<Object<Asked>>>().objects().take(QUESTIONS_MAX).map(key).collect();
        self.expect(&call, Awaited::Dialog { keys });
        Event::Dialog { call, questions: questions(asked) }
    }
}

pub fn questions(asked: &Raw) -> Vec<Question> {
    asked.get::<List<Object<Asked>>>().objects().take(QUESTIONS_MAX).map(Asked::question).collect()
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Asked<'a> {
    #[serde(borrow)]
    id: Str<'a>,
    question: Str<'a>,
    title: Str<'a>,
    header: Str<'a>,
    options: List<Raw<'a>>,
    #[serde(rename = "multiSelect")]
    multi_select: Flag,
    multiple: Flag,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Offered<'a> {
    #[serde(borrow)]
    label: Str<'a>,
}

impl Asked<'_> {
    fn text(&self) -> &str {
        self.question.or(self.title.or(&self.header))
    }

    fn question(&self) -> Question {
        let choice = |(number, option): (usize, &Raw)| Choice {
            key: number.to_string(),
            text: text::note(option.object::<Offered>().label.or(&option.get::<Str>())),
        };
        Question {
            text: text::note(self.text()),
            options: (1..).zip(&self.options.0).map(choice).collect(),
            multi_select: self.multi_select.0 || self.multiple.0,
        }
    }
}

/// The turn that closes a dialog. It is the person's only if it holds an answer.
pub fn dialog_closed(call: String, answers: impl Iterator<Item = Option<impl AsRef<str>>>) -> TurnDraft {
    let answers: Vec<_> = answers
        .map(|answer| answer.map(|answer| text::speech(answer.as_ref())).filter(|answer| !answer.is_empty()))
        .collect();
    let words: Vec<&str> = answers.iter().flatten().map(String::as_str).collect();
    let origin = if words.is_empty() { Origin::External } else { Origin::Person };
    TurnDraft::new(origin, words.join("\n")).with(Event::DialogClosed { call, answers })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Todo<'a> {
    #[serde(borrow)]
    content: Str<'a>,
    step: Str<'a>,
    description: Str<'a>,
    status: Str<'a>,
}

/// A whole task list. Tasks are keyed by their text, since agents renumber them freely.
pub fn task_list(todos: &Raw) -> Option<Event> {
    let task = |todo: &Todo| {
        let text = text::note(todo.content.filled().or(todo.step.filled()).or(todo.description.filled())?);
        Some(Task { key: text.clone(), text, status: task_status(&todo.status).unwrap_or(TaskStatus::Pending) })
    };
    let is_list = todos.json().starts_with('[');
    is_list.then(|| Event::TaskList(todos.get::<List<Object<Todo>>>().objects().filter_map(task).collect()))
}

pub fn task_status(status: &str) -> Option<TaskStatus> {
    match status {
        "pending" | "blocked" => Some(TaskStatus::Pending),
        "in_progress" => Some(TaskStatus::Started),
        "completed" => Some(TaskStatus::Done),
        "cancelled" | "deleted" => Some(TaskStatus::Cancelled),
        _ => None,
    }
}

/// A tool's turn, which keeps the end of `output`.
pub fn result(call: String, failed: bool, exit_status: Option<i32>, output: &str) -> TurnDraft {
    let result = ToolResult { call, failed, exit_status, is_running: false, output: text::output_end(output) };
    TurnDraft::event(Origin::External, Event::Result(result))
}

/// As [`result`], with the lines that report a check's result and the commits that the output reports.
pub fn command_result(call: String, failed: bool, exit_status: Option<i32>, output: &str, sought: Sought) -> TurnDraft {
    let kept = if sought.results { text::output_with_results(output) } else { text::output_end(output) };
    let result = ToolResult { call, failed, exit_status, is_running: false, output: kept };
    let mut draft = TurnDraft::event(Origin::External, Event::Result(result));
    if sought.commits {
        draft.events.extend(commits(output).map(Event::Commit));
    }
    draft
}

/// Marks the turn's result as that of a command that goes on.
pub fn still_running(mut draft: TurnDraft) -> TurnDraft {
    if let Some(Event::Result(result)) = draft.events.first_mut() {
        result.is_running = true;
    }
    draft
}

/// What an edit of `path` does to the tests. The texts are decoded only for a file that can hold any.
pub fn test_change(path: &str, old: &Raw, new: &Raw) -> Option<TestChange> {
    let may_change = old.is_present() && test_changes::may_hold_tests(path);
    may_change.then(|| test_changes::by_replacing(path, &old.get::<Str>(), &new.get::<Str>()))?
}

/// The commits that git reported, each as `[branch 1a2b3c4] Subject`.
pub fn commits(output: &str) -> impl Iterator<Item = Commit> {
    let commit = |line: &str| {
        let (label, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (branch, sha) = label.rsplit_once(' ')?;
        let branch = branch.trim_end_matches(" (root-commit)");
        let is_sha = (7..=64).contains(&sha.len()) && sha.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        (is_sha && (!branch.contains(' ') || branch == "detached HEAD"))
            .then(|| Commit { sha: sha.to_owned(), subject: text::name(subject) })
    };
    output.lines().filter_map(commit).take(COMMITS_MAX)
}

/// The number that follows `label` at the start of one of the lines.
pub fn number_after(lines: &str, label: &str) -> Option<i32> {
    lines.lines().find_map(|line| line.strip_prefix(label)?.trim().parse().ok())
}

/// The files that a patch touches. Inside a script, its newlines are escaped.
pub fn patched_paths(patch: &str) -> Vec<String> {
    let path = |section: &str| {
        let line = PATCH_HEADINGS.iter().find_map(|heading| section.strip_prefix(heading))?;
        Some(text::name(line.split_once('\n').or_else(|| line.split_once("\\n")).map_or(line, |(path, _)| path)))
    };
    patch.split("*** ").skip(1).filter_map(path).take(PATHS_MAX).collect()
}
