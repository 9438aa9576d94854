//! One item in its context, with the evidence for its state.

use std::cmp::Reverse;
use std::collections::HashMap;

use owed_engine::{Engine, Result};
use owed_ledger::{AsOf, Item, ItemId};
use owed_store::Held;
use serde::Serialize;

use crate::items::{self, EvidenceView, ItemView, TurnView};

#[derive(Debug, Serialize)]
pub struct Detail {
    pub item: ItemView,
    pub evidence: Vec<EvidenceView>,
    /// The prompt that led to the item, the turn that opened it, and the next prompt.
    pub turns: Vec<TurnView>,
    /// The work that it was divided into or handed on as, each part followed by its own.
    pub parts: Vec<Part>,
}

#[derive(Debug, Serialize)]
pub struct Part {
    /// 1 for a part of the item itself.
    pub depth: usize,
    pub item: ItemView,
}

pub fn show(engine: &Engine, id: &str) -> Result<Detail> {
    let Held { value: item, conversation, .. } = engine.find_item(id)?.held;
    let turns = engine.history(&conversation.id, AsOf::LATEST).plain_turns()?;
    let opened = item.opened.position as usize;
    let undone = owed_ledger::undone_positions(&turns);
    let is_prompt = |&position: &usize| {
        turns.get(position).is_some_and(|turn| turn.origin.is_prompt()) && !undone.contains(&(position as u32))
    };
    let positions = match item.opened.turn {
        Some(_) => [(0..opened).rfind(is_prompt), Some(opened), (opened + 1..turns.len()).find(is_prompt)],
        None => [None; 3],
    };
    let view = |position: usize| Some(TurnView::new(turns.get(position)?.clone(), position as u32));
    let part = |(depth, part): (usize, &Item)| Part {
        depth,
        item: ItemView::new(part.clone(), &conversation, engine.said_now()),
    };
    Ok(Detail {
        parts: parts_of(item.id, &engine.items_in(&conversation.id)?).into_iter().map(part).collect(),
        turns: positions.into_iter().flatten().filter_map(view).collect(),
        evidence: item.evidence.iter().cloned().map(EvidenceView::new).collect(),
        item: items::view_of(engine, item, &conversation)?,
    })
}

fn parts_of(whole: ItemId, items: &[Item]) -> Vec<(usize, &Item)> {
    let mut children: HashMap<ItemId, Vec<&Item>> = HashMap::new();
    items
        .iter()
        .filter_map(|item| Some((item.parent?, item)))
        .for_each(|(parent, item)| children.entry(parent).or_default().push(item));
    let (mut parts, mut pending, mut next) = (Vec::new(), Vec::new(), Some((0, whole)));
    while let Some((depth, id)) = next {
        let mut own = children.remove(&id).unwrap_or_default();
        own.sort_by_key(|item| Reverse(item.rank));
        pending.extend(own.into_iter().map(|item| (depth + 1, item)));
        next = pending.pop().inspect(|&part| parts.push(part)).map(|(depth, item)| (depth, item.id));
    }
    parts
}
