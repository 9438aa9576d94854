//! Which of a conversation's turns still stand. Turns are only ever added, so a later one says what it takes back.

use std::collections::BTreeSet;

use crate::{Event, Turn};

impl Turn {
    /// Whether it takes back earlier turns.
    pub fn undoes(&self) -> bool {
        self.events.iter().any(is_undoing)
    }

    /// Whether it does nothing else.
    pub fn only_undoes(&self) -> bool {
        self.text.is_empty() && self.undoes() && self.events.iter().all(is_undoing)
    }

    /// Drops its words and calls, unless it is provisional or takes turns back. What is left still tells which turns
    /// stand, and who spoke when.
    #[must_use]
    pub fn into_outline(self) -> Self {
        if self.provisional || self.undoes() {
            return self;
        }
        Self { at: self.at, ..Self::new(self.id, self.anchor, self.origin, "", "") }
    }
}

fn is_undoing(event: &Event) -> bool {
    matches!(event, Event::Rewound { .. } | Event::Cut { .. })
}

/// The turns that the transcript still holds, with their positions. It may hold turns that were rewound.
pub fn uncut_turns<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> Vec<(u32, &'a Turn)> {
    let mut uncut: Vec<(u32, &Turn)> = Vec::new();
    for (position, turn) in (0..).zip(turns) {
        match turn.events.first() {
            Some(Event::Cut { from }) => uncut.truncate(uncut.partition_point(|(position, _)| position < from)),
            _ => uncut.push((position, turn)),
        }
    }
    uncut
}

/// The positions of the turns that were rewound or cut, and of those that only say so. The rest is the live branch.
///
/// Cuts count first, since cutting a rewind away brings back what it undid.
pub fn undone_positions<'a>(turns: impl IntoIterator<Item = &'a Turn, IntoIter: Clone>) -> BTreeSet<u32> {
    let turns = turns.into_iter();
    if !turns.clone().any(Turn::undoes) {
        return BTreeSet::new();
    }
    let mut live: Vec<(u32, &Turn)> = Vec::new();
    for (position, turn) in uncut_turns(turns.clone()) {
        for event in &turn.events {
            if let Event::Rewound { from } = event {
                live.truncate(live.iter().rposition(|(_, earlier)| earlier.id == *from).unwrap_or(live.len()));
            }
        }
        live.push((position, turn));
    }
    live.retain(|(_, turn)| !turn.only_undoes());
    let is_live = |position: &u32| live.binary_search_by_key(position, |&(position, _)| position).is_ok();
    (0..turns.count() as u32).filter(|position| !is_live(position)).collect()
}
