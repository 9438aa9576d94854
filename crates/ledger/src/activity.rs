//! What a conversation's agent is doing, as far as its turns show.

use serde::{Deserialize, Serialize};

use crate::{Event, Failure, Origin, SaidAt, ToolCall, Turn, clip, is_default, one_line};

const WORDS_CHARS_MAX: usize = 200;
/// A shorter prompt, such as "hi" or "go on", does not say what the work is.
const TASK_WORDS_MIN: usize = 3;
const PENDING_MAX: usize = 16;
const EXIT_COMMANDS: [&str; 2] = ["exit", "quit"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    pub phase: Phase,
    /// When the phase began.
    pub since: SaidAt,
    /// When a turn last showed the agent or the person at work.
    pub moved: SaidAt,
    /// The first prompt that says what the work is, and the latest.
    pub goal: String,
    pub request: String,
    /// How the agent's latest reply ends.
    pub last_words: String,
    /// The calls that have no result yet, oldest first.
    #[serde(skip_serializing_if = "is_default")]
    pub pending: Vec<PendingCall>,
    /// How many replies in a row have ended with no prompt before them and no call in them.
    #[serde(skip_serializing_if = "is_default")]
    pub unprompted_replies: u32,
    was_prompted: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    #[default]
    Idle,
    Working,
    /// The agent spoke last and no stop is recorded. Some hosts never record one.
    Replied,
    Failed(Failure),
    Interrupted,
    Ended,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PendingCall {
    call: String,
    /// The command, the tool and its path, or the dialog's question.
    pub words: String,
    pub is_dialog: bool,
}

impl Activity {
    /// Takes the next turn of the live branch, said at `at`. Says whether the conversation moved on.
    pub fn follow(&mut self, turn: &Turn, at: SaidAt) -> bool {
        self.note_words(turn);
        self.note_calls(turn);
        let Some(phase) = self.phase_after(turn) else { return false };
        if phase == Phase::Idle && self.phase != Phase::Idle {
            self.unprompted_replies =
                if std::mem::take(&mut self.was_prompted) { 0 } else { self.unprompted_replies + 1 };
        }
        if phase != Phase::Working {
            self.pending.clear();
        }
        if phase != self.phase || turn.origin.is_prompt() {
            self.since = at;
        }
        (self.phase, self.moved) = (phase, at);
        true
    }

    /// The dialog that is open, if one is.
    pub fn dialog(&self) -> Option<&PendingCall> {
        self.pending.iter().find(|call| call.is_dialog)
    }

    /// `None` for a turn that says nothing of the agent, such as a local command or a note from the host.
    fn phase_after(&self, turn: &Turn) -> Option<Phase> {
        let has = |is_it: fn(&Event) -> bool| turn.events.iter().any(is_it);
        for event in &turn.events {
            match event {
                Event::Failed(failure) => return Some(Phase::Failed(failure.clone())),
                Event::Interrupted | Event::Refused { .. } if turn.text.is_empty() => return Some(Phase::Interrupted),
                Event::Command { name } if EXIT_COMMANDS.contains(&name.as_str()) => return Some(Phase::Ended),
                Event::Command { .. } | Event::Shell { .. } => return None,
                // It is still in the host's queue.
                Event::Queued if turn.provisional => return None,
                _ => {}
            }
        }
        let is_under_way = matches!(self.phase, Phase::Working | Phase::Replied);
        if has(|event| *event == Event::Stopped) || turn.only_undoes() {
            return (is_under_way || turn.origin == Origin::Assistant).then_some(Phase::Idle);
        }
        match turn.origin {
            Origin::Assistant if self.pending.is_empty() && turn.events.is_empty() => Some(Phase::Replied),
            Origin::Assistant | Origin::Person | Origin::Unknown => Some(Phase::Working),
            Origin::Peer | Origin::External => (self.phase == Phase::Working).then_some(Phase::Working),
            Origin::Injected => None,
        }
    }

    fn note_words(&mut self, turn: &Turn) {
        if turn.origin == Origin::Assistant && !turn.text.is_empty() {
            let prose = turn.text.lines().rfind(|line| line.contains(char::is_alphabetic));
            self.last_words = clip(prose.unwrap_or_default(), WORDS_CHARS_MAX);
        }
        let is_local = turn.events.iter().any(|event| matches!(event, Event::Command { .. } | Event::Shell { .. }));
        if !turn.origin.is_prompt() || is_local {
            return;
        }
        (self.was_prompted, self.unprompted_replies) = (true, 0);
        if says_a_task(&turn.text) || self.request.is_empty() {
            self.request = one_line(&clip(&turn.text, WORDS_CHARS_MAX));
        }
        if !says_a_task(&self.goal) {
            self.goal.clone_from(&self.request);
        }
    }

    fn note_calls(&mut self, turn: &Turn) {
        // The model speaks again only once its earlier calls are out of the way.
        if turn.origin == Origin::Assistant && !turn.text.is_empty() {
            self.pending.clear();
        }
        for event in &turn.events {
            match event {
                Event::Call(call) => self.start(&call.call, &describe(call), false),
                Event::HandedOff { call, agent, brief } => self.start(call, &format!("{agent}: {brief}"), false),
                Event::Dialog { call, questions } => {
                    self.start(call, questions.first().map_or("", |it| &it.text), true)
                }
                Event::Plan { call, text } => self.start(call, text, true),
                Event::Result(result) => self.pending.retain(|pending| pending.call != result.call),
                Event::Refused { call }
                | Event::DialogClosed { call, .. }
                | Event::PlanDecided { call, .. }
                | Event::HandedBack { call, .. } => self.pending.retain(|pending| pending.call != *call),
                _ => {}
            }
        }
    }

    fn start(&mut self, call: &str, words: &str, is_dialog: bool) {
        self.pending.retain(|pending| pending.call != call && (is_dialog || !pending.is_dialog));
        if self.pending.len() == PENDING_MAX {
            self.pending.remove(0);
        }
        self.pending.push(PendingCall { call: call.to_owned(), words: clip(words, WORDS_CHARS_MAX), is_dialog });
        self.was_prompted = true;
    }
}

fn describe(call: &ToolCall) -> String {
    match (&call.command, call.paths.first()) {
        (Some(command), _) => clip(command, WORDS_CHARS_MAX),
        (None, Some(path)) => format!("{} {path}", call.name),
        (None, None) => call.name.clone(),
    }
}

/// Chinese and Japanese have no spaces, so there each character counts as a word.
fn says_a_task(text: &str) -> bool {
    let unspaced = || text.chars().filter(|c| ('\u{3040}'..='\u{9fff}').contains(c)).nth(2 * TASK_WORDS_MIN);
    text.split_whitespace().nth(TASK_WORDS_MIN - 1).is_some() || unspaced().is_some()
}
