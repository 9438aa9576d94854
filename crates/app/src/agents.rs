//! What each agent is doing, and which are stuck. docs/agents.md gives the rules.

mod condition;
mod observe;
mod pane;
mod presence;
mod stuck;
mod view;

pub use self::condition::KnownFrom;
pub(crate) use self::condition::{Condition, Life};
pub(crate) use self::observe::{Observed, last_prompt_at, observe};
pub(crate) use self::pane::Pane;
pub use self::presence::HookCaller;
pub(crate) use self::presence::{is_daemon, is_signalled_working, last_signal_at, note_hook, note_signal};
pub(crate) use self::stuck::{
    RAISED_WITHIN_MICROS, has_an_agent, holds_agent_up, is_in_open_dialog, note_stuck, note_stuck_in, open_transcripts,
};
pub(crate) use self::view::views;
pub use self::view::{AgentState, AgentView, agents};
