//! The shape of the conversation so far. An exchange is a prompt and all that follows until the next.

use owed_ledger::{Act, Event, Intent, Item, ItemId, ItemKind, Origin, Reason, ToolEffect, Turn, Via};
use serde::{Deserialize, Serialize};

use crate::cues::Cue;
use crate::remember;
use crate::shipping::Shipped;
use crate::text::Document;

const PROMPTS_MAX: usize = 24;
const ACCEPTED_MAX: usize = 8;
const REPLY_BYTES_MAX: usize = 1500;
const PEOPLE_MAX: usize = 32;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct History {
    /// The positions of the latest prompts, oldest first.
    prompts: Vec<u32>,
    /// What was accepted in this exchange.
    pub(crate) accepted: Vec<ItemId>,
    /// The positions of an agent's latest call, and of its latest call that changed a file.
    last_call: Option<u32>,
    last_write: Option<u32>,
    /// The agent's latest message ended with a call.
    is_busy: bool,
    last_task_change: u32,
    /// The position of the person's latest words or command, queued or not.
    last_heard: Option<u32>,
    /// The positions of the agent's latest words, the latest message typed while it was busy, and the latest summary.
    last_spoken: Option<u32>,
    last_queued: Option<u32>,
    last_compaction: Option<u32>,
    /// How many of the agent's messages in this exchange have made a call.
    pub(crate) exchange_calls: usize,
    pub(crate) shipped: Shipped,
    people: Vec<String>,
    /// The end of the latest reply with an ask, since the ask may say no more than "Shall I do that?".
    pub(crate) reply: String,
}

impl History {
    /// Notes the turn's events before its words are read, since the events bear on what the words mean.
    pub(crate) fn note_events(&mut self, turn: &Turn, position: u32) {
        self.shipped.note(turn, position);
        if turn.events.contains(&Event::Compacted) {
            self.last_compaction = Some(position);
        }
    }

    pub(crate) fn note(&mut self, turn: &Turn, position: u32, acts: &[Act]) {
        if self.begins_exchange(turn) {
            remember(&mut self.prompts, position, PROMPTS_MAX);
            self.accepted.clear();
            self.exchange_calls = 0;
        } else if is_heard(turn) {
            self.last_queued = Some(position);
        }
        if turn.origin == Origin::Assistant && turn.is_speech() {
            self.last_spoken = Some(position);
        }
        if turn.origin.is_prompt() && !self.is_person(&turn.author) {
            remember(&mut self.people, turn.author.clone(), PEOPLE_MAX);
        }
        if turn.events.iter().any(is_call) {
            self.last_call = Some(position);
            self.exchange_calls += 1;
        }
        if turn.events.iter().any(is_write) {
            self.last_write = Some(position);
        }
        if turn.events.iter().any(|event| matches!(event, Event::Task(_) | Event::TaskList(_))) {
            self.last_task_change = position;
        }
        if turn.origin == Origin::Assistant {
            self.is_busy = turn.events.iter().any(is_call);
        }
        if is_heard(turn) {
            self.last_heard = Some(position);
        }
        if !turn.origin.is_prompt() && acts.iter().any(Act::is_ask) {
            let ending = turn.text.floor_char_boundary(turn.text.len().saturating_sub(REPLY_BYTES_MAX));
            turn.text[ending..].clone_into(&mut self.reply);
        }
        let acceptances = acts.iter().filter(|act| matches!(act.intent, Intent::Accept | Intent::Approve));
        for link in acceptances.flat_map(|act| &act.links).filter(|_| turn.origin.is_prompt()) {
            remember(&mut self.accepted, link.target, ACCEPTED_MAX);
        }
    }

    /// Whether the person took the floor, as opposed to pressing a key or adding a word while the agent worked.
    pub(crate) fn begins_exchange(&self, turn: &Turn) -> bool {
        is_heard(turn) && !(self.is_busy && turn.events.contains(&Event::Queued))
    }

    /// How many prompts have come since the item opened, up to [`PROMPTS_MAX`].
    pub(crate) fn age(&self, item: &Item) -> usize {
        // A task's age counts from the latest change to the task list.
        let is_task = item.via == Via::Tool && item.kind == ItemKind::Promise;
        let since = if is_task { self.last_task_change } else { item.opened.position };
        self.prompts.iter().rev().take_while(|&&position| position > since).count()
    }

    /// Whether the person has said anything at all since the item opened.
    pub(crate) fn heard_since(&self, item: &Item) -> bool {
        self.last_heard > Some(item.opened.position)
    }

    /// Whether an agent has made a call since the item's words were written.
    pub(crate) fn worked_since(&self, item: &Item) -> bool {
        self.last_call >= Some(item.opened.position)
    }

    pub(crate) fn wrote_since(&self, item: &Item) -> bool {
        self.last_write >= Some(item.opened.position)
    }

    /// Whether the agent has said more since the message that opened the item.
    pub(crate) fn spoke_since(&self, item: &Item) -> bool {
        self.last_spoken > Some(item.opened.position)
    }

    pub(crate) fn compacted_since(&self, item: &Item) -> bool {
        self.last_compaction > Some(item.opened.position)
    }

    /// Whether it was opened by the latest message typed while the agent was busy.
    pub(crate) fn was_queued(&self, item: &Item) -> bool {
        self.last_queued == Some(item.opened.position)
    }

    pub(crate) fn is_person(&self, name: &str) -> bool {
        self.people.iter().any(|person| person == name)
    }
}

/// Whether the person asked back or talked it over.
pub(crate) fn was_discussed(item: &Item) -> bool {
    item.evidence.iter().any(|evidence| evidence.intent == Intent::Qualify)
}

/// Whether a newer ask took its place.
pub(crate) fn was_replaced(item: &Item) -> bool {
    item.evidence.last().is_some_and(|evidence| evidence.link.reason == Reason::SaidAgain)
}

/// The slash command that the turn runs, if it is one that speaks to the agent.
pub(crate) fn command(turn: &Turn) -> Option<&str> {
    turn.events.iter().find_map(|event| match event {
        Event::Command { name } if !Document::parse(name).has(Cue::Housekeeping) => Some(name.as_str()),
        _ => None,
    })
}

/// Whether the person said something to the agent, in words or by a slash command.
fn is_heard(turn: &Turn) -> bool {
    let is_command = turn.events.iter().any(|event| matches!(event, Event::Command { .. }));
    turn.origin.is_prompt() && if is_command { command(turn).is_some() } else { !turn.text.is_empty() }
}

/// Whether the person stopped the agent or refused its call.
pub(crate) fn interrupts(turn: &Turn) -> bool {
    turn.events.iter().any(|event| matches!(event, Event::Interrupted | Event::Refused { .. }))
}

pub(crate) fn is_call(event: &Event) -> bool {
    use Event::{Call, Dialog, HandedOff, Plan, Task, TaskList};
    matches!(event, Call(_) | Dialog { .. } | HandedOff { .. } | Plan { .. } | Task(_) | TaskList(_))
}

pub(crate) fn is_write(event: &Event) -> bool {
    matches!(event, Event::Commit(_)) || matches!(event, Event::Call(call) if call.effect == ToolEffect::Writes)
}
