//! How to tell what a host's agent is doing now, and how to reach it.

use owed_ledger::{ConversationId, Failure, SaidAt};
use serde::{Deserialize, Serialize};

use crate::Home;

#[derive(Debug)]
pub struct Live {
    /// The variable that gives a hook the id of the host's process.
    pub process_variable: Option<&'static str>,
    /// The argument that marks the host's daemon. That has no window of its own, and the resume command joins a
    /// conversation that it holds, as one more window on the same writer.
    pub daemon_argument: Option<&'static str>,
    /// From a hook's environment, whether nobody is at the conversation. Such a host would wait for a waiting hook.
    pub is_headless: fn(&Home) -> bool,
    /// The conversations that the host's own files show as open. `None` where those files cannot tell.
    pub open_conversations: fn(&Home) -> Option<Vec<Open>>,
    pub wake: Wake,
    /// The arguments that, after those which resume a conversation, give it a first prompt. `None` for a host that
    /// may lose such a prompt.
    pub first_prompt: Option<fn(&str) -> Vec<String>>,
}

/// How an idle agent is made to go on.
#[derive(Debug, Clone, Copy)]
pub enum Wake {
    /// A hook waits, and ends with status 2 and the message. The host ignores it after so many replies without a
    /// prompt or a call.
    WaitingHook { unprompted_replies_max: u32 },
    /// This program and its arguments queue the message for a conversation.
    Command(fn(&ConversationId, &str) -> Vec<String>),
    /// A prompt is typed into its tmux pane, if the pane's title and screen show an idle agent with an empty input.
    Keys { is_idle: fn(title: &str) -> bool, is_input_empty: fn(screen: &str) -> bool },
    /// Its hooks can only speak once the person has.
    Never,
}

/// A conversation that a process has open, or had when it died.
#[derive(Debug, Clone, PartialEq)]
pub struct Open {
    pub conversation: ConversationId,
    pub process: u32,
    /// When the conversation was opened. A process that started later only has the same id.
    pub opened: Option<SaidAt>,
    pub status: Option<(Signal, SaidAt)>,
}

/// What a host says of its agent, outside the transcript.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Signal {
    Working,
    Idle,
    /// At a permission prompt or a dialog. `call` says what for, if the host does.
    Blocked {
        call: Option<String>,
    },
    Failed(Failure),
    Interrupted,
    Ended,
}

impl Live {
    pub(crate) const fn new(wake: Wake) -> Self {
        Self {
            process_variable: None,
            daemon_argument: None,
            is_headless: |_| false,
            open_conversations: |_| None,
            wake,
            first_prompt: Some(|prompt| vec![prompt.to_owned()]),
        }
    }
}
