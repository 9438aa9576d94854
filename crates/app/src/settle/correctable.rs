//! Which corrections an item can take, so that a front end offers no other.

use owed_engine::{Engine, Result};
use owed_ledger::{Act, AsOf, Basis, Entry, Intent, Item, ItemKind, Origin, Side, Turn, Via, undone_positions};

use crate::items::{ItemView, TurnView};

#[derive(Debug, Default)]
pub struct Correctable {
    /// What its words were taken to mean. `None` if no words opened it.
    pub read_as: Option<Intent>,
    /// The turn that was taken to settle it.
    pub settled_by: Option<TurnView>,
    /// The turns that could be said to have settled it.
    pub candidates: Vec<TurnView>,
}

pub fn correctable(engine: &Engine, view: &ItemView) -> Result<Correctable> {
    if view.turn.is_none() || !view.is_here {
        return Ok(Correctable::default());
    }
    let item = engine.find_item(&view.id.to_string())?.held.value;
    let history = engine.history(&view.conversation, AsOf::LATEST);
    let positions = [Some(item.opened.position), item.closing().map(|closing| closing.at.position)];
    let entries = history.entries_at(&Vec::from_iter(positions.into_iter().flatten()))?;
    let turns = history.plain_turns()?;
    let opening = acts_at(&entries, item.opened.position).find(|act| act.id == item.id && act.span.is_some());
    let closing = item.closing().filter(|_| is_closed_by_reading(&item, &entries)).map(|closing| closing.at.position);
    let settled_by = closing.and_then(|at| Some(TurnView::new(turns.get(at as usize)?.clone(), at)));

    let is_open_part = |part: &Item| part.parent == Some(item.id);
    let can_close = !view.is_closed() && !engine.open_in(&view.conversation)?.iter().any(is_open_part);
    let undone = undone_positions(&turns);
    let later = (0..).zip(turns).filter(|(at, _)| *at > item.opened.position && !undone.contains(at));
    let candidates = later.filter(|(_, turn)| can_close && could_settle(turn, &item));
    Ok(Correctable {
        read_as: opening.map(|act| act.intent),
        settled_by,
        candidates: candidates.map(|(position, turn)| TurnView::new(turn, position)).collect(),
    })
}

/// Whether a reading of a turn closed it. What the host recorded, such as a dialog's answer, is no reading.
pub(crate) fn is_closed_by_reading(item: &Item, entries: &[Entry]) -> bool {
    let Some(closing) = item.closing().filter(|closing| closing.at.turn.is_some()) else { return false };
    let links = acts_at(entries, closing.at.position).flat_map(|act| act.links.iter().map(|link| (act.via, link)));
    let own: Vec<_> = links.filter(|(_, link)| link.target == item.id).collect();
    // With no link of its own, it closed along with its parts or its whole.
    !own.is_empty() && own.iter().all(|(via, link)| *via != Via::Tool || link.basis == Basis::Inferred)
}

fn acts_at(entries: &[Entry], position: u32) -> impl Iterator<Item = &Act> {
    let from = &entries[entries.partition_point(|entry| entry.position < position)..];
    from.iter().take_while(move |entry| entry.position == position).flat_map(|entry| &entry.acts)
}

fn could_settle(turn: &Turn, item: &Item) -> bool {
    let is_agents_work = item.holder.side == Side::Agent;
    let is_agents_problem = item.kind == ItemKind::ReportProblem && item.author.side == Side::Agent;
    let has_the_right = match turn.origin {
        Origin::Person => true,
        Origin::Unknown => is_agents_work && item.check.is_none(),
        Origin::Assistant | Origin::Peer => (is_agents_work || is_agents_problem) && item.check.is_none(),
        Origin::External | Origin::Injected => false,
    };
    has_the_right && !turn.text.is_empty() && !item.kind.is_gate()
}
