//! Which turns of a conversation an address asks for, and as of when.

use std::ops::Range;

use jiff::Timestamp;
use owed_app::inbox::{Timeline, Traced, Until};
use owed_app::when::When;
use serde::Deserialize;

use crate::problem::Problem;

const TURNS_PER_PAGE: usize = 100;
/// A page that follows a growing conversation stops here, and links to the later turns.
const TURNS_FOLLOWED_MAX: usize = 1000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Place {
    turn: Option<u32>,
    /// An item's id, or the start of it.
    item: String,
    as_of: String,
    as_of_turn: Option<u32>,
    /// An open page updates itself with the numbers of its first and last turns, so that none slides out of it.
    from: Option<u32>,
    to: Option<u32>,
}

impl Place {
    pub(super) fn until(&self, now: Timestamp) -> Result<Until, Problem> {
        if self.as_of.is_empty() {
            return Ok(self.as_of_turn.map_or(Until::Now, Until::Turn));
        }
        let not_a_time = |expected| Problem::bad_request(format!("`{}` is not a time", self.as_of), expected);
        Ok(Until::Time(self.as_of.parse::<When>().map_err(not_a_time)?.before(now)?))
    }

    pub(super) fn is_update(&self) -> bool {
        self.from.is_some()
    }

    pub(super) fn names_missing_item(&self, timeline: &Timeline) -> bool {
        !self.item.is_empty() && self.item_in(timeline).is_none()
    }

    /// The number of the turn that the reader has come for.
    pub(super) fn wanted_turn(&self, timeline: &Timeline) -> Option<u32> {
        self.item_in(timeline).map(|traced| traced.opened).or(self.turn).or(self.as_of_turn)
    }

    /// The turns around the one that is asked for, or else the last ones.
    pub(super) fn page_of(&self, timeline: &Timeline) -> Range<usize> {
        let turns = &timeline.turns;
        let index_of = |number: u32| turns.partition_point(|spoken| spoken.turn.number < number);
        if let Some(start) = self.from.map(index_of) {
            let end = self.to.map_or(turns.len(), |last| index_of(last.saturating_add(1)));
            return start..end.clamp(start, start + TURNS_FOLLOWED_MAX);
        }
        let index = self.wanted_turn(timeline).map_or(turns.len(), index_of);
        let start = index.saturating_sub(TURNS_PER_PAGE / 2).min(turns.len().saturating_sub(TURNS_PER_PAGE));
        start..turns.len().min(start + TURNS_PER_PAGE)
    }

    fn item_in<'a>(&self, timeline: &'a Timeline) -> Option<&'a Traced> {
        let start = Some(self.item.trim().to_lowercase()).filter(|start| !start.is_empty())?;
        timeline.items.iter().find(|traced| traced.item.id.to_string().starts_with(&start))
    }
}
