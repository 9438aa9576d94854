//! What an agent may do to the ledger through a tool: promise, ask, propose a check, and report its own work done.
//!
//! Every act here has the assistant's origin, so nothing that an agent passes can count as the person.

mod locate;

use owed_engine::{Command, Engine, FoundItem, Result, refusals};
use owed_ledger::{
    Act, AsOf, Attendance, Choice, Conversation, Format, Intent, Item, Ledger, Link, Origin, Reason, Side,
    TEXT_CHARS_MAX, Via, clip,
};
use owed_transcripts::redact;

pub use self::locate::{Clues, calling_conversation};
use crate::expect::check_act;
use crate::items::{self, Filter, ItemView, Query};
use crate::settle::took_effect;

refusals! {
    enum AgentRefusal {
        TooManyOptions => "there are too many options", "give at most {OPTIONS_MAX}";
        OtherConversations { id: String } => "{id} belongs to another conversation", "tell the person, who can close it";
        AlreadyClosed { id: String, outcome: &'static str } => "{id} is already closed ({outcome})", "nothing more is needed";
        ThePersons { id: String } => "{id} waits on the person, and only they can settle it", "ask them in your reply";
        AnotherAgents { id: String, holder: String } => "{id} is owed by {holder}", "leave it open until they report";
        EmptyText => "the text is empty", "say it in one sentence";
        NoConversation => "no conversation is known in this folder", "`owed doctor` shows which transcripts are found";
    }
}

const OPTIONS_MAX: usize = 9;

/// Records work that the conversation's agent takes on, perhaps as a part of something that it owes.
pub fn promise(engine: &Engine, conversation: &Conversation, text: &str, part_of: Option<&str>) -> Result<ItemView> {
    let parent =
        part_of.map(|whole| own_work(engine, conversation, whole)).transpose()?.map(|(found, _)| found.held.value.id);
    let act = Act::new(engine.new_id(text), Intent::Promise, Via::Tool, &words(text)?);
    open_as_agent(engine, conversation, Act { parent, ..act })
}

/// Records a question for the person. With options it is an offer, and they are numbered from 1.
pub fn ask_person(engine: &Engine, conversation: &Conversation, text: &str, options: &[String]) -> Result<ItemView> {
    if options.len() > OPTIONS_MAX {
        return Err(AgentRefusal::TooManyOptions.into());
    }
    let choice = |(text, key): (&String, usize)| Ok(Choice { key: key.to_string(), text: words(text)? });
    let options = options.iter().zip(1..).map(choice).collect::<Result<Vec<_>>>()?;
    let intent = if options.is_empty() { Intent::Clarify } else { Intent::Offer };
    let act = Act::new(engine.new_id(text), intent, Via::Tool, &words(text)?);
    open_as_agent(engine, conversation, Act { options, ..act })
}

/// Closes an item that the conversation's agent owes. `note` says what was done.
pub fn report_done(engine: &Engine, conversation: &Conversation, id: &str, note: &str) -> Result<ItemView> {
    bear_on_own_work(engine, conversation, id, "done", |item| {
        let act = Act::new(engine.new_id(id), item.settling_intent(), Via::Tool, &words(note)?);
        Ok(act.linked(Link::manual(item.id, Reason::ReportedDone)))
    })
}

/// Proposes a check for an item that the conversation's agent owes. Nothing runs until the person accepts it.
pub fn propose_check(engine: &Engine, conversation: &Conversation, id: &str, check: &str) -> Result<ItemView> {
    bear_on_own_work(engine, conversation, id, "propose check", |item| {
        check_act(engine, item, check, Reason::CheckProposed)
    })
}

fn bear_on_own_work(
    engine: &Engine,
    conversation: &Conversation,
    id: &str,
    verb: &str,
    act: impl Fn(&Item) -> Result<Act>,
) -> Result<ItemView> {
    let (FoundItem { held, conversations }, agent) = own_work(engine, conversation, id)?;
    let act = act(&held.value)?;
    let command = Command::new(act.id, format!("{verb} {id}"), Origin::Assistant, &agent, vec![act]);
    let check = |ledgers: &[Ledger]| took_effect(held.value.id, ledgers);
    engine.amend(&conversations, |book| book.command(command.clone()), check)?;
    items::find_view(engine, &held.value.id.to_string())
}

/// An item that the conversation's agent owes, and that agent's name.
fn own_work(engine: &Engine, conversation: &Conversation, id: &str) -> Result<(FoundItem, String)> {
    let (found, agent) = (engine.find_item(id)?, agent_of(engine, conversation)?);
    if !found.conversations.contains(&conversation.id) {
        return Err(AgentRefusal::OtherConversations { id: found.held.value.id.short() }.into());
    }
    check_owed_by(&agent, &found.held.value)?;
    Ok((found, agent))
}

/// The conversation's listed items, newest first, or those of every conversation in its folder.
pub fn list_items(engine: &Engine, conversation: &Conversation, whole_folder: bool) -> Result<Vec<ItemView>> {
    let whole_folder = whole_folder && conversation.folder.is_some();
    let filter = Filter { conversation: (!whole_folder).then(|| conversation.id.clone()), ..Filter::default() };
    let mut items = items::list(engine, &Query { filter, ..Query::default() })?;
    items.retain(|item| !whole_folder || item.folder == conversation.folder);
    Ok(items)
}

/// The name under which the conversation's agent speaks.
pub(crate) fn agent_of(engine: &Engine, conversation: &Conversation) -> Result<String> {
    let may_be_named = conversation.format == Format::NATIVE || conversation.attendance == Attendance::Subagent;
    let turns = if may_be_named { engine.history(&conversation.id, AsOf::LATEST).turns()? } else { Vec::new() };
    let latest = turns.into_iter().rfind(|(turn, _)| turn.origin == Origin::Assistant);
    Ok(latest.map_or_else(|| owed_hosts::agent(conversation.format).to_owned(), |(turn, _)| turn.author))
}

fn open_as_agent(engine: &Engine, conversation: &Conversation, act: Act) -> Result<ItemView> {
    let (id, agent) = (act.id, agent_of(engine, conversation)?);
    let command = Command::new(id, act.intent.to_string(), Origin::Assistant, &agent, vec![act]);
    // The host may not have written the conversation's first turn yet.
    engine.write_one(conversation, |book| book.command(command.clone()))?;
    items::find_view(engine, &id.to_string())
}

/// The kernel trusts a command to speak for its whole side, which is too much for one agent among several.
fn check_owed_by(agent: &str, item: &Item) -> Result<(), AgentRefusal> {
    let (id, holder) = (item.id.short(), item.holder.name.clone());
    match item.closing() {
        Some(closing) => Err(AgentRefusal::AlreadyClosed { id, outcome: closing.outcome.name() }),
        None if item.holder.side == Side::Person => Err(AgentRefusal::ThePersons { id }),
        None if item.addressed && holder != agent => Err(AgentRefusal::AnotherAgents { id, holder }),
        None => Ok(()),
    }
}

fn words(text: &str) -> Result<String> {
    let words = clip(&redact(text), TEXT_CHARS_MAX);
    if words.is_empty() { Err(AgentRefusal::EmptyText.into()) } else { Ok(words) }
}
