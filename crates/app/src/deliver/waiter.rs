//! The hook that waits while its agent is idle, and ends with a message that wakes it.

use std::path::Path;
use std::thread;
use std::time::Duration;

use owed_engine::{Engine, Result};
use owed_ledger::ConversationId;
use owed_process::Process;

use super::mailbox::Mailbox;
use crate::agents::{self, HookCaller};
use crate::answers::claim_answers;
use crate::letter::Letter;

const LOOK_INTERVAL: Duration = Duration::from_millis(200);
/// Looking at processes costs more than looking at the mailbox.
const LOOKS_BETWEEN_CHECKS: u32 = 5;

/// What a waiting hook does first.
#[derive(Debug)]
pub enum WaiterStart {
    /// Nobody could be woken, or waiting would hold the host up.
    Leave,
    /// These answers were there already.
    Wake(Letter),
    Wait,
}

/// Makes this process the conversation's one waiter. `may_tell` lets it pass on the answers that are due.
pub(crate) fn begin_waiting(engine: &Engine, conversation: &ConversationId, may_tell: bool) -> Result<WaiterStart> {
    let Some((mailbox, own)) = Mailbox::of(engine, conversation).zip(Process::with_id(std::process::id())) else {
        return Ok(WaiterStart::Leave);
    };
    // First, so that an answer given meanwhile finds either the mailbox or the claim below.
    mailbox.set_waiter(own).map_err(owed_store::Error::from)?;
    // Until the stop's own hook has run, the answers are left to it, or it would remind the agent without them.
    let claim = if may_tell && !agents::is_signalled_working(engine, conversation)? {
        claim_answers(engine, conversation, false)?
    } else {
        None
    };
    Ok(claim.map_or(WaiterStart::Wait, WaiterStart::Wake))
}

/// The letter to wake the agent with. `None` once the host has gone, or another waiter has taken over.
///
/// It opens no store, so that waiting costs next to nothing.
pub fn wait(store: &Path, conversation: &ConversationId, caller: &HookCaller) -> Option<Letter> {
    let mailbox = Mailbox::beside(store, conversation);
    let is_current = || mailbox.waiter().is_some_and(|waiter| waiter.id == std::process::id());
    let watched = [caller.process, caller.parent];
    while !caller.has_gone && watched.iter().flatten().all(|process| process.is_running()) {
        for _ in 0..LOOKS_BETWEEN_CHECKS {
            if !is_current() {
                return None;
            }
            if let Some(letter) = mailbox.take() {
                mailbox.dismiss_waiter();
                return Some(letter);
            }
            thread::sleep(LOOK_INTERVAL);
        }
    }
    if is_current() {
        mailbox.dismiss_waiter();
    }
    None
}
