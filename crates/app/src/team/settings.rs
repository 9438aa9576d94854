//! The `[team]` table of the settings.

use std::{env, fmt};

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TeamSettings {
    pub(super) url: Option<Url>,
    /// The names of the projects to push and pull. Unless set, all.
    pub(super) projects: Option<Vec<String>>,
    pub(super) person: Option<String>,
    pub(super) machine: Option<String>,
}

/// It may hold a password.
#[derive(Deserialize)]
pub(super) struct Url(pub(super) String);

impl TeamSettings {
    /// `OWED_TEAM` outranks the file.
    pub(crate) fn with_environment(self) -> Self {
        let named = env::var_os("OWED_TEAM").filter(|url| !url.is_empty());
        Self { url: named.map(|url| Url(url.to_string_lossy().into_owned())).or(self.url), ..self }
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Url(..)")
    }
}
