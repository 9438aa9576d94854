//! How far an answer got, in words that claim no more than is known.

use owed_hosts::hook::Moment;
use owed_ledger::{Conversation, ConversationId};
use serde::Serialize;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Progress {
    Delivered,
    /// The agent is at work, and a hook passes it on.
    AfterThisTurn,
    InHostsQueue,
    Held(Hold),
}

/// Why an agent cannot be reached.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Hold {
    Closed,
    AtPrompt,
    Interrupted,
    NoHooks,
    NoWaitingHook,
    WokenTooOften,
    TypingNotAllowed,
    NoPane,
    PaneNotReady,
    NeverWoken,
    NoRoute,
    OtherMachine,
    Failed(String),
    /// Sending began, and how it ended is not known.
    Unconfirmed(String),
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Delivery {
    pub conversation: ConversationId,
    pub status: DeliveryStatus,
    /// Sentences that say what happened, and what to do.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeliveryStatus {
    /// The agent has it.
    Delivered,
    /// It will, with no more from the person.
    Queued,
    /// It waits until the person goes back to the conversation.
    Held,
}

impl Delivery {
    pub(super) fn new(conversation: &Conversation, progress: &Progress) -> Self {
        let agent = owed_hosts::agent(conversation.format);
        let (status, text) = match progress {
            Progress::Delivered => (DeliveryStatus::Delivered, format!("Delivered: {agent} has your answer.")),
            Progress::AfterThisTurn => (
                DeliveryStatus::Queued,
                format!("Queued: {agent} is at work, and gets your answer when it finishes this turn."),
            ),
            Progress::InHostsQueue => (
                DeliveryStatus::Queued,
                format!(
                    "Queued: your answer is in {agent}'s own queue, which it reads while that conversation is open."
                ),
            ),
            Progress::Held(hold) => {
                (DeliveryStatus::Held, format!("Held: {}. {}", hold.reason(agent), hold.next_step(conversation)))
            }
        };
        Self { conversation: conversation.id.clone(), status, text }
    }
}

impl Hold {
    pub(crate) fn reason(&self, agent: &str) -> String {
        match self {
            Self::Closed => "that conversation has ended".to_owned(),
            Self::AtPrompt => format!("{agent} is at a permission prompt or a dialog, which takes only your own keys"),
            Self::Interrupted => format!("you interrupted {agent}, so it takes nothing from its queue"),
            Self::NoHooks => format!("no hook of owed has fired in that conversation, so nothing can wake {agent}"),
            Self::NoWaitingHook => format!("no hook is waiting to wake {agent}"),
            Self::WokenTooOften => format!("{agent} has been woken as often in a row as its host allows"),
            Self::TypingNotAllowed => format!("{agent} can be woken only by typing into its tmux pane"),
            Self::NoPane => format!("{agent} can be woken only in a tmux pane, and is in none"),
            Self::PaneNotReady => format!("the pane does not show {agent} idle with an empty input"),
            Self::NeverWoken => format!("nothing but your own message wakes {agent}"),
            Self::NoRoute => "owed cannot reach the agent of such a conversation".to_owned(),
            Self::OtherMachine => "that conversation is on another machine".to_owned(),
            Self::Failed(cause) => format!("waking {agent} failed: {cause}"),
            Self::Unconfirmed(cause) => format!("{agent} may not have it: {cause}"),
        }
    }

    fn next_step(&self, conversation: &Conversation) -> String {
        let open = format!("`owed open {}`", short_id(conversation));
        match self {
            Self::Closed if owed_hosts::takes_first_prompt(conversation.format) => {
                format!("{open} resumes it with your answer.")
            }
            Self::Closed => format!("{open} resumes it, and it gets the answer with your next message."),
            Self::AtPrompt => format!("{open} takes you there."),
            Self::NoHooks => format!("Tell it yourself, or use {open}; `owed setup` adds the hooks."),
            Self::NoWaitingHook => {
                "It gets the answer with your next message; `owed doctor` checks the hooks.".to_owned()
            }
            Self::TypingNotAllowed => {
                "It gets the answer with your next message; `type_into_tmux = true` under [agents] in the settings \
                 allows typing."
                    .to_owned()
            }
            Self::NeverWoken if owed_hosts::hears_at(conversation.format, Moment::Prompt) => {
                format!("It gets the answer with your next message; {open} takes you there.")
            }
            Self::NeverWoken => "It gets the answer once it has replied to your next message.".to_owned(),
            Self::Unconfirmed(_) => format!("If that stays in doubt, your list says so; {open} takes you there."),
            Self::NoRoute => "Tell it yourself.".to_owned(),
            Self::OtherMachine => "It goes there with the next `owed sync` or `owed watch` on each side.".to_owned(),
            _ => format!("It gets the answer with your next message; {open} takes you there."),
        }
    }
}

/// Some hosts' ids begin with the time, so the part before the second dash is needed to tell them apart.
fn short_id(conversation: &Conversation) -> String {
    let id = conversation.id.as_str();
    let end = if owed_transcripts::naming::is_uuid(id) { 13 } else { id.len() };
    owed_ledger::shell_word(&id[..end])
}
