//! Which run a script in some folder is asking about.

use std::path::Path;

use owed_engine::{Engine, Result};

use super::tree::is_within;
use super::view::RunView;
use super::{StoredRun, VetPass, replay};
use crate::when::When;

/// The project's latest run, of those whose action has the words `about` and that changed `since`.
pub fn latest_matching(
    engine: &Engine,
    folder: &Path,
    about: Option<&str>,
    since: Option<When>,
) -> Result<Option<RunView>> {
    let since = since.map(|since| since.before(engine.now())).transpose()?;
    let is_meant = |stored: &&StoredRun| {
        about.is_none_or(|about| stored.run.action().to_lowercase().contains(&about.to_lowercase()))
            && since.is_none_or(|since| stored.run.updated().0 >= since.as_microsecond())
    };
    Ok(runs_in(engine, folder)?.iter().rfind(is_meant).map(RunView::of))
}

/// The runs of the project that holds `folder`, in the order that they began.
pub(super) fn runs_in(engine: &Engine, folder: &Path) -> Result<Vec<StoredRun>> {
    let mut steps = engine.store().all_records::<VetPass>()?;
    steps.retain(|step| is_within(folder, &step.record.folder));
    Ok(replay(steps))
}
