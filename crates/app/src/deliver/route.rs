//! The way to an agent in its own window. No route starts a second process on its conversation.

use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use owed_engine::{Engine, Result};
use owed_hosts::{Signal, Wake};
use owed_ledger::{ConversationId, SaidAt, clip, one_line};
use owed_process::{End, Limits, Process};

use super::mailbox::Mailbox;
use super::outcome::{Hold, Progress};
use crate::agents::{self, Condition, Observed, Pane};
use crate::settings::AgentContext;

/// All that is ever typed. The message goes by the prompt's hook, so no host can take its words for commands.
const TYPED_PROMPT: &str = "[owed] A message from owed follows.";
const HOOK_PATIENCE: Duration = Duration::from_secs(2);
/// A host starts a process for the prompt's hook, which takes longer than a waiting hook needs.
const KEYS_PATIENCE: Duration = Duration::from_secs(6);
const COMMAND_PATIENCE: Duration = Duration::from_secs(15);
const LOOK_INTERVAL: Duration = Duration::from_millis(50);
const ERROR_CHARS_MAX: usize = 200;

pub(crate) enum Route {
    WaitingHook(Mailbox),
    Command(fn(&ConversationId, &str) -> Vec<String>),
    Keys { mailbox: Mailbox, pane: Pane, process: Process, is_idle: fn(&str) -> bool },
}

impl Route {
    pub(crate) fn to(engine: &Engine, context: &AgentContext, observed: &Observed) -> Result<Self, Hold> {
        let Observed { conversation, condition, presence, .. } = observed;
        let live = owed_hosts::host(conversation.format).and_then(|host| host.live.as_ref());
        if live.is_none() && presence.is_some() && owed_hosts::has_hooks(conversation.format) {
            return Err(Hold::NeverWoken);
        }
        let live = live.filter(|_| owed_hosts::resume_command(conversation).is_some());
        let (live, mailbox) = live.zip(Mailbox::of(engine, &conversation.id)).ok_or(Hold::NoRoute)?;
        let has_waiter = mailbox.waiter().is_some_and(Process::is_running);
        match live.wake {
            _ if observed.is_closed() && !has_waiter => Err(Hold::Closed),
            _ if matches!(condition, Condition::AtPrompt(_) | Condition::AtDialog(_)) => Err(Hold::AtPrompt),
            Wake::Command(_) if *condition == Condition::Interrupted => Err(Hold::Interrupted),
            Wake::Command(words) => Ok(Self::Command(words)),
            _ if presence.is_none() && !has_waiter => Err(Hold::NoHooks),
            Wake::Never => Err(Hold::NeverWoken),
            Wake::WaitingHook { .. } if !has_waiter => Err(Hold::NoWaitingHook),
            Wake::WaitingHook { unprompted_replies_max: most }
                if observed.saved.activity.unprompted_replies >= most =>
            {
                Err(Hold::WokenTooOften)
            }
            Wake::WaitingHook { .. } => Ok(Self::WaitingHook(mailbox)),
            Wake::Keys { .. } if !context.settings.type_into_tmux => Err(Hold::TypingNotAllowed),
            Wake::Keys { is_idle, is_input_empty } => {
                let pane = presence.as_ref().and_then(|presence| presence.pane.clone());
                let (pane, process) = pane.zip(observed.process).ok_or(Hold::NoPane)?;
                let is_ready = matches!(condition, Condition::Idle | Condition::Interrupted | Condition::Failed(_))
                    && shows_idle(&pane, process, is_idle)
                    && pane.screen().is_ok_and(|screen| is_input_empty(&screen));
                if is_ready { Ok(Self::Keys { mailbox, pane, process, is_idle }) } else { Err(Hold::PaneNotReady) }
            }
        }
    }

    /// Unless the result is held, the message has left us for good.
    pub(crate) fn send(&self, engine: &Engine, observed: &Observed, message: &str) -> Result<Progress> {
        let (id, started) = (&observed.conversation.id, engine.said_now());
        let sent = match self {
            Self::WaitingHook(mailbox) => mailbox.put(message).and_then(|()| taken(mailbox, HOOK_PATIENCE)),
            Self::Keys { mailbox, pane, process, is_idle } => mailbox.put(message).and_then(|()| {
                let typed = pane.type_line(TYPED_PROMPT, || shows_idle(pane, *process, *is_idle));
                let patience = if typed.is_ok() { KEYS_PATIENCE } else { Duration::ZERO };
                taken(mailbox, patience).map_err(|untaken| typed.err().unwrap_or(untaken))
            }),
            Self::Command(words) => run(&words(id, message)),
        };
        if let Err(cause) = sent {
            return Ok(Progress::Held(Hold::Failed(cause.to_string())));
        }
        let is_read = match self {
            _ if matches!(observed.condition, Condition::Working | Condition::Stalled) => false,
            Self::Command(_) => observed.presence.is_some() && hook_fires_after(engine, id, started)?,
            Self::WaitingHook(_) | Self::Keys { .. } => true,
        };
        if !is_read {
            return Ok(Progress::InHostsQueue);
        }
        agents::note_signal(engine, id, Signal::Working, started).map(|()| Progress::Delivered)
    }
}

fn shows_idle(pane: &Pane, process: Process, is_idle: fn(&str) -> bool) -> bool {
    pane.passes_keys_to(process) && pane.title().is_ok_and(|title| is_idle(&title))
}

fn taken(mailbox: &Mailbox, patience: Duration) -> io::Result<()> {
    if mailbox.is_taken_within(patience) { Ok(()) } else { Err(io::Error::other("its hook did not take the message")) }
}

/// A host's queue says nothing of when it is read, but the prompt's hook fires then.
fn hook_fires_after(engine: &Engine, conversation: &ConversationId, started: SaidAt) -> Result<bool> {
    let deadline = Instant::now() + HOOK_PATIENCE;
    while Instant::now() < deadline {
        if agents::last_signal_at(engine, conversation)? >= Some(started) {
            return Ok(true);
        }
        thread::sleep(LOOK_INTERVAL);
    }
    Ok(false)
}

fn run(words: &[String]) -> io::Result<()> {
    let (program, mut errors) = (&words[0], tempfile::tempfile()?);
    let mut command = Command::new(program);
    command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors.try_clone()?);
    let limits = Limits { time: COMMAND_PATIENCE, outputs: &[], output_bytes: 0, is_cancelled: &|| false };
    let end = owed_process::run_tethered(command, &limits);
    match end.map_err(|error| io::Error::other(format!("cannot run {program}: {error}")))? {
        End::Exited(status) if status.success() => Ok(()),
        End::Exited(status) => {
            let mut said = Vec::new();
            errors.rewind().and_then(|()| errors.read_to_end(&mut said))?;
            let said = clip(&one_line(&owed_transcripts::redact(&owed_files::text(&said).text)), ERROR_CHARS_MAX);
            Err(io::Error::other(if said.is_empty() { format!("{program} ended with {status}") } else { said }))
        }
        _ => Err(io::Error::other(format!("{program} did not end within {} seconds", COMMAND_PATIENCE.as_secs()))),
    }
}
