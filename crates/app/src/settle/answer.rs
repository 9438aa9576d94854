//! An answer that the person gives outside the conversation. It is recorded, and then sent to the agent.

use std::collections::BTreeSet;

use owed_engine::{Answered, Engine, Result};
use owed_ledger::{ActId, ConversationId, Item, ItemKind, Side};
use owed_transcripts::redact;
use serde::Serialize;

use super::refusal::SettleRefusal;
use super::{Decision, Verb, record};
use crate::agents::{self, Condition, Life, Observed, last_prompt_at};
use crate::deliver::{self, Delivery, DeliveryStatus};
use crate::environment::{Caller, Environment};
use crate::gate::GateRefusal;
use crate::items::{self, ItemView};
use crate::quote::ANSWER_CHARS_MAX;
use crate::run::{self, Answerer, Reply};
use crate::settings::AgentContext;

#[derive(Debug, Clone)]
pub enum Response {
    Yes,
    No,
    /// The option with this key.
    Option(String),
    /// The options with these keys, where the question allows several.
    Options(Vec<String>),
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
    let keys: Vec<String> = bare.split([',', ' ']).filter(|key| !key.is_empty()).map(str::to_owned).collect();
    let (response, words) = match item.options.iter().find(|option| option.key.eq_ignore_ascii_case(bare)) {
        Some(option) => (Response::Option(option.key.clone()), ""),
        None if names_options(&item, &keys) => (Response::Options(keys), ""),
        // Settling refuses it, and says where the options are shown.
        None if !item.options.is_empty() && bare.parse::<u8>().is_ok() => (Response::Option(bare.to_owned()), ""),
        None if is_one_thing && is_one_of(["yes", "y"]) => (Response::Yes, ""),
        None if item.kind.is_ask() && is_one_of(["no", "n"]) => (Response::No, ""),
        None => (Response::Words, typed),
    };
    answer(engine, agents, id, response, words)
}

fn names_options(item: &ItemView, keys: &[String]) -> bool {
    item.multi_select && keys.iter().all(|key| item.options.iter().any(|option| option.key == *key))
}

/// Closes the item as the person, and wakes its agent. Only a front end that knows it has the person may call this.
pub fn answer(engine: &Engine, agents: &AgentContext, id: &str, response: Response, words: &str) -> Result<AnswerSent> {
    let words = words.trim();
    let (answer, chosen) = match response {
        Response::Yes => (Some(Decision::Accepted), Vec::new()),
        Response::No => (Some(Decision::Declined), Vec::new()),
        Response::Option(key) => (None, vec![key]),
        Response::Options(keys) if !keys.is_empty() => (None, keys),
        Response::Words | Response::Options(_) if words.is_empty() => return Err(SettleRefusal::EmptyAnswer.into()),
        Response::Words | Response::Options(_) => (None, Vec::new()),
    };
    if redact(words) != words {
        return Err(SettleRefusal::SecretInAnswer.into());
    }
    let item = items::own_item(engine, id)?;
    if item.kind == ItemKind::Reservation && !item.is_closed() && chosen.is_empty() {
        return answer_a_run(engine, &item, Reply { agrees: answer.map(|it| it == Decision::Accepted), words });
    }
    check_takes_answer(engine, agents, &item)?;
    let verb = Verb::Close { answer, chosen, note: Some(words.to_owned()) };
    let delivery = settle_and_deliver(engine, agents, &[item.id.to_string()], &verb, Caller::Person)?.1.pop();
    Ok(AnswerSent { item: items::find_view(engine, &item.id.to_string())?, delivery })
}

fn answer_a_run(engine: &Engine, item: &ItemView, reply: Reply<'_>) -> Result<AnswerSent> {
    let id = item.id.to_string();
    let change = run::answer_run(engine, &id, reply, Answerer::Caller(Caller::Person), &Environment::of_process()?)?;
    let is_live = change.report.state == owed_runner::State::Running;
    let status = if is_live { DeliveryStatus::Queued } else { DeliveryStatus::Held };
    let delivery =
        Delivery { conversation: item.conversation.clone(), status, text: run::report::consequence(&change) };
    Ok(AnswerSent { item: items::find_view(engine, &id)?, delivery: Some(delivery) })
}

/// As [`settle`](super::settle), and sends each agent the answers that this gave it.
pub(super) fn settle_and_deliver(
    engine: &Engine,
    agents: &AgentContext,
    ids: &[String],
    verb: &Verb,
    caller: Caller,
) -> Result<(Vec<ItemView>, Vec<Delivery>)> {
    if says_something(verb) {
        let named = ids.iter().filter_map(|id| engine.find_item(id).ok()).map(|found| found.held);
        let stuck = items::views_of(engine, named.filter(|held| held.value.is_stuck()).collect())?;
        stuck.iter().try_for_each(|item| check_is_no_prompt(engine, agents, item))?;
    }
    let (items, answered) = record(engine, ids, verb, caller)?;
    let answered = items.iter().filter(|item| answered.contains(&item.id));
    let askers: BTreeSet<_> = answered.map(|item| asker(engine, agents, item)).collect::<Result<_>>()?;
    let deliveries = askers.iter().map(|id| deliver::deliver(engine, agents, id));
    Ok((items, deliveries.collect::<Result<_>>()?))
}

/// A fork repeats the question, and may have gone on to other work while the original still waits for its answer.
fn asker(engine: &Engine, context: &AgentContext, item: &ItemView) -> Result<ConversationId> {
    let mut copies = Vec::from_iter(engine.find_item(&item.id.to_string())?.conversations);
    if copies.len() > 1 {
        copies.sort_by_key(|id| *id != item.conversation);
        for id in copies {
            let is_running = observe(engine, context, &id)?.life == Life::Running;
            if is_running && last_prompt_at(engine, &id)? <= item.order.0 {
                return Ok(id);
            }
        }
    }
    Ok(item.conversation.clone())
}

fn check_takes_answer(engine: &Engine, context: &AgentContext, item: &ItemView) -> Result<()> {
    let id = item.id.short();
    if item.is_closed() {
        return Ok(());
    }
    if item.waits_on != Side::Person || item.escalated {
        return Err(SettleRefusal::TheAgents { id, holder: item.holder.clone() }.into());
    }
    // Closing the question would take it off the list, and leave its agent at the dialog.
    if is_at_live_dialog(engine, context, item)? {
        return Err(SettleRefusal::OpenDialog { id }.into());
    }
    Ok(())
}

/// A permission prompt takes only the person's own keys, and words from here must not seem to approve it.
fn check_is_no_prompt(engine: &Engine, context: &AgentContext, item: &ItemView) -> Result<()> {
    if is_at_permission_prompt(engine, context, item)? {
        return Err(SettleRefusal::PermissionPrompt { id: item.id.short() }.into());
    }
    Ok(())
}

/// Whether its agent waits at a prompt or a dialog, so that an answer from anywhere else would be refused.
pub fn is_answered_only_in_host(engine: &Engine, context: &AgentContext, item: &ItemView) -> Result<bool> {
    Ok(item.awaits_you()
        && (is_at_permission_prompt(engine, context, item)? || is_at_live_dialog(engine, context, item)?))
}

fn is_at_live_dialog(engine: &Engine, context: &AgentContext, item: &ItemView) -> Result<bool> {
    Ok(agents::is_in_open_dialog(engine, item)? && observe(engine, context, &item.conversation)?.life == Life::Running)
}

fn is_at_permission_prompt(engine: &Engine, context: &AgentContext, item: &ItemView) -> Result<bool> {
    Ok(item.stuck
        && !item.is_closed()
        && matches!(observe(engine, context, &item.conversation)?.condition, Condition::AtPrompt(_)))
}

fn observe(engine: &Engine, context: &AgentContext, id: &ConversationId) -> Result<Observed> {
    agents::observe(engine, context, &engine.find_conversation(id.as_str())?)
}

fn says_something(verb: &Verb) -> bool {
    let Verb::Close { answer, chosen, note } = verb else { return false };
    answer.is_some() || !chosen.is_empty() || note.as_ref().is_some_and(|note| !note.trim().is_empty())
}

/// What the agent is to hear of the person's command, if it says anything in answer to the item.
pub(super) fn answer_for_agent(command: ActId, item: &Item, verb: &Verb) -> Result<Option<Answered>> {
    let Verb::Close { note, .. } = verb else { return Ok(None) };
    let words = note.as_deref().unwrap_or_default().trim();
    if !says_something(verb) || item.holder.side != Side::Person || item.kind.is_gate() {
        return Ok(None);
    }
    if words.chars().count() > ANSWER_CHARS_MAX {
        return Err(SettleRefusal::LongAnswer.into());
    }
    Ok(Some(Answered { command, item: item.id, words: redact(words).into_owned() }))
}
