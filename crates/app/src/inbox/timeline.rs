//! One conversation: what was said, and where each item opened and ended.

use std::collections::HashMap;

use jiff::Timestamp;
use owed_engine::{Engine, Purpose, Result};
use owed_ledger::{AsOf, Attendance, Conversation, Effect, Entry, Event, Item, Ledger, Place, SaidAt, Turn, TurnId};
use owed_store::Head;

use crate::items::{self, EvidenceView, ItemView, TurnView, Viewer, timestamp};
use crate::settle::is_closed_by_reading;

/// How much of a conversation a timeline takes in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Until {
    Now,
    Time(Timestamp),
    /// The end of the turn with this number. No time can name that, since timestamps repeat and step backwards.
    Turn(u32),
}

#[derive(Debug)]
pub struct Summary {
    pub conversation: Conversation,
    pub last_at: Option<Timestamp>,
}

#[derive(Debug)]
pub struct Timeline {
    pub conversation: Conversation,
    pub resume: Option<String>,
    pub until: Until,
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
    /// A reading of a turn closed it, which the person can correct.
    pub is_closed_by_reading: bool,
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

pub fn timeline(engine: &Engine, conversation: Conversation, until: Until) -> Result<Timeline> {
    let history = engine.history(&conversation.id, AsOf::LATEST);
    let mut turns = history.plain_turns()?;
    let said = cut(&mut turns, until);
    let (mut items, entries): (Vec<Item>, _) = if until == Until::Now {
        (engine.items_in(&conversation.id)?, history.entries()?)
    } else {
        let as_of = AsOf { said: said.unwrap_or(AsOf::LATEST.said), ..AsOf::LATEST };
        let entries = engine.history(&conversation.id, as_of).entries_with_commands()?;
        let entries = entries.iter().take_while(|entry| !matches!(until, Until::Turn(end) if entry.position >= end));
        (Ledger::replay(entries, as_of).items().into_iter().cloned().collect(), Vec::new())
    };
    items.sort_by_key(|item| (item.opened.position, item.rank));
    let numbers: HashMap<&TurnId, u32> = turns.iter().map(|turn| &turn.id).zip(1..).collect();
    // What happened in another branch of the conversation is shown at its end.
    let last = turns.len() as u32;
    let number = |place: &Place| match &place.turn {
        Some(turn) => numbers.get(turn).copied().unwrap_or(last),
        None => place.position.min(last),
    };
    let mut viewer = items::viewer(engine, &items, said.unwrap_or_else(|| engine.said_now()));
    let items = items.into_iter().map(|item| trace(item, &conversation, &entries, &mut viewer, number));
    let items = items.collect::<Result<Vec<_>>>()?;
    let resume = owed_hosts::resume_command(&conversation);
    Ok(Timeline { turns: spoken(turns, &items), items, resume, until, conversation })
}

/// Drops the turns that come later. Returns the time at the cut, if there is a cut and its time is known.
fn cut(turns: &mut Vec<Turn>, until: Until) -> Option<SaidAt> {
    match until {
        Until::Now => None,
        Until::Time(time) => {
            let said = SaidAt(time.as_microsecond());
            // Timestamps step backwards, so it stops at the first that is too late.
            turns.truncate(turns.iter().take_while(|turn| turn.at.is_none_or(|at| at <= said)).count());
            Some(said)
        }
        Until::Turn(number) => {
            turns.truncate(number as usize);
            turns.iter().filter_map(|turn| turn.at).max()
        }
    }
}

fn trace(
    item: Item,
    conversation: &Conversation,
    entries: &[Entry],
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
        is_closed_by_reading: is_closed_by_reading(&item, entries),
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
