//! One conversation: what was said, and where each item opened and ended.

use std::collections::HashMap;

use jiff::Timestamp;
use owed_engine::{Engine, Purpose, Result};
use owed_ledger::{AsOf, Attendance, Conversation, ConversationId, Effect, Event, Item, Place, SaidAt, Turn, TurnId};
use owed_store::Head;

use crate::items::{self, EvidenceView, ItemView, Query, TurnView, Viewer, timestamp};

#[derive(Debug)]
pub struct Summary {
    pub conversation: Conversation,
    pub last_at: Option<Timestamp>,
}

#[derive(Debug)]
pub struct Timeline {
    pub conversation: Conversation,
    pub resume: Option<String>,
    pub as_of: Option<Timestamp>,
    /// The turns in which someone spoke or an item moved.
    pub turns: Vec<Spoken>,
    /// In the order they were opened.
    pub items: Vec<Traced>,
}

#[derive(Debug)]
pub struct Spoken {
    pub turn: TurnView,
    /// The tools that were called since the turn before, this one's included.
    pub tools: Vec<String>,
}

/// Places are turns' numbers. A command has that of the turn before it, which is 0 before the first.
#[derive(Debug)]
pub struct Traced {
    pub item: ItemView,
    pub opened: u32,
    pub evidence: Vec<(u32, EvidenceView)>,
    /// Which of the evidence ended it. None while it is open, and when a deadline did.
    pub ended_by: Option<usize>,
}

impl Summary {
    /// Whether its id, title, folder or host has these words, in any letter case.
    pub fn mentions(&self, words: &str) -> bool {
        let Conversation { id, format, folder, title, .. } = &self.conversation;
        let texts = [folder, title].into_iter().flatten().map(String::as_str).chain([id.as_str(), format.name()]);
        items::mentions(texts, Some(words.trim()))
    }
}

/// Those that someone took part in, the latest first.
pub fn conversations(engine: &Engine) -> Result<Vec<Summary>> {
    let heads = engine.store().heads()?.into_iter().rev();
    let attended = heads.filter(|head| {
        head.conversation.attendance != Attendance::Subagent && Purpose::of(&head.conversation) == Purpose::Dialogue
    });
    Ok(attended
        .map(|Head { conversation, last_at, .. }| Summary { conversation, last_at: timestamp(last_at) })
        .collect())
}

pub fn your_latest_conversation(engine: &Engine) -> Result<Option<Conversation>> {
    let yours = engine.owners().mine(conversations(engine)?, |summary| &summary.conversation.id)?;
    Ok(yours.into_iter().next().map(|latest| latest.conversation))
}

pub fn timeline(engine: &Engine, conversation: Conversation, as_of: Option<Timestamp>) -> Result<Timeline> {
    let query = Query { as_of, ..Query::default() };
    let (now, until) = (SaidAt(query.now(engine).as_microsecond()), query.as_of());
    let turns = turns_until(engine, &conversation.id, until.unwrap_or(AsOf::LATEST))?;
    let mut items: Vec<Item> = match until {
        Some(as_of) => engine.history(&conversation.id, as_of).replay()?.0.items().into_iter().cloned().collect(),
        None => engine.items_in(&conversation.id)?,
    };
    items.sort_by_key(|item| (item.opened.position, item.rank));
    let numbers: HashMap<&TurnId, u32> = turns.iter().map(|turn| &turn.id).zip(1..).collect();
    // What happened in another branch of the conversation is shown at its end.
    let last = turns.len() as u32;
    let number = |place: &Place| match &place.turn {
        Some(turn) => numbers.get(turn).copied().unwrap_or(last),
        None => place.position.min(last),
    };
    let mut viewer = items::viewer(engine, &items, now);
    let items = items.into_iter().map(|item| trace(item, &conversation, &mut viewer, number));
    let items = items.collect::<Result<Vec<_>>>()?;
    let resume = owed_hosts::resume_command(&conversation);
    Ok(Timeline { turns: spoken(turns, &items), items, resume, as_of, conversation })
}

/// Timestamps step backwards, so it stops at the first that is too late.
fn turns_until(engine: &Engine, conversation: &ConversationId, as_of: AsOf) -> Result<Vec<Turn>> {
    let turns = engine.history(conversation, as_of).plain_turns()?.into_iter();
    Ok(turns.take_while(|turn| turn.at.is_none_or(|at| at <= as_of.said)).collect())
}

fn trace(
    item: Item,
    conversation: &Conversation,
    viewer: &mut Viewer<'_>,
    number: impl Fn(&Place) -> u32,
) -> Result<Traced> {
    let ends = |effect| matches!(effect, Effect::Closed(_) | Effect::Superseded);
    let opened = number(&item.opened);
    let evidence =
        item.evidence.iter().map(|evidence| (number(&evidence.at).max(opened), EvidenceView::new(evidence.clone())));
    Ok(Traced {
        opened,
        ended_by: item.evidence.iter().rposition(|evidence| ends(evidence.effect)).filter(|_| !item.is_open()),
        evidence: evidence.collect(),
        item: viewer.view(item, conversation)?,
    })
}

fn spoken(turns: Vec<Turn>, items: &[Traced]) -> Vec<Spoken> {
    let mut moves = vec![false; turns.len() + 1];
    for traced in items {
        let places = traced.evidence.iter().map(|&(number, _)| number).chain([traced.opened]);
        places.for_each(|number| moves[number as usize] = true);
    }
    let (mut spoken, mut tools, undone) = (Vec::new(), Vec::new(), owed_ledger::undone_positions(&turns));
    for (position, turn) in (0..).zip(turns) {
        if undone.contains(&position) && !moves[position as usize + 1] {
            continue;
        }
        tools.extend(turn.events.iter().filter_map(|event| match event {
            Event::Call(call) => Some(call.name.clone()),
            _ => None,
        }));
        if (turn.is_speech() && !turn.text.is_empty()) || moves[position as usize + 1] {
            spoken.push(Spoken { turn: TurnView::new(turn, position), tools: std::mem::take(&mut tools) });
        }
    }
    spoken
}
