//! An answer that the person gives outside the conversation. It is recorded, and then sent to the agent.

use std::collections::BTreeSet;

use owed_engine::{Answered, Engine, Result};
use owed_ledger::{ActId, Item, Side};
use owed_transcripts::redact;
use serde::Serialize;

use super::refusal::SettleRefusal;
use super::{Decision, Verb, record};
use crate::agents::Condition;
use crate::deliver::{self, Delivery};
use crate::environment::Caller;
use crate::gate::GateRefusal;
use crate::items::{self, ItemView};
use crate::quote::ANSWER_CHARS_MAX;
use crate::settings::AgentContext;

#[derive(Debug, Clone)]
pub enum Response {
    Yes,
    No,
    /// The option with this key.
    Option(String),
    /// The words alone.
    Words,
}

#[derive(Debug, Serialize)]
pub struct AnswerSent {
    pub item: ItemView,
    /// `None` where there was nothing for an agent to hear.
    pub delivery: Option<Delivery>,
}

/// As [`answer`], for one line that was typed: an option's key, a plain yes or no, or any words.
pub fn answer_typed(
    engine: &Engine,
    agents: &AgentContext,
    id: &str,
    typed: &str,
    caller: Caller,
) -> Result<AnswerSent> {
    if caller != Caller::Person {
        return Err(GateRefusal::NotThePerson.into());
    }
    let (item, bare) = (items::own_item(engine, id)?, typed.trim().trim_end_matches(['.', '!']));
    let is_one_of = |words: [&str; 2]| words.iter().any(|word| bare.eq_ignore_ascii_case(word));
    let is_one_thing = item.kind.is_ask() && item.options.is_empty() && !owed_readers::is_either_or(&item.text);
    let (response, words) = match item.options.iter().find(|option| option.key.eq_ignore_ascii_case(bare)) {
        Some(option) => (Response::Option(option.key.clone()), ""),
        // Settling refuses it, and says where the options are shown.
        None if !item.options.is_empty() && bare.parse::<u8>().is_ok() => (Response::Option(bare.to_owned()), ""),
        None if is_one_thing && is_one_of(["yes", "y"]) => (Response::Yes, ""),
        None if item.kind.is_ask() && is_one_of(["no", "n"]) => (Response::No, ""),
        None => (Response::Words, typed),
    };
    answer(engine, agents, id, response, words)
}

/// Closes the item as the person, and wakes its agent. Only a front end that knows it has the person may call this.
pub fn answer(engine: &Engine, agents: &AgentContext, id: &str, response: Response, words: &str) -> Result<AnswerSent> {
    let words = words.trim();
    let (answer, chosen) = match response {
        Response::Yes => (Some(Decision::Accepted), Vec::new()),
        Response::No => (Some(Decision::Declined), Vec::new()),
        Response::Option(key) => (None, vec![key]),
        Response::Words if words.is_empty() => return Err(SettleRefusal::EmptyAnswer.into()),
        Response::Words => (None, Vec::new()),
    };
    let item = items::own_item(engine, id)?;
    check_takes_answer(engine, agents, &item)?;
    let verb = Verb::Close { answer, chosen, note: Some(words.to_owned()) };
    let delivery = settle_and_deliver(engine, agents, &[item.id.to_string()], &verb, Caller::Person)?.1.pop();
    Ok(AnswerSent { item: items::find_view(engine, &item.id.to_string())?, delivery })
}

/// As [`settle`](super::settle), and sends each agent the answers that this gave it.
pub(super) fn settle_and_deliver(
    engine: &Engine,
    agents: &AgentContext,
    ids: &[String],
    verb: &Verb,
    caller: Caller,
) -> Result<(Vec<ItemView>, Vec<Delivery>)> {
    let (items, answered) = record(engine, ids, verb, caller)?;
    let asked_in = items.iter().filter(|item| answered.contains(&item.id)).map(|item| &item.conversation);
    let deliveries = BTreeSet::from_iter(asked_in).into_iter().map(|id| deliver::deliver(engine, agents, id));
    let deliveries = deliveries.collect::<Result<_>>()?;
    Ok((items, deliveries))
}

/// A permission prompt takes only the person's own keys, and an answer from here must not seem to approve it.
fn check_takes_answer(engine: &Engine, context: &AgentContext, item: &ItemView) -> Result<()> {
    let id = item.id.short();
    if item.is_closed() {
        return Ok(());
    }
    if item.waits_on != Side::Person || item.escalated {
        return Err(SettleRefusal::TheAgents { id, holder: item.holder.clone() }.into());
    }
    let is_at_prompt = || -> Result<bool> {
        let observed = deliver::observe(engine, context, &engine.find_conversation(item.conversation.as_str())?)?;
        Ok(matches!(observed.condition, Condition::AtPrompt(_)))
    };
    if item.stuck && is_at_prompt()? {
        return Err(SettleRefusal::PermissionPrompt { id }.into());
    }
    Ok(())
}

/// What the agent is to hear of the person's command, if it says anything in answer to the item.
pub(super) fn answer_for_agent(command: ActId, item: &Item, verb: &Verb) -> Result<Option<Answered>> {
    let Verb::Close { answer, chosen, note } = verb else { return Ok(None) };
    let words = note.as_deref().unwrap_or_default().trim();
    let says_something = answer.is_some() || !chosen.is_empty() || !words.is_empty();
    if !says_something || item.holder.side != Side::Person || item.kind.is_gate() {
        return Ok(None);
    }
    if words.chars().count() > ANSWER_CHARS_MAX {
        return Err(SettleRefusal::LongAnswer.into());
    }
    Ok(Some(Answered { command, item: item.id, words: redact(words).into_owned() }))
}
