//! The `[team]` table of the settings.

use serde::Deserialize;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TeamSettings {
    pub(super) person: Option<String>,
    pub(super) machine: Option<String>,
}
