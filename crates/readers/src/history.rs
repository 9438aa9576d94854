//! The shape of the conversation so far. An exchange is a prompt and all that follows until the next.

use owed_ledger::{Act, Event, Intent, Item, ItemId, ToolEffect, Turn, TurnId};
use serde::{Deserialize, Serialize};

use crate::remember;

const PROMPTS_MAX: usize = 24;
const ACCEPTED_MAX: usize = 8;
const PEOPLE_MAX: usize = 32;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct History {
    /// The latest prompts and their positions, oldest first.
    prompts: Vec<(TurnId, u32)>,
    /// What was accepted in this exchange.
    pub(crate) accepted: Vec<ItemId>,
    /// The positions of an agent's latest call, and of its latest call that changed a file.
    last_call: Option<u32>,
    last_write: Option<u32>,
    people: Vec<String>,
}

impl History {
    pub(crate) fn note(&mut self, turn: &Turn, position: u32, acts: &[Act]) {
        if begins_exchange(turn) {
            remember(&mut self.prompts, (turn.id.clone(), position), PROMPTS_MAX);
            self.accepted.clear();
        }
        if turn.origin.is_prompt() && !self.is_person(&turn.author) {
            remember(&mut self.people, turn.author.clone(), PEOPLE_MAX);
        }
        if turn.events.iter().any(is_call) {
            self.last_call = Some(position);
        }
        if turn.events.iter().any(is_write) {
            self.last_write = Some(position);
        }
        let acceptances = acts.iter().filter(|act| matches!(act.intent, Intent::Accept | Intent::Approve));
        for link in acceptances.flat_map(|act| &act.links).filter(|_| turn.origin.is_prompt()) {
            remember(&mut self.accepted, link.target, ACCEPTED_MAX);
        }
    }

    /// How many prompts have come since the item opened, up to [`PROMPTS_MAX`].
    pub(crate) fn age(&self, item: &Item) -> usize {
        self.prompts.iter().rev().take_while(|(_, position)| *position > item.opened.position).count()
    }

    /// Whether an agent has made a call since the item's words were written.
    pub(crate) fn worked_since(&self, item: &Item) -> bool {
        self.last_call >= Some(item.opened.position)
    }

    pub(crate) fn wrote_since(&self, item: &Item) -> bool {
        self.last_write >= Some(item.opened.position)
    }

    pub(crate) fn is_person(&self, name: &str) -> bool {
        self.people.iter().any(|person| person == name)
    }

    pub(crate) fn position_of(&self, prompt: &TurnId) -> Option<u32> {
        self.prompts.iter().find(|(id, _)| id == prompt).map(|(_, position)| *position)
    }
}

/// Whether the person took the floor, as opposed to pressing a key or adding a word while the agent worked.
pub(crate) fn begins_exchange(turn: &Turn) -> bool {
    turn.origin.is_prompt() && !turn.text.is_empty() && !turn.events.contains(&Event::Queued)
}

pub(crate) fn is_call(event: &Event) -> bool {
    use Event::{Call, Dialog, HandedOff, Plan, Task, TaskList};
    matches!(event, Call(_) | Dialog { .. } | HandedOff { .. } | Plan { .. } | Task(_) | TaskList(_))
}

pub(crate) fn is_write(event: &Event) -> bool {
    matches!(event, Event::Commit(_)) || matches!(event, Event::Call(call) if call.effect == ToolEffect::Writes)
}
