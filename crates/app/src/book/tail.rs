//! The provisional turns at the end of a conversation, and how later copies replace them. Pure.

use owed_ledger::{RecordedAt, Turn, TurnId};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Tail {
    /// The transcript's last turns, which may still grow.
    written: Vec<Turn>,
    /// The file that they came from.
    path: String,
    pub(super) recorded: RecordedAt,
}

/// Where turns came from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) path: &'a str,
    /// They follow on from the last reading of this file, as opposed to a moved, rewritten or truncated one.
    pub(crate) resumed: bool,
}

pub(super) struct Received<'a> {
    pub(super) promoted: Vec<Turn>,
    pub(super) confirmed: Vec<&'a Turn>,
}

impl Tail {
    /// Recovers the tail from a conversation's stored turns.
    pub(super) fn of(turns: Vec<(Turn, RecordedAt)>) -> Self {
        let recorded = turns.last().map(|&(_, recorded)| recorded).unwrap_or_default();
        let written = turns.into_iter().map(|(turn, _)| turn).filter(|turn| turn.provisional).collect();
        Self { written, recorded, ..Self::default() }
    }

    pub(super) fn turns(&self) -> impl Iterator<Item = &Turn> {
        self.written.iter()
    }

    pub(super) fn has(&self, id: &TurnId) -> bool {
        self.written.iter().any(|turn| turn.id == *id)
    }

    /// Takes turns that are not yet confirmed in the store. `None` if they change nothing.
    pub(super) fn receive<'a>(&mut self, fresh: Vec<&'a Turn>, source: Source<'_>) -> Option<Received<'a>> {
        if fresh.is_empty() || fresh.iter().copied().eq(&self.written) {
            return None;
        }
        let mut replaced = std::mem::take(&mut self.written);
        // A file that carries on decides what became of its own tail. Any other must not cost us words we have.
        let carries_on = source.resumed && source.path == self.path;
        replaced.retain(|old| !carries_on && fresh.iter().all(|turn| turn.id != old.id));
        let promoted = replaced.into_iter().map(|turn| Turn { provisional: false, ..turn }).collect();
        let (written, confirmed): (Vec<&Turn>, _) = fresh.into_iter().partition(|turn| turn.provisional);
        self.written = written.into_iter().cloned().collect();
        source.path.clone_into(&mut self.path);
        Some(Received { promoted, confirmed })
    }
}
