//! Takes the person's answers to their agents, and the person to an agent. docs/agents.md gives the rules.

mod mailbox;
mod open;
mod outcome;
mod route;
mod waiter;

use owed_engine::{Engine, Result};
use owed_ledger::ConversationId;

pub(crate) use self::mailbox::Mailbox;
pub use self::open::{Opened, open};
pub use self::outcome::{Delivery, DeliveryStatus};
pub(crate) use self::outcome::{Hold, Progress};
pub(crate) use self::route::Route;
pub(crate) use self::waiter::begin_waiting;
pub use self::waiter::{WaiterStart, wait};
use crate::agents::{Condition, Observed, observe};
use crate::answers::{self, claim_answers};
use crate::settings::AgentContext;

/// Sends a conversation's agent the answers that it has yet to hear, and says how far they got.
pub(crate) fn deliver(engine: &Engine, context: &AgentContext, id: &ConversationId) -> Result<Delivery> {
    let head = engine.store().head(id)?.ok_or_else(|| owed_engine::Error::NoSuchConversation(id.to_string()))?;
    let progress = if head.is_here() {
        send_answers(engine, context, &observe(engine, context, &head.conversation)?)?
    } else {
        Progress::Held(Hold::OtherMachine)
    };
    Ok(Delivery::new(&head.conversation, &progress))
}

/// Sends the answers that wait for an idle agent, such as those given on another machine. Returns whom it woke.
pub(crate) fn deliver_waiting(engine: &Engine, context: &AgentContext) -> Result<Vec<ConversationId>> {
    let mut woken = Vec::new();
    for id in answers::conversations_with_answers(engine)? {
        let Some(head) = engine.store().head(&id)?.filter(|head| head.is_here()) else { continue };
        let observed = observe(engine, context, &head.conversation)?;
        // Nobody is there to see a failure, so only a hook that is known to wait is used.
        let is_waiting = observed.condition == Condition::Idle
            && matches!(Route::to(engine, context, &observed), Ok(Route::WaitingHook));
        if is_waiting
            && answers::has_answers(engine, &id)?
            && send_answers(engine, context, &observed)? == Progress::Delivered
        {
            woken.push(id);
        }
    }
    Ok(woken)
}

fn send_answers(engine: &Engine, context: &AgentContext, observed: &Observed) -> Result<Progress> {
    let id = &observed.conversation.id;
    if observed.condition == Condition::Working && observed.presence.is_some() && !observed.is_closed() {
        return Ok(Progress::AfterThisTurn);
    }
    let route = match Route::to(engine, context, observed) {
        Ok(route) => route,
        Err(hold) => return Ok(Progress::Held(hold)),
    };
    // A hook that fired just now may have taken them.
    let Some(letter) = claim_answers(engine, id, false)? else { return Ok(Progress::Delivered) };
    match route.send_letter(engine, observed, letter)? {
        Progress::Held(hold) => answers::settle_abandoned(engine).map(|()| Progress::Held(hold)),
        // One message holds only so much.
        Progress::Delivered if answers::has_answers(engine, id)? => Ok(Progress::AfterThisTurn),
        progress => Ok(progress),
    }
}
