//! Lays a timeline out as rows, and gives each item a lane in which its line runs down them.

use std::ops::{Range, RangeInclusive};

use owed_app::inbox::{Spoken, Timeline, Traced};
use owed_app::items::{EvidenceView, ItemView, StateView};

use crate::card::tone;

/// More would crowd out the words on a phone. Items that find no lane of their own share the last.
const LANES_MAX: usize = 8;
const PASSING: &str = "up down";

pub(super) struct Row<'a> {
    pub(super) content: Content<'a>,
    pub(super) lanes: Vec<Vec<Stroke<'a>>>,
}

#[derive(Clone, Copy)]
pub(super) enum Content<'a> {
    Turn(&'a Spoken),
    /// With its place among the item's evidence.
    Evidence(&'a Traced, usize, &'a EvidenceView),
    Opened(&'a ItemView),
}

/// The piece of an item's line that lies in one row.
#[derive(Clone, Copy)]
pub(super) struct Stroke<'a> {
    pub(super) item: &'a ItemView,
    /// The classes that draw it.
    pub(super) shape: &'static str,
}

/// A row before it is drawn.
struct Entry<'a> {
    /// The turn's number; then the turn itself, what it did, what it opened, and the commands after it.
    order: (u32, u8),
    content: Content<'a>,
    /// The index of its item.
    item: Option<usize>,
    ends_it: bool,
}

/// The rows for the turns with these indices.
pub(super) fn of(timeline: &Timeline, shown: Range<usize>) -> Vec<Row<'_>> {
    let entries = entries(timeline);
    let first_row = |index: usize| match timeline.turns.get(index) {
        Some(spoken) => entries.partition_point(|entry| entry.order.0 < spoken.turn.number),
        None => entries.len(),
    };
    let visible = if shown.start == 0 { 0 } else { first_row(shown.start) }..first_row(shown.end);
    let mut rows: Vec<Row<'_>> =
        entries[visible.clone()].iter().map(|entry| Row { content: entry.content, lanes: Vec::new() }).collect();
    let mut lines: Vec<_> = extents(&entries, &timeline.items).into_iter().enumerate().collect();
    lines.sort_by_key(|(index, _)| tone(&timeline.items[*index].item) == "faded");
    for (index, extent) in lines {
        let crossed = visible.start.max(*extent.start())..visible.end.min(extent.end().saturating_add(1));
        let is_free = |lane: &usize| {
            crossed.clone().all(|row| rows[row - visible.start].lanes.get(*lane).is_none_or(Vec::is_empty))
        };
        let lane = (0..LANES_MAX - 1).find(is_free).unwrap_or(LANES_MAX - 1);
        for row in crossed {
            let shape = match (row == *extent.start(), row == *extent.end()) {
                (true, true) => "dot",
                (true, false) => "dot down",
                (false, true) => "dot full up",
                (false, false) if entries[row].item == Some(index) => "dot small up down",
                (false, false) => PASSING,
            };
            let lanes = &mut rows[row - visible.start].lanes;
            lanes.resize(lanes.len().max(lane + 1), Vec::new());
            lanes[lane].push(Stroke { item: &timeline.items[index].item, shape });
            // Lines that pass through a shared lane cover each other, so one is enough.
            if shape == PASSING && lanes[lane].iter().filter(|stroke| stroke.shape == PASSING).count() > 1 {
                lanes[lane].pop();
            }
        }
    }
    rows
}

fn entries(timeline: &Timeline) -> Vec<Entry<'_>> {
    let turn =
        |spoken| Entry { content: Content::Turn(spoken), order: (spoken.turn.number, 0), item: None, ends_it: false };
    let mut entries: Vec<Entry<'_>> = timeline.turns.iter().map(turn).collect();
    for (index, traced) in timeline.items.iter().enumerate() {
        let Traced { item, opened, evidence, ended_by, .. } = traced;
        let mut order = (*opened, if item.turn.is_some() { 2 } else { 4 });
        entries.push(Entry { order, content: Content::Opened(item), item: Some(index), ends_it: false });
        for (nth, (number, evidence)) in evidence.iter().enumerate() {
            order = order.max((*number, if evidence.turn.is_some() { 1 } else { 3 }));
            let (content, ends_it) = (Content::Evidence(traced, nth, evidence), *ended_by == Some(nth));
            entries.push(Entry { order, content, item: Some(index), ends_it });
        }
    }
    entries.sort_by_key(|entry| entry.order);
    entries
}

/// Each item's first and last row. The line of an open item has no end.
fn extents(entries: &[Entry<'_>], items: &[Traced]) -> Vec<RangeInclusive<usize>> {
    let mut extents = vec![0..=0; items.len()];
    for (row, entry) in entries.iter().enumerate() {
        let Some(index) = entry.item else { continue };
        if matches!(entry.content, Content::Opened(_)) {
            let is_open = items[index].item.state == StateView::Open;
            extents[index] = row..=if is_open { usize::MAX } else { row };
        } else if entry.ends_it {
            extents[index] = *extents[index].start()..=row;
        }
    }
    extents
}
