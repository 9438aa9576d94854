//! Tool calls and their results. Hosts differ in their tools' names far more than in the arguments.

use owed_ledger::{Choice, Event, Origin, Question, Task, TaskStatus, TestChange, ToolCall, ToolEffect};
use owed_transcripts::calls::{self, Awaited, Calls, QUESTIONS_MAX};
use owed_transcripts::json::{Fields, Flag, List, Raw, Str};
use owed_transcripts::text;
use owed_transcripts::thread::TurnDraft;

use super::Writer;

const PATH_KEYS: &[&str] =
    &["file_path", "path", "absolute_path", "notebook_path", "target_file", "directory_path", "folder", "url"];
const REPLACEMENT_KEYS: &[(&str, &str)] =
    &[("old_string", "new_string"), ("old_str", "new_str"), ("old_text", "new_text"), ("oldText", "newText")];
const BACKGROUND_KEYS: &[&str] = &["is_background", "run_in_background", "fireAndForget", "detach"];

/// What a tool does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tool {
    Runs,
    Writes,
    Reads,
    Plans,
    ListsTasks,
    HandsOff,
    Other,
}

/// All that a host recorded of a call's end. The kind of call decides which parts count.
#[derive(Clone, Default)]
pub(crate) struct Outcome<'a> {
    pub(crate) failed: bool,
    pub(crate) exit_status: Option<i32>,
    /// The call has returned, and its command goes on.
    pub(crate) is_running: bool,
    pub(crate) output: &'a str,
    /// Of a dialog, in the order of its questions.
    pub(crate) answers: Vec<Option<String>>,
    /// Of a plan, if the person decided.
    pub(crate) is_approved: Option<bool>,
    /// The person refused the call, with this comment.
    pub(crate) refusal: Option<&'a str>,
}

impl Writer<'_> {
    /// The event for a call with these arguments, which for a patch may be its bare text.
    pub(crate) fn call(&mut self, id: &str, name: &str, tool: Tool, arguments: &Raw) -> Event {
        let (call, fields): (String, Fields) = (text::name(id), arguments.get());
        let field = |key: &str| fields.0.get(key).map(Raw::get::<Str>).unwrap_or_default();
        let background = BACKGROUND_KEYS.iter().any(|&key| fields.0.get(key).is_some_and(|on| on.get::<Flag>().0))
            || matches!(&*field("mode"), "async" | "background");
        let mut paths: Vec<_> = PATH_KEYS.iter().filter_map(|key| field(key).filled().map(text::name)).collect();
        let mut test_change = None;
        let effect = match tool {
            Tool::Runs => return self.run(id, name, &field("command"), background),
            Tool::Plans => {
                self.dialogue.calls.expect(&call, Awaited::Plan);
                return Event::Plan { call, text: text::speech(&field("plan")) };
            }
            Tool::ListsTasks if let Some(todos) = fields.0.get("todos") => {
                return calls::task_list(todos).unwrap_or_else(|| checklist(&todos.get::<Str>()));
            }
            // In the background, the call's end is not the subagent's.
            Tool::HandsOff if !background => {
                self.dialogue.calls.expect(&call, Awaited::HandOff);
                let agent = text::name(field("subagent_type").or(field("agent_type").or("subagent")));
                return Event::HandedOff { call, agent, brief: text::note(field("description").or(&field("task"))) };
            }
            Tool::Writes => {
                let patch = arguments.get::<Str>().or(field("input").or(&field("patch"))).to_owned();
                paths.extend(calls::patched_paths(&patch));
                test_change = replaced_tests(paths.first(), &fields).or_else(|| calls::patched_tests(&patch));
                ToolEffect::Writes
            }
            Tool::Reads => ToolEffect::Reads,
            Tool::ListsTasks | Tool::HandsOff | Tool::Other => {
                self.dialogue.calls.expect(&call, Awaited::Outside);
                ToolEffect::Other
            }
        };
        Event::Call(ToolCall { call, name: text::name(name), effect, paths, command: None, background, test_change })
    }

    pub(crate) fn run(&mut self, id: &str, name: &str, command: &str, background: bool) -> Event {
        let call = ToolCall { call: text::name(id), name: text::name(name), background, ..ToolCall::default() };
        Event::Call(self.dialogue.calls.run(call, command))
    }

    /// The event for a call of which the host names only the file.
    pub(crate) fn touch(id: &str, name: &str, effect: ToolEffect, path: &str) -> Event {
        let paths = Some(path).filter(|path| !path.is_empty()).map(text::name).into_iter().collect();
        Event::Call(ToolCall { call: text::name(id), name: text::name(name), effect, paths, ..ToolCall::default() })
    }

    pub(crate) fn ask(&mut self, id: &str, mut questions: Vec<Question>) -> Event {
        questions.truncate(QUESTIONS_MAX);
        let (call, keys) = (text::name(id), questions.iter().map(|question| question.text.clone()).collect());
        self.dialogue.calls.expect(&call, Awaited::Dialog { keys });
        Event::Dialog { call, questions }
    }

    /// Puts answers that come with their questions in the order of the dialog's, since some may have been skipped.
    pub(crate) fn answers_to<'a>(
        &mut self,
        id: &str,
        given: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Vec<Option<String>> {
        let given: Vec<_> = given.map(|(question, answer)| (text::note(question), answer)).collect();
        let call = text::name(id);
        let Some(awaited) = self.dialogue.calls.take(&call) else { return Vec::new() };
        let answer = |key: &String| given.iter().find(|(asked, _)| asked == key).map(|(_, it)| (*it).to_owned());
        let answers =
            if let Awaited::Dialog { keys } = &awaited { keys.iter().map(answer).collect() } else { Vec::new() };
        self.dialogue.calls.expect(&call, awaited);
        answers
    }
}

/// What an edit does to the tests. Its one replacement is among its arguments, or its several are in `edits`.
fn replaced_tests(path: Option<&String>, fields: &Fields) -> Option<TestChange> {
    let by_one = |edit: &Fields| {
        let (old, new) = REPLACEMENT_KEYS.iter().find_map(|&(old, new)| edit.0.get(old).zip(edit.0.get(new)))?;
        calls::test_change(path?, old, new)
    };
    by_one(fields).or_else(|| fields.0.get("edits")?.get::<List<Fields>>().0.iter().find_map(by_one))
}

pub(super) fn result(calls: &mut Calls, call: String, outcome: Outcome) -> TurnDraft {
    let Outcome { exit_status, output, mut answers, .. } = outcome;
    let failed = outcome.failed || exit_status.is_some_and(|status| status != 0);
    let plain = |call| calls::result(call, failed, None, if failed { output } else { "" });
    match (calls.take(&call), outcome.refusal) {
        (Some(Awaited::Dialog { keys }), _) => {
            answers.resize(keys.len(), None);
            calls::dialog_closed(call, answers.into_iter())
        }
        (Some(Awaited::Plan), _) if let Some(approved) = outcome.is_approved => {
            TurnDraft::event(Origin::Person, Event::PlanDecided { call, approved })
        }
        (awaited, Some(comment)) => {
            // A third party's tool could have failed with the very words of a refusal.
            let origin = if matches!(awaited, Some(Awaited::Outside)) { Origin::Unknown } else { Origin::Person };
            TurnDraft::new(origin, text::speech(comment)).with(Event::Refused { call })
        }
        (Some(Awaited::Command(sought)), _) => {
            let draft = calls::command_result(call, failed, exit_status, output, sought);
            if outcome.is_running { calls::still_running(draft) } else { draft }
        }
        (Some(Awaited::HandOff), _) => plain(call.clone()).with(Event::HandedBack { call, failed }),
        _ => plain(call),
    }
}

pub(crate) fn question(words: &str, options: impl IntoIterator<Item = impl AsRef<str>>) -> Question {
    let choices =
        (1..).zip(options).map(|(key, label)| Choice { key: key.to_string(), text: text::note(label.as_ref()) });
    Question { text: text::note(words), options: choices.collect(), multi_select: false }
}

/// A task list in lines such as `- [x] Task` and `2. [in_progress] Task`.
pub(crate) fn checklist(lines: &str) -> Event {
    let task = |line: &str| {
        let unlisted = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-*. \t".contains(c));
        let (mark, words) = unlisted.strip_prefix('[')?.split_once(']')?;
        let status = match mark {
            "x" | "X" => TaskStatus::Done,
            " " | "" => TaskStatus::Pending,
            word => calls::task_status(word)?,
        };
        Some(Task { key: text::note(words), text: text::note(words), status })
    };
    Event::TaskList(lines.lines().filter_map(task).collect())
}

/// The number in a closing note of a command's output, such as `[exit code 3]`, and the output without that note.
pub(crate) fn number_between<'a>(output: &'a str, opening: &str, closing: &str) -> (Option<i32>, &'a str) {
    let parts = output.trim_end().strip_suffix(closing).and_then(|rest| rest.rsplit_once(opening));
    let noted = parts.and_then(|(before, number)| Some((Some(number.parse().ok()?), before)));
    noted.unwrap_or((None, output))
}
