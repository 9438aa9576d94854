//! What hooks have told of a conversation: its process, its pane and the latest signal.
//!
//! It is true of this machine only, so it is a cache and no record.

use owed_engine::{Engine, Result};
use owed_hosts::{Home, Host, Signal};
use owed_ledger::{ConversationId, SaidAt};
use owed_process::Process;
use serde::{Deserialize, Serialize};

use super::pane::Pane;
use crate::environment::with_variables;

const PART: &str = "presence";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Presence {
    pub(crate) process: Option<Process>,
    pub(crate) pane: Option<Pane>,
    pub(super) signal: (Signal, SaidAt),
}

/// What a hook can tell of the host that called it.
#[derive(Debug, Clone, Default)]
pub struct HookCaller {
    pub(crate) process: Option<Process>,
    /// The host named its process, and that has ended since.
    pub(crate) has_gone: bool,
    /// The shell that the host started the hook through, or the host itself.
    pub(crate) parent: Option<Process>,
    pane: Option<Pane>,
    pub(crate) is_headless: bool,
    /// The agent belongs to an `owed run`.
    pub(crate) is_run: bool,
}

impl HookCaller {
    pub fn of_process(host: &Host) -> Self {
        let is_run = std::env::var_os(owed_runner::RUN_VARIABLE).is_some();
        let Some(live) = &host.live else { return Self { is_run, ..Self::default() } };
        let named = live.process_variable.and_then(|name| std::env::var(name).ok()?.parse().ok());
        let process = named.map_or_else(|| Process::caller_named(host.agent), Process::with_id);
        Self {
            process,
            has_gone: named.is_some() && process.is_none(),
            parent: owed_process::parent_id().and_then(Process::with_id),
            // A daemon runs the hooks of every window, with the variables of the one that started it.
            pane: Pane::of_process().filter(|_| !process.is_some_and(|process| is_daemon(host, process))),
            is_headless: with_variables("".as_ref(), |home: &Home| (live.is_headless)(home)),
            is_run,
        }
    }
}

pub(crate) fn is_daemon(host: &Host, process: Process) -> bool {
    host.live.as_ref().and_then(|live| live.daemon_argument).is_some_and(|argument| process.has_argument(argument))
}

pub(super) fn load(engine: &Engine, conversation: &ConversationId) -> Result<Option<Presence>> {
    Ok(engine.store().checkpoint(conversation, PART)?)
}

pub(crate) fn note_hook(
    engine: &Engine,
    conversation: &ConversationId,
    caller: &HookCaller,
    signal: Signal,
) -> Result<()> {
    // A host that repeats itself without naming the call is still at the same prompt.
    if let (Signal::Blocked { call: None }, Some(known)) = (&signal, load(engine, conversation)?)
        && matches!(known.signal, (Signal::Blocked { .. }, at) if at >= engine.activity(conversation)?.activity.moved)
    {
        return Ok(());
    }
    let presence = Presence { process: caller.process, pane: caller.pane.clone(), signal: (signal, engine.said_now()) };
    Ok(engine.store().set_checkpoint(conversation, PART, &presence)?)
}

/// For what owed itself knows, such as that it has just woken the agent.
pub(crate) fn note_signal(engine: &Engine, conversation: &ConversationId, signal: Signal, at: SaidAt) -> Result<()> {
    let Some(known) = load(engine, conversation)?.filter(|known| known.signal.1 <= at) else { return Ok(()) };
    Ok(engine.store().set_checkpoint(conversation, PART, &Presence { signal: (signal, at), ..known })?)
}

pub(crate) fn last_signal_at(engine: &Engine, conversation: &ConversationId) -> Result<Option<SaidAt>> {
    Ok(load(engine, conversation)?.map(|presence| presence.signal.1))
}

pub(crate) fn is_signalled_working(engine: &Engine, conversation: &ConversationId) -> Result<bool> {
    Ok(load(engine, conversation)?.is_some_and(|presence| presence.signal.0 == Signal::Working))
}
