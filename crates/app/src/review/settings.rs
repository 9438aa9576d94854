//! The `[review]` table of the settings.

use owed_ledger::Length;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReviewSettings {
    /// Whether `owed watch` and `owed serve` review.
    pub(super) background: bool,
    /// The most that is sent in any 24 hours.
    pub(super) tokens_per_day: usize,
    /// How much older than the latest conversation another may be, and still count as recent.
    pub(super) within: Length,
    /// How long a conversation must have been still before a background review.
    pub(super) idle: Length,
}

impl Default for ReviewSettings {
    fn default() -> Self {
        let (within, idle) = (Length::minutes(3 * 24 * 60), Length::minutes(3));
        Self { background: true, tokens_per_day: 200_000, within, idle }
    }
}
