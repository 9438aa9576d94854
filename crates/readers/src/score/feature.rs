//! One named number that the trees may look at.

use owed_ledger::Reason;
use serde::Serialize;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Feature {
    pub(super) name: &'static str,
    pub value: f32,
    /// Which way it may move the score: 1, -1, or 0 for either. With few labels, this keeps chance out of the trees.
    trend: i8,
    #[serde(skip)]
    pub(super) reason: Option<&'static Reason>,
}

/// More of it never lowers the score.
pub(crate) fn up(name: &'static str, value: impl Into<f32>) -> Feature {
    Feature { trend: 1, ..free(name, value) }
}

/// More of it never raises the score.
pub(crate) fn down(name: &'static str, value: impl Into<f32>) -> Feature {
    Feature { trend: -1, ..free(name, value) }
}

pub(crate) fn free(name: &'static str, value: impl Into<f32>) -> Feature {
    Feature { name, value: value.into(), trend: 0, reason: None }
}

impl Feature {
    /// What to tell the person when it decides.
    pub(crate) fn because(self, reason: &'static Reason) -> Self {
        Self { reason: Some(reason), ..self }
    }

    pub(crate) fn reverse(&mut self) {
        self.trend = -self.trend;
    }
}

/// A count, exact up to 8 and by powers of two from there, so that the trees cannot learn one sample's size.
pub(crate) fn magnitude(count: usize) -> f32 {
    if count < 8 { count as f32 } else { (count.ilog2() + 5) as f32 }
}

pub(crate) fn share(part: usize, whole: usize) -> f32 {
    part as f32 / whole.max(1) as f32
}
