//! What an agent may do to the ledger through a tool: promise, ask, and report its own work done.
//!
//! Every act here has the assistant's origin, so nothing that an agent passes can count as the person.

mod locate;

use owed_ledger::{
    Act, AsOf, Attendance, Choice, Conversation, Format, Intent, Item, Ledger, Link, Origin, Reason, Side,
    TEXT_CHARS_MAX, Via, clip,
};
use owed_transcripts::redact;

pub use self::locate::Clues;
use crate::correct::settling_intent;
use crate::records::Command;
use crate::settle::took_effect;
use crate::show::Found;
use crate::{App, Error, Filter, ItemView, Query, Result};

const OPTIONS_MAX: usize = 9;

impl App {
    /// Records work that the conversation's agent takes on.
    pub fn agent_promises(&self, conversation: &Conversation, text: &str) -> Result<ItemView> {
        self.open_as_agent(conversation, Act::new(self.new_id(text), Intent::Promise, Via::Tool, &words(text)?))
    }

    /// Records a question for the person. With options it is an offer, and they are numbered from 1.
    pub fn agent_asks(&self, conversation: &Conversation, text: &str, options: &[String]) -> Result<ItemView> {
        if options.len() > OPTIONS_MAX {
            return Err(Error::refused("there are too many options", format!("give at most {OPTIONS_MAX}")));
        }
        let choice = |(text, key): (&String, usize)| Ok(Choice { key: key.to_string(), text: words(text)? });
        let options = options.iter().zip(1..).map(choice).collect::<Result<Vec<_>>>()?;
        let intent = if options.is_empty() { Intent::Clarify } else { Intent::Offer };
        let act = Act::new(self.new_id(text), intent, Via::Tool, &words(text)?);
        self.open_as_agent(conversation, Act { options, ..act })
    }

    /// Closes an item that the conversation's agent owes. `note` says what was done.
    pub fn agent_reports_done(&self, conversation: &Conversation, id: &str, note: &str) -> Result<ItemView> {
        let Found { held, conversations } = self.find(id)?;
        let (item, agent) = (held.value, self.agent_of(conversation)?);
        if !conversations.contains(&conversation.id) {
            let reason = format!("{} belongs to another conversation", item.id.short());
            return Err(Error::refused(reason, "tell the person, who can close it"));
        }
        check_owed_by(&agent, &item)?;
        let act = Act::new(self.new_id(id), settling_intent(&item), Via::Tool, &words(note)?);
        let act = act.linked(Link::manual(item.id, Reason::ReportedDone));
        let command = Command::new(act.id, format!("done {id}"), Origin::Assistant, &agent, vec![act]);
        let check = |ledgers: &[Ledger]| took_effect(item.id, ledgers);
        self.amend(&conversations, |book| book.command(command.clone()), check)?;
        self.item(&item.id.to_string())
    }

    /// The conversation's listed items, newest first, or those of every conversation in its folder.
    pub fn agent_lists(&self, conversation: &Conversation, whole_folder: bool) -> Result<Vec<ItemView>> {
        let whole_folder = whole_folder && conversation.folder.is_some();
        let filter = Filter { conversation: (!whole_folder).then(|| conversation.id.clone()), ..Filter::default() };
        let mut items = self.list(&Query { filter, ..Query::default() })?;
        items.retain(|item| !whole_folder || item.folder == conversation.folder);
        Ok(items)
    }

    /// The name under which the conversation's agent speaks.
    pub(crate) fn agent_of(&self, conversation: &Conversation) -> Result<String> {
        let may_be_named = conversation.format == Format::NATIVE || conversation.attendance == Attendance::Subagent;
        let turns = if may_be_named { self.history(&conversation.id, AsOf::LATEST).turns()? } else { Vec::new() };
        let latest = turns.into_iter().rfind(|(turn, _)| turn.origin == Origin::Assistant);
        Ok(latest.map_or_else(|| owed_hosts::agent(conversation.format).to_owned(), |(turn, _)| turn.author))
    }

    fn open_as_agent(&self, conversation: &Conversation, act: Act) -> Result<ItemView> {
        let (id, agent) = (act.id, self.agent_of(conversation)?);
        let command = Command::new(id, act.intent.to_string(), Origin::Assistant, &agent, vec![act]);
        // The host may not have written the conversation's first turn yet.
        self.write(std::slice::from_ref(conversation), |book| book.command(command.clone()), |_| Ok(()))?;
        self.item(&id.to_string())
    }
}

/// The kernel trusts a command to speak for its whole side, which is too much for one agent among several.
fn check_owed_by(agent: &str, item: &Item) -> Result<()> {
    let id = item.id.short();
    let (reason, hint) = match item.closing() {
        Some(closing) => (format!("{id} is already closed ({})", closing.outcome.name()), "nothing more is needed"),
        None if item.holder.side == Side::Person => {
            (format!("{id} waits on the person, and only they can settle it"), "ask them in your reply")
        }
        None if item.addressed && item.holder.name != agent => {
            (format!("{id} is owed by {}", item.holder.name), "leave it open until they report")
        }
        None => return Ok(()),
    };
    Err(Error::refused(reason, hint))
}

fn words(text: &str) -> Result<String> {
    let words = clip(&redact(text), TEXT_CHARS_MAX);
    if words.is_empty() { Err(Error::refused("the text is empty", "say it in one sentence")) } else { Ok(words) }
}
