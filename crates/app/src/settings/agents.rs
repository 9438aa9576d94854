//! The `[agents]` table of the settings.

use std::path::PathBuf;

use owed_ledger::Length;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentSettings {
    /// How long an agent at work may give no sign of life.
    pub(crate) stalled_after: Length,
    /// Whether owed may type into the tmux pane of an agent that nothing else can wake.
    pub(crate) type_into_tmux: bool,
}

/// What it takes to look at agents and to reach them, besides the store. The default looks at no host's files.
#[derive(Debug, Clone, Default)]
pub struct AgentContext {
    pub(crate) home: Option<PathBuf>,
    pub(crate) settings: AgentSettings,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self { stalled_after: Length::minutes(30), type_into_tmux: false }
    }
}
