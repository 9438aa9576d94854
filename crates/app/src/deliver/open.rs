//! Takes the person to an agent: to its pane if it is running, and otherwise into a resumed conversation.

use std::io;
use std::path::Path;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use owed_engine::{Engine, Result, refusals};
use owed_ledger::{Conversation, SaidAt};
use serde::Serialize;

use crate::agents::{is_daemon, last_signal_at, observe};
use crate::answers::{claim_answers, settle_abandoned};
use crate::environment::Caller;
use crate::letter::{Letter, Stage};
use crate::settings::AgentContext;

const LOOK_INTERVAL: Duration = Duration::from_millis(200);

refusals! {
    enum OpenRefusal {
        NoWayBack => "owed knows no way back into such a conversation", "open it where you held it";
        OtherMachine => "that conversation is on another machine", "run `owed open` there";
        RunningElsewhere { agent: &'static str, process: u32, place: String } =>
            "{agent} has that conversation open in process {process}{place}, and in no tmux pane that owed knows of",
            "switch to its window; resuming it here would give the conversation two writers";
        MayBeOpen => "nothing was resumed", "switch to its window, or close that and run this again";
        NoFolder { folder: String } => "its folder {folder} is gone", "put it back, or resume the conversation by hand";
        CannotRun { program: String, cause: io::Error } => "cannot run {program}: {cause}",
            "check that it is on your PATH; nothing was lost";
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "kebab-case", tag = "opened")]
pub enum Opened {
    Pane {
        pane: String,
    },
    /// The resumed host has since exited.
    Resumed,
    /// Nobody is at a terminal, so this shell command is left for them to run.
    Command {
        command: String,
    },
}

/// `name` is a conversation's id or an item's. `is_closed` asks the person, where owed cannot tell.
pub fn open(
    engine: &Engine,
    context: &AgentContext,
    name: &str,
    caller: Caller,
    is_closed: impl FnOnce() -> bool,
) -> Result<Opened> {
    let conversation = engine.find_conversation(name)?;
    if engine.store().head(&conversation.id)?.is_some_and(|head| !head.is_here()) {
        return Err(OpenRefusal::OtherMachine.into());
    }
    let resume = owed_hosts::resume_command_in_folder(&conversation).ok_or(OpenRefusal::NoWayBack)?;
    let observed = observe(engine, context, &conversation)?;
    let running = observed.process.filter(|_| !observed.is_closed());
    let joins_daemon = owed_hosts::host(conversation.format).zip(running).is_some_and(|(host, it)| is_daemon(host, it));
    if let Some(process) = running.filter(|_| !joins_daemon) {
        let pane = observed.presence.and_then(|presence| presence.pane).filter(|pane| pane.holds(process));
        let Some(pane) = pane else {
            let place = conversation.folder.map(|folder| format!(" in {folder}")).unwrap_or_default();
            let agent = owed_hosts::agent(conversation.format);
            return Err(OpenRefusal::RunningElsewhere { agent, process: process.id, place }.into());
        };
        let cannot_run = |cause| OpenRefusal::CannotRun { program: "tmux".to_owned(), cause };
        pane.show(caller == Caller::Person).map_err(cannot_run)?;
        return Ok(Opened::Pane { pane: pane.id });
    }
    if caller != Caller::Person {
        return Ok(Opened::Command { command: resume });
    }
    if !joins_daemon && !observed.is_closed() && !is_closed() {
        return Err(OpenRefusal::MayBeOpen.into());
    }
    // A live agent may be at a dialog, where a prompt has no place.
    let brings_answers = !joins_daemon && owed_hosts::takes_first_prompt(conversation.format);
    run_resume(engine, &conversation, brings_answers).map(|()| Opened::Resumed)
}

fn run_resume(engine: &Engine, conversation: &Conversation, brings_answers: bool) -> Result<()> {
    let folder = conversation.folder.as_deref().unwrap_or(".");
    if !Path::new(folder).is_dir() {
        return Err(OpenRefusal::NoFolder { folder: folder.to_owned() }.into());
    }
    let mut letter = if brings_answers { claim_answers(engine, &conversation.id, false)? } else { None };
    let words = owed_hosts::resume_words(conversation, letter.as_ref().map(Letter::message));
    let words = words.ok_or(OpenRefusal::NoWayBack)?;
    let cannot_run = |cause| OpenRefusal::CannotRun { program: words[0].clone(), cause };
    letter.iter_mut().try_for_each(|letter| letter.move_to(Stage::Sending)).map_err(owed_store::Error::from)?;
    let started = engine.said_now();
    let mut host = Command::new(&words[0]).args(&words[1..]).current_dir(folder).spawn();
    if let Some(mut letter) = letter {
        if host.as_mut().is_ok_and(|host| has_resumed(engine, conversation, host, started)) {
            letter.discard();
        } else {
            letter.move_to(Stage::Unsent).map_err(owed_store::Error::from)?;
            drop(letter);
            settle_abandoned(engine)?;
        }
    }
    host.and_then(|mut host| host.wait()).map(drop).map_err(|cause| cannot_run(cause).into())
}

/// A host that could not resume ends with an error before any hook fires. This returns as soon as that is known,
/// since we die with the host's terminal.
fn has_resumed(engine: &Engine, conversation: &Conversation, host: &mut Child, started: SaidAt) -> bool {
    loop {
        let status = host.try_wait();
        if last_signal_at(engine, &conversation.id).is_ok_and(|at| at >= Some(started)) {
            return true;
        }
        match status.transpose() {
            Some(status) => return status.is_ok_and(|status| status.success()),
            None => thread::sleep(LOOK_INTERVAL),
        }
    }
}
