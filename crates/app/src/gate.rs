//! The two ways in which the person reaches a protocol: a turn that their host recorded, and our own prompt.
//!
//! Nothing that an agent can pass as an argument leads to an [`Utterance`]; it can only quote one.

use owed_engine::{Engine, Result, refusals};
use owed_ledger::{AsOf, Conversation};
use owed_protocols::ground::{Channel, Context, Utterance};
use owed_transcripts::redact;

use crate::environment::Caller;

refusals! {
    pub(crate) enum GateRefusal {
        NotThePerson => "only the person can answer, and this is not their terminal",
            "they can reply in the conversation, or run this command themselves";
    }
}

/// A conversation's stored turns, as a protocol may cite them. Sync first.
///
/// Take `context.end(now)` when something is shown; `utterances_after` and `person` then give the replies to it.
pub fn context(engine: &Engine, conversation: &Conversation) -> Result<Context> {
    // Imported and pulled turns can be cited, but only those read here from a host's file speak for the person.
    let id = &conversation.id;
    let is_first_hand = engine.is_first_hand(id)?;
    let history = if is_first_hand { engine.own_history(id) } else { engine.history(id, AsOf::LATEST) };
    let is_hosts = is_first_hand && owed_hosts::is_hosts_own(conversation.format);
    let channel = if is_hosts { Channel::Host } else { Channel::Relayed };
    Ok(Context::new(history.plain_turns()?, channel))
}

/// What was just typed at our prompt, as the person's words. The run keeps them in its own records.
pub fn typed(engine: &Engine, context: &Context, words: &str, caller: Caller) -> Result<Utterance> {
    match caller {
        Caller::Person => Ok(Utterance::typed(context.end(engine.said_now()), &redact(words))),
        Caller::Unknown => Err(GateRefusal::NotThePerson.into()),
    }
}

/// As [`typed`], for the page, where whoever has the token is the person.
pub(crate) fn posted(engine: &Engine, context: &Context, words: &str) -> Utterance {
    Utterance::posted(context.end(engine.said_now()), &redact(words))
}
