//! The `[review]` table of the settings.

use owed_ledger::Length;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewSettings {
    /// Whether `owed watch` and `owed serve` review.
    pub(crate) background: bool,
    /// The most that is sent in any 24 hours.
    pub(crate) tokens_per_day: usize,
    /// How much older than the latest conversation another may be, and still count as recent.
    pub(crate) within: Length,
    /// How long a conversation must have been still before a background review.
    pub(crate) idle: Length,
}

impl Default for ReviewSettings {
    fn default() -> Self {
        let (within, idle) = (Length::minutes(3 * 24 * 60), Length::minutes(3));
        Self { background: true, tokens_per_day: 200_000, within, idle }
    }
}

impl ReviewSettings {
    pub fn runs_in_background(&self) -> bool {
        self.background && self.tokens_per_day > 0
    }
}
