//! Gives each act an id that depends on its words and not on how they were judged.

use owed_ledger::{ActId, Anchor, Side};
use serde::{Deserialize, Serialize};

use crate::remember;

/// An anchor can come back after a message typed meanwhile has brought its own.
const ANCHORS_MAX: usize = 4;
/// Beyond this many acts under one anchor, their order tells repeats apart.
const KEYS_MAX: usize = 256;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ids {
    recent: Vec<Minted>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Minted {
    anchor: Anchor,
    /// For each act, the id of the first act with its key.
    firsts: Vec<ActId>,
    overflow: usize,
}

impl Ids {
    pub(crate) fn mint(&mut self, anchor: Anchor, side: Side, key: &str) -> ActId {
        let side = if side == Side::Person { "person" } else { "agent" };
        let id = |occurrence: usize| ActId::of(anchor, &[side, key, &occurrence.to_string()]);
        let known = self.recent.iter().position(|minted| minted.anchor == anchor);
        let mut minted = known.map_or_else(|| Minted { anchor, ..Minted::default() }, |at| self.recent.remove(at));
        let occurrence = if minted.firsts.len() < KEYS_MAX {
            let first = id(0);
            let repeats = minted.firsts.iter().filter(|&&other| other == first).count();
            minted.firsts.push(first);
            repeats
        } else {
            minted.overflow += 1;
            KEYS_MAX + minted.overflow
        };
        remember(&mut self.recent, minted, ANCHORS_MAX);
        id(occurrence)
    }
}
