//! Gives each act an id that depends on its words and not on how they were judged.

use owed_ledger::{ActId, Anchor, Side};
use serde::{Deserialize, Serialize};

use crate::remember;

/// Several anchors are kept, because a queued message brings its own and the turns after it return to the earlier one.
const ANCHORS_MAX: usize = 4;
/// Beyond this many acts under one anchor, their order tells repeats apart.
const KEYS_MAX: usize = 256;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ids {
    recent: Vec<AnchorIds>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct AnchorIds {
    anchor: Anchor,
    /// For each act, the id of the first act with its key.
    firsts: Vec<ActId>,
    overflow: usize,
}

impl Ids {
    pub(crate) fn mint(&mut self, anchor: Anchor, side: Side, key: &str) -> ActId {
        let side = if side == Side::Person { "person" } else { "agent" };
        let id = |occurrence: usize| ActId::of(anchor, &[side, key, &occurrence.to_string()]);
        let known = self.recent.iter().position(|ids| ids.anchor == anchor);
        let mut ids = known.map_or_else(|| AnchorIds { anchor, ..AnchorIds::default() }, |at| self.recent.remove(at));
        let occurrence = if ids.firsts.len() < KEYS_MAX {
            let first = id(0);
            let repeats = ids.firsts.iter().filter(|&&other| other == first).count();
            ids.firsts.push(first);
            repeats
        } else {
            ids.overflow += 1;
            KEYS_MAX + ids.overflow
        };
        remember(&mut self.recent, ids, ANCHORS_MAX);
        id(occurrence)
    }
}
