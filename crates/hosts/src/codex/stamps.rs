//! Ids and anchors for records that have none.

use owed_ledger::{Anchor, SaidAt, TurnId};
use owed_transcripts::text;
use owed_transcripts::thread::Stamp;
use serde::{Deserialize, Serialize};

use crate::prompt::prompt_anchor;

/// Some clients numbered their turns from 0 in every thread. Those numbers cannot be anchors.
const COUNTER_DIGITS_MAX: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Stamps {
    /// When the file began, which tells it from the thread's other files.
    pub(super) begun: Option<SaidAt>,
    /// The host's id for the current prompt and all that follows it.
    prompt: Option<String>,
    /// A hash of the turns under that id. With no id, it covers the first thread's id and all turns so far. A fork
    /// replays those turns, so its hashes equal the original's until the two differ.
    history: u64,
}

impl Stamps {
    pub(super) fn new(thread: &str, begun: Option<SaidAt>) -> Self {
        Self { begun, prompt: None, history: text::hash(0, thread) }
    }

    /// Names the thread in which the turns to come were first said.
    pub(super) fn originate(&mut self, thread: &str) {
        if self.prompt.is_none() {
            self.history = text::hash(0, thread);
        }
    }

    pub(super) fn enter(&mut self, prompt: &str) {
        let is_counter = prompt.len() <= COUNTER_DIGITS_MAX && prompt.bytes().all(|byte| byte.is_ascii_digit());
        if !is_counter && self.prompt.as_deref() != Some(prompt) {
            self.history = text::hash(0, prompt);
            self.prompt = Some(text::name(prompt));
        }
    }

    /// The stamp of the next turn, which `content` helps to tell from others.
    pub(super) fn next(&mut self, content: &str, at: Option<SaidAt>) -> Stamp {
        self.history = text::hash(self.history, content);
        let history = format!("{:016x}", self.history);
        let (id, anchor) = match &self.prompt {
            Some(prompt) => (history, prompt_anchor(prompt)),
            None => {
                let file = self.begun.unwrap_or_default().0.cast_unsigned();
                (format!("{:016x}", text::hash(file, &history)), Anchor::of(&["codex", &history]))
            }
        };
        Stamp { id: TurnId(id), anchor, at }
    }
}
