//! One item in its context, with the evidence for its state.

use owed_engine::{Engine, Result};
use owed_ledger::AsOf;
use owed_store::Held;
use serde::Serialize;

use crate::items::{self, EvidenceView, ItemView, TurnView};

#[derive(Debug, Serialize)]
pub struct Detail {
    pub item: ItemView,
    pub evidence: Vec<EvidenceView>,
    /// The prompt that led to the item, the turn that opened it, and the next prompt.
    pub turns: Vec<TurnView>,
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
    Ok(Detail {
        turns: positions.into_iter().flatten().filter_map(view).collect(),
        evidence: item.evidence.iter().cloned().map(EvidenceView::new).collect(),
        item: items::view_of(engine, item, &conversation)?,
    })
}
