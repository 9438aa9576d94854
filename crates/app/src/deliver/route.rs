//! The way to an agent in its own window. No route starts a second process on its conversation.

use std::fs::File;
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
use crate::letter::{Contents, Letter, Stage};
use crate::settings::AgentContext;

/// All that is ever typed. The message goes by the prompt's hook, so no host can take its words for commands.
const TYPED_PROMPT: &str = "[owed] A message from owed follows.";
const HOOK_PATIENCE: Duration = Duration::from_secs(2);
/// A host starts a process for the prompt's hook, which takes longer than a waiting hook needs.
const KEYS_PATIENCE: Duration = Duration::from_secs(6);
const COMMAND_PATIENCE: Duration = Duration::from_secs(15);
const LOOK_INTERVAL: Duration = Duration::from_millis(50);
const MAIL_INTERVAL: Duration = Duration::from_millis(20);
const ERROR_CHARS_MAX: usize = 200;

pub(crate) enum Route {
    WaitingHook,
    Command(fn(&ConversationId, &str) -> Vec<String>),
    Keys { pane: Pane, process: Process, is_idle: fn(&str) -> bool },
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
            Wake::WaitingHook { .. } => Ok(Self::WaitingHook),
            Wake::Keys { .. } if !context.settings.type_into_tmux => Err(Hold::TypingNotAllowed),
            Wake::Keys { is_idle, is_input_empty } => {
                let pane = presence.as_ref().and_then(|presence| presence.pane.clone());
                let (pane, process) = pane.zip(observed.process).ok_or(Hold::NoPane)?;
                let is_ready = matches!(condition, Condition::Idle | Condition::Interrupted | Condition::Failed(_))
                    && shows_idle(&pane, process, is_idle)
                    && pane.screen().is_ok_and(|screen| is_input_empty(&screen));
                if is_ready { Ok(Self::Keys { pane, process, is_idle }) } else { Err(Hold::PaneNotReady) }
            }
        }
    }

    /// Unless the result is held, the message has left us for good.
    pub(crate) fn send(&self, engine: &Engine, observed: &Observed, message: &str) -> Result<Progress> {
        let conversation = observed.conversation.id.clone();
        let contents = Contents { conversation, message: message.to_owned(), answers: Vec::new() };
        match Letter::write(engine.store_path(), contents) {
            Ok(letter) => self.send_letter(engine, observed, letter),
            Err(cause) => Ok(Progress::Held(failed(cause))),
        }
    }

    /// A letter that is held is left abandoned.
    pub(super) fn send_letter(&self, engine: &Engine, observed: &Observed, mut letter: Letter) -> Result<Progress> {
        let (id, started) = (&observed.conversation.id, engine.said_now());
        let sent = match self {
            Self::WaitingHook => post(&mut letter, HOOK_PATIENCE, || Ok(())),
            Self::Keys { pane, process, is_idle } => post(&mut letter, KEYS_PATIENCE, || {
                pane.type_line(TYPED_PROMPT, || shows_idle(pane, *process, *is_idle))
            }),
            Self::Command(words) => run(&words(id, letter.message()), letter),
        };
        if let Err(hold) = sent {
            return Ok(Progress::Held(hold));
        }
        let is_read = match self {
            _ if matches!(observed.condition, Condition::Working | Condition::Stalled) => false,
            Self::Command(_) => observed.presence.is_some() && hook_fires_after(engine, id, started)?,
            Self::WaitingHook | Self::Keys { .. } => true,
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

fn failed(cause: impl ToString) -> Hold {
    Hold::Failed(cause.to_string())
}

/// Leaves the letter for a hook, which `summon` has the host start, and takes it back if none comes in time.
fn post(letter: &mut Letter, patience: Duration, summon: impl FnOnce() -> io::Result<()>) -> Result<(), Hold> {
    letter.move_to(Stage::Posted).map_err(failed)?;
    let summoned = summon();
    let deadline = Instant::now() + patience;
    while summoned.is_ok() && !letter.has_arrived() && Instant::now() < deadline {
        thread::sleep(MAIL_INTERVAL);
    }
    match letter.move_to(Stage::Unsent) {
        Ok(()) => Err(summoned.map_or_else(failed, |()| failed("its hook did not take the message"))),
        Err(_) if letter.has_arrived() => Ok(()),
        Err(_) => Err(Hold::Unconfirmed("its hook took the message, and did not finish".to_owned())),
    }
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

/// Only a program that does not start, or ends with an error of its own, is known to have sent nothing.
fn run(words: &[String], mut letter: Letter) -> Result<(), Hold> {
    let (program, errors) = (&words[0], tempfile::tempfile().map_err(failed)?);
    let mut command = Command::new(program);
    command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(errors.try_clone().map_err(failed)?);
    let limits = Limits { time: COMMAND_PATIENCE, outputs: &[], output_bytes: 0, is_cancelled: &|| false };
    letter.move_to(Stage::Sending).map_err(failed)?;
    let cause = match owed_process::run_tethered(command, &limits) {
        Ok(End::Exited(status)) if status.success() => {
            letter.discard();
            return Ok(());
        }
        Ok(End::Exited(status)) if status.code().is_some() => {
            complaint(errors).unwrap_or_else(|| format!("{program} ended with {status}"))
        }
        Ok(End::Exited(status)) => return Err(Hold::Unconfirmed(format!("{program} ended with {status}"))),
        Ok(_) => {
            let seconds = COMMAND_PATIENCE.as_secs();
            return Err(Hold::Unconfirmed(format!("{program} did not end within {seconds} seconds")));
        }
        Err(error) => format!("cannot run {program}: {error}"),
    };
    Err(if letter.move_to(Stage::Unsent).is_ok() { Hold::Failed(cause) } else { Hold::Unconfirmed(cause) })
}

fn complaint(mut errors: File) -> Option<String> {
    let mut said = Vec::new();
    errors.rewind().and_then(|()| errors.read_to_end(&mut said)).ok()?;
    let said = clip(&one_line(&owed_transcripts::redact(&owed_files::text(&said).text)), ERROR_CHARS_MAX);
    (!said.is_empty()).then_some(said)
}
