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

impl SaidAt {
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
