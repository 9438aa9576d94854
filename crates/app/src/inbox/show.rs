//! One item in its context, with the evidence for its state.

use std::collections::HashMap;

use itertools::Itertools;
use owed_engine::{Engine, History, Result};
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
    let part = |(depth, id): (usize, ItemId)| {
        let part = engine.find_item(&id.to_string())?.held.value;
        Ok(Part { depth, item: ItemView::new(part, &conversation, engine.said_now()) })
    };
    let parts = engine.store().pick_from_items(&conversation.id, |it| Some((it.parent?, (it.rank, it.id))))?;
    Ok(Detail {
        parts: parts_of(item.id, parts.into_iter().into_group_map()).into_iter().map(part).collect::<Result<_>>()?,
        turns: turns_around(&item, &engine.history(&conversation.id, AsOf::LATEST))?,
        evidence: item.evidence.iter().cloned().map(EvidenceView::new).collect(),
        item: items::view_of(engine, item, &conversation)?,
    })
}

fn turns_around(item: &Item, history: &History<'_>) -> Result<Vec<TurnView>> {
    if item.opened.turn.is_none() {
        return Ok(Vec::new());
    }
    let (outline, opened) = (history.outline()?, item.opened.position);
    let undone = owed_ledger::undone_positions(&outline);
    let is_prompt = |position: &u32| {
        outline.get(*position as usize).is_some_and(|turn| turn.origin.is_prompt()) && !undone.contains(position)
    };
    let positions = [(0..opened).rfind(is_prompt), Some(opened), (opened + 1..outline.len() as u32).find(is_prompt)];
    let turns = history.turns_at(positions)?.into_iter().zip(positions);
    Ok(turns.filter_map(|(turn, position)| Some(TurnView::new(turn?, position?))).collect())
}

/// Each part with its depth. `children` has the ranks and ids of each item's own parts.
fn parts_of(whole: ItemId, mut children: HashMap<ItemId, Vec<(u32, ItemId)>>) -> Vec<(usize, ItemId)> {
    let (mut parts, mut pending, mut next) = (Vec::new(), Vec::new(), Some((0, whole)));
    while let Some((depth, id)) = next {
        let own = children.remove(&id).unwrap_or_default().into_iter().sorted().rev();
        pending.extend(own.map(|(_, part)| (depth + 1, part)));
        next = pending.pop().inspect(|&part| parts.push(part));
    }
    parts
}
