//! What the person would not expect of a run from the last commit.

use itertools::Itertools;
use owed_engine::Result;
use owed_protocols::plan::{Draft, Power};

use super::PlanLocation;

const FILES_NAMED_MAX: usize = 3;

impl PlanLocation {
    pub(super) fn warnings(&self, draft: &Draft) -> Result<Vec<String>> {
        let mut uncommitted = self.repository.uncommitted()?;
        uncommitted.retain(|path| self.file.as_ref() != Some(&self.repository.root.join(path)));
        let mut warnings = Vec::new();
        if !uncommitted.is_empty() {
            let more = if uncommitted.len() > FILES_NAMED_MAX { " and more" } else { "" };
            let named = uncommitted.iter().take(FILES_NAMED_MAX).join(", ");
            warnings.push(format!("The run will not see your uncommitted changes to {named}{more}."));
        }
        for pin in draft.pins() {
            if self.repository.files(pin)?.is_empty() {
                warnings.push(format!("{pin} is pinned, but git has no such file, and the agent may not add it."));
            }
        }
        warnings.extend(self.unwritable(draft)?);
        Ok(warnings)
    }

    /// Names what the agent's host will not let it write, if the plan speaks of it or grants it.
    fn unwritable(&self, draft: &Draft) -> Result<Option<String>> {
        let host = owed_hosts::HOSTS.iter().find(|host| draft.agent() == Some(host.format.name()));
        let Some(host) = host.filter(|host| !host.protected.is_empty()) else { return Ok(None) };
        let mut granted = Vec::new();
        for line in draft.all_authority().iter().filter(|line| line.kind == Power::Edit) {
            granted.extend(self.repository.files(&line.target)?);
        }
        let is_in_a_name = |character: char| character.is_alphanumeric() || "._-".contains(character);
        let texts = draft.words_about_work().chain(granted.iter().map(String::as_str));
        let names = texts.flat_map(|text| text.split(|character| !is_in_a_name(character)));
        let names = names.map(|name| name.trim_end_matches('.')).filter(|name| host.protected.contains(name));
        let named = names.unique().join(", ");
        Ok((!named.is_empty()).then(|| {
            format!("{} will refuse to write to {named}, whatever the plan allows. Do that part yourself.", host.title)
        }))
    }
}
