//! Codex's tool calls and their results.

use std::collections::BTreeMap;

use owed_ledger::{Commit, Event, Origin, ToolCall, ToolEffect};
use owed_transcripts::calls::{self, Awaited, Calls, Sought};
use owed_transcripts::json::{self, Int, List, Object, Raw, Str};
use owed_transcripts::text::{self, inside, opens_with};
use owed_transcripts::thread::{TurnDraft, remember, take_first};
use serde::{Deserialize, Serialize};

use super::commands::{command_line, command_output, scripted_commands};
use super::record::{Item, Payload};
use super::running::Running;

const COMMITS_MAX: usize = 100;
const LATE_DIALOGS_MAX: usize = 16;

const REFUSALS: &[&str] = &["exec command rejected by user", "patch rejected by user"];
/// How the output of a call that never ran begins.
const FAILURES: &[&str] = &[
    "error",
    "failed",
    "apply_patch verification failed",
    "aborted",
    "Script failed",
    "exec command rejected",
    "patch rejected",
    "exec_command failed",
    "execution error",
    "Command blocked by PreToolUse hook",
    "Tool call blocked by PreToolUse hook",
];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tools {
    calls: Calls,
    /// Dialogs whose calls return at once, each with its questions.
    late_dialogs: Vec<(String, Vec<String>)>,
    /// Commits that the screen has shown since the last result. A script need not pass them on to the model.
    commits: Vec<Commit>,
    running: Running,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments<'a> {
    #[serde(borrow)]
    command: Raw<'a>,
    cmd: Raw<'a>,
    input: Str<'a>,
    path: Str<'a>,
    file_path: Str<'a>,
    dir_path: Str<'a>,
    plan: Raw<'a>,
    questions: Raw<'a>,
    message: Str<'a>,
    task_name: Str<'a>,
    agent_type: Str<'a>,
    session_id: Int,
}

/// The output of a dialog, or of a tool that deals with subagents.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Output<'a> {
    #[serde(borrow)]
    answers: Raw<'a>,
    agent_id: Str<'a>,
    agent_path: Str<'a>,
    task_name: Str<'a>,
    status: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LateAnswer<'a> {
    #[serde(borrow)]
    question: Str<'a>,
    answer: Str<'a>,
}

impl Tools {
    pub(super) fn call(&mut self, item: &Payload) -> Option<Event> {
        let call = text::name(item.call_id.or(&item.id));
        let arguments: Arguments =
            if item.action.is_present() { item.action.object() } else { json::parse(&item.arguments) };
        let name = item.name.or("shell");
        let digest =
            |call, effect, paths| ToolCall { call, name: text::name(name), effect, paths, ..ToolCall::default() };
        Some(Event::Call(match name {
            "update_plan" => return calls::task_list(&arguments.plan),
            "request_user_input" => return Some(self.calls.ask(call, &arguments.questions)),
            "request_user_input_async" => return Some(self.ask_late(call, &arguments.questions)),
            "spawn_agent" => {
                self.calls.expect(&call, Awaited::HandOff);
                let agent = text::name(arguments.task_name.or(arguments.agent_type.or("subagent")));
                return Some(Event::HandedOff { call, agent, brief: text::note(&arguments.message) });
            }
            "wait" | "wait_agent" => {
                self.calls.expect(&call, Awaited::Poll { stops: false });
                digest(call, ToolEffect::Other, Vec::new())
            }
            "apply_patch" => {
                self.calls.expect(&call, Awaited::Patch);
                let patch = item.input.or(&arguments.input);
                let edit = digest(call, ToolEffect::Writes, calls::patched_paths(patch));
                ToolCall { test_change: calls::patched_tests(patch), ..edit }
            }
            "shell" | "shell_command" | "exec_command" | "container.exec" | "exec" => {
                let given = if arguments.cmd.is_present() { arguments.cmd } else { arguments.command };
                let command = if name == "exec" { scripted_commands(&item.input) } else { command_line(&given) };
                let paths = calls::patched_paths(item.input.or(&command));
                if !paths.is_empty() && (command.is_empty() || command.starts_with("apply_patch")) {
                    self.calls.expect(&call, Awaited::Patch);
                    let test_change = calls::patched_tests(&item.input.or(&command).replace("\\n", "\n"));
                    ToolCall { test_change, ..digest(call, ToolEffect::Writes, paths) }
                } else {
                    self.calls.run(
                        digest(call, ToolEffect::Runs, paths),
                        if command.is_empty() { &item.input } else { &command },
                    )
                }
            }
            "write_stdin" => {
                self.calls.expect(&call, Awaited::Command(Sought::ALL));
                self.running.note_poll(&call, arguments.session_id.0);
                digest(call, ToolEffect::Other, Vec::new())
            }
            "view_image" | "read_file" | "list_dir" | "grep_files" => {
                let paths = [&arguments.path, &arguments.file_path, &arguments.dir_path];
                digest(call, ToolEffect::Reads, paths.into_iter().filter_map(Str::filled).map(text::name).collect())
            }
            _ => digest(call, ToolEffect::Other, Vec::new()),
        }))
    }

    pub(super) fn search(item: &Payload) -> Event {
        Event::Call(ToolCall {
            call: text::name(&item.id),
            name: "web_search".to_owned(),
            effect: ToolEffect::Reads,
            ..ToolCall::default()
        })
    }

    pub(super) fn note_execution(&mut self, item: &Item) {
        if Sought::of(item.command.json()).commits {
            for commit in calls::commits(&item.aggregated_output.get::<Str>()) {
                remember(&mut self.commits, commit, COMMITS_MAX);
            }
        }
    }

    pub(super) fn result(&mut self, item: &Payload) -> TurnDraft {
        let call = text::name(&item.call_id);
        let awaited = self.calls.take(&call);
        let blocks = &item.output.0;
        let first = blocks.first().map_or("", |block| &block.text);
        // Other tools choose their own output, and so could claim a refusal.
        if matches!(awaited, Some(Awaited::Command(_) | Awaited::Patch)) && REFUSALS.contains(&first) {
            return TurnDraft::event(Origin::Person, Event::Refused { call });
        }
        let (exit_status, output) = command_output(blocks);
        let failed =
            exit_status.map_or_else(|| FAILURES.iter().any(|failure| first.starts_with(failure)), |status| status != 0);
        let mut draft = match awaited {
            Some(Awaited::Command(sought)) => {
                let sought = Sought { commits: false, ..sought };
                self.running.follow(first, calls::command_result(call.clone(), failed, exit_status, &output, sought))
            }
            _ => calls::result(call.clone(), failed, exit_status, if failed { &output } else { "" }),
        };
        match awaited {
            Some(Awaited::Dialog { keys }) => return answers(call, &keys, &json::parse(first)),
            Some(Awaited::Command(Sought { commits: true, .. })) => {
                let is_new = |commit: &Commit| !self.commits.contains(commit);
                draft.events.extend(calls::commits(&output).filter(is_new).map(Event::Commit));
            }
            Some(Awaited::HandOff) => {
                let spawned: Output = json::parse(first);
                match spawned.agent_id.filled().or(spawned.task_name.filled()) {
                    Some(agent) => {
                        self.calls.expect(&call, Awaited::Background { task: text::name(agent), handed_off: true })
                    }
                    None => draft.events.push(Event::HandedBack { call, failed: true }),
                }
            }
            Some(Awaited::Poll { .. }) => {
                let waited: Output = json::parse(first);
                let statuses: BTreeMap<String, Raw> = waited.status.object();
                draft.events.extend(statuses.iter().filter_map(|(agent, status)| self.agent_ended(agent, status)));
            }
            _ => {}
        }
        draft.events.extend(self.commits.drain(..).map(Event::Commit));
        draft
    }

    /// The news of a subagent's status.
    pub(super) fn notification(&mut self, body: &str) -> TurnDraft {
        let notice: Output = json::parse(body);
        let events = self.agent_ended(notice.agent_id.or(&notice.agent_path), &notice.status).into_iter().collect();
        TurnDraft { events, ..TurnDraft::new(Origin::External, text::note(body)) }
    }

    /// The end of a hand-off, if this is the subagent's last message.
    pub(super) fn peer_message(&mut self, agent: &str, words: &str) -> Option<Event> {
        match inside(words, "subagent_notification") {
            Some(body) => self.notification(body).events.pop(),
            None => words.starts_with("Message Type: FINAL_ANSWER").then(|| self.calls.end_background(agent, false))?,
        }
    }

    /// A status is a word, or an object whose key is that word.
    fn agent_ended(&mut self, agent: &str, status: &Raw) -> Option<Event> {
        let word = status.json().split('"').nth(1)?;
        let ended = matches!(word, "completed" | "errored" | "shutdown" | "not_found");
        ended.then(|| self.calls.end_background(agent, word != "completed"))?
    }

    fn ask_late(&mut self, call: String, asked: &Raw) -> Event {
        let questions = calls::questions(asked);
        let texts = questions.iter().map(|question| question.text.clone()).collect();
        remember(&mut self.late_dialogs, (call.clone(), texts), LATE_DIALOGS_MAX);
        Event::Dialog { call, questions }
    }

    pub(super) fn has_asked(&self, call: &str) -> bool {
        self.late_dialogs.iter().any(|(asked, _)| asked == call)
    }

    pub(super) fn has_asked_these(&self, asked: &Raw) -> bool {
        let texts: Vec<_> = calls::questions(asked).into_iter().map(|question| question.text).collect();
        !texts.is_empty() && self.late_dialogs.iter().any(|(_, known)| *known == texts)
    }

    /// The answers to an earlier dialog, if that is what a prompt holds.
    pub(super) fn late_answers(&mut self, words: &str) -> Option<TurnDraft> {
        const TAG: &str = "send_user_message_question_reply";
        let body = inside(words, TAG).filter(|_| opens_with(words, TAG))?;
        let mut given: List<Object<LateAnswer>> = json::value(body)?;
        if given.0.is_empty() {
            given.0.push(json::value(body)?);
        }
        let answer_to = |question: &String| {
            given.objects().find(|given| text::note(&given.question) == *question).map(|given| &*given.answer)
        };
        let words: Vec<&str> = given.objects().map(|given| &*given.answer).collect();
        let mut draft = TurnDraft::new(Origin::Person, text::speech(&words.join("\n")));
        // A dialog's questions may be answered one at a time, so it is kept until the last.
        for (call, questions) in self.late_dialogs.iter_mut().rev() {
            if questions.iter().any(|question| answer_to(question).is_some()) {
                draft.events.extend(calls::dialog_closed(call.clone(), questions.iter().map(answer_to)).events);
                questions.iter_mut().filter(|question| answer_to(question).is_some()).for_each(String::clear);
            }
        }
        take_first(&mut self.late_dialogs, |(_, questions)| questions.iter().all(String::is_empty));
        Some(draft)
    }
}

fn answers(call: String, keys: &[String], output: &Output) -> TurnDraft {
    let given: BTreeMap<String, Raw> = output.answers.object();
    let answer = |key: &String| {
        let answer: Output = given.get(key)?.object();
        let choices: List<Str> = answer.answers.get();
        Some(choices.0.iter().map(|choice| choice.trim_start_matches("user_note: ")).collect::<Vec<_>>().join(", "))
    };
    calls::dialog_closed(call, keys.iter().map(answer))
}
