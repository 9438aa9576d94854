//! Which record came last, where a clock may have been set back or another machine's may be wrong.

use owed_ledger::RecordedAt;
use owed_store::{StoreId, Stored};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Recency {
    seq: i64,
    store: StoreId,
    is_local: bool,
    recorded: RecordedAt,
}

impl Recency {
    pub(crate) fn of<R>(&Stored { seq, store, is_local, recorded, .. }: &Stored<R>) -> Self {
        Self { seq, store, is_local, recorded }
    }

    /// The clocks decide only where a record arrives that was made without sight of the other.
    fn outdates(self, earlier_arrival: Self) -> bool {
        self.is_local || self.store == earlier_arrival.store || self.recorded > earlier_arrival.recorded
    }
}

pub(crate) fn last<T>(all: impl IntoIterator<Item = T>, recency: impl Fn(&T) -> Recency) -> Option<T> {
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|one| recency(one).seq);
    all.into_iter().reduce(|last, next| if recency(&next).outdates(recency(&last)) { next } else { last })
}
