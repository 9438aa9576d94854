//! The settings that every command and hook obeys. They are read apart, so that a mistake elsewhere stops no hook.

use std::path::PathBuf;

use owed_engine::{Result, Scope, TeamSettings};
use serde::Deserialize;

use super::{load, under_home, unreadable};
use crate::environment::Environment;

#[derive(Default, Deserialize)]
#[serde(default)]
struct ScopeSettings {
    exclude: Vec<PathBuf>,
    team: TeamSettings,
    #[serde(flatten)]
    others: toml::Table,
}

/// Without a home there are no settings, and nothing is excluded.
pub fn scope_of_process() -> Result<Scope> {
    let mut scope = Scope::default();
    if let Ok(environment) = Environment::of_process() {
        let ScopeSettings { exclude, team, others } = load(&environment.settings)?;
        if let Some(key) = stray_exclusion(&others) {
            let cause = format!("`{key}` excludes nothing: write `exclude`, above the first [table]");
            return Err(unreadable(&environment.settings, cause));
        }
        scope = Scope { exclude: under_home(&exclude, &environment), team };
    }
    // Hosts record a folder with its links resolved.
    scope.exclude.extend(scope.exclude.clone().iter().filter_map(|folder| dunce::canonicalize(folder).ok()));
    Ok(Scope { team: scope.team.with_environment(), ..scope })
}

/// A misspelt or misplaced `exclude` is the one mistake that must stop everything, or its folders would be read.
fn stray_exclusion(table: &toml::Table) -> Option<String> {
    table.iter().find_map(|(key, value)| match key.to_lowercase().contains("exclu") {
        true => Some(key.clone()),
        false => Some(format!("{key}.{}", stray_exclusion(value.as_table()?)?)),
    })
}
