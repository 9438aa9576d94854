//! The two clocks, in microseconds since the Unix epoch.

use serde::{Deserialize, Serialize};

/// When something was said. The default, the epoch, stands for a conversation whose host records no times.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SaidAt(pub i64);

/// When the ledger learnt of something.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordedAt(pub i64);

/// Selects what had been said by one instant, as known at another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AsOf {
    pub said: SaidAt,
    pub recorded: RecordedAt,
}

/// How far a host's clock may run ahead of ours and still be believed.
const SKEW_MICROS_MAX: i64 = 5 * 60 * 1_000_000;

impl SaidAt {
    /// This time, unless it lies after the one at which we knew of it. A wrong clock wrote that, and ours is nearer.
    pub fn at_latest(self, recorded: RecordedAt) -> Self {
        if self.0 > recorded.0.saturating_add(SKEW_MICROS_MAX) { Self(recorded.0) } else { self }
    }

    /// Gives `None` where the host recorded no time.
    pub fn known(self) -> Option<Self> {
        (self != Self::default()).then_some(self)
    }
}

impl AsOf {
    pub const LATEST: Self = Self { said: SaidAt(i64::MAX), recorded: RecordedAt(i64::MAX) };

    pub fn includes(self, said: SaidAt, recorded: RecordedAt) -> bool {
        said <= self.said && recorded <= self.recorded
    }
}
