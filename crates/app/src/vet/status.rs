//! Which run a script in some folder is asking about.

use std::path::Path;

use super::{Kept, RunView, replay, tree};
use crate::{App, Result, When};

impl App {
    /// The project's latest run, of those whose action has the words `about` and that changed `since`.
    pub fn vet_status(&self, folder: &Path, about: Option<&str>, since: Option<When>) -> Result<Option<RunView>> {
        let since = since.map(|since| since.before(self.now())).transpose()?;
        let is_meant = |kept: &&Kept| {
            about.is_none_or(|about| kept.run.action().to_lowercase().contains(&about.to_lowercase()))
                && since.is_none_or(|since| kept.run.updated().0 >= since.as_microsecond())
        };
        Ok(self.runs_in(folder)?.iter().rfind(is_meant).map(RunView::of))
    }

    /// The runs of the project that holds `folder`, in the order that they began.
    pub(super) fn runs_in(&self, folder: &Path) -> Result<Vec<Kept>> {
        let mut steps = self.store().all_records::<super::Step>()?;
        steps.retain(|step| tree::is_within(folder, &step.record.folder));
        Ok(replay(steps))
    }
}
