//! The `[team]` table of the settings.

use std::{env, fmt};

use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TeamSettings {
    pub(crate) url: Option<Url>,
    /// The names of the projects to push and pull. Unless set, all.
    pub(crate) projects: Option<Vec<String>>,
    pub(crate) person: Option<String>,
    pub(crate) machine: Option<String>,
}

/// It may hold a password.
#[derive(Deserialize)]
pub(crate) struct Url(pub(crate) String);

impl TeamSettings {
    /// `OWED_TEAM` outranks the file.
    #[must_use]
    pub fn with_environment(self) -> Self {
        let named = env::var_os("OWED_TEAM").filter(|url| !url.is_empty());
        Self { url: named.map(|url| Url(url.to_string_lossy().into_owned())).or(self.url), ..self }
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Url(..)")
    }
}
