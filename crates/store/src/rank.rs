//! The column that orders the standings in force, and tells the rules among them.

use owed_ledger::{Standing, StandingKind, StandingState};

/// The ranks of other standings are their positions, and so lie from zero up to this.
pub(crate) const RULE_RANK: i64 = 1 << u32::BITS;
const WITHDRAWN_RULE_RANK: i64 = -1;

/// A withdrawn rule keeps a rank, since the words that ended it must not be taken for the end of another.
pub(crate) fn rank(standing: &Standing) -> Option<i64> {
    let position = i64::from(standing.since.position);
    match (matches!(standing.kind, StandingKind::Rule | StandingKind::Lift), standing.state == StandingState::InForce) {
        (true, true) => Some(RULE_RANK + position),
        (true, false) => Some(WITHDRAWN_RULE_RANK),
        (false, is_in_force) => is_in_force.then_some(position),
    }
}

pub(crate) fn is_of_rule(rank: i64) -> bool {
    !(0..RULE_RANK).contains(&rank)
}
