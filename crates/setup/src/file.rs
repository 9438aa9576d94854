//! Replaces a file of the person's in one step, keeping its mode, its owner and any link that leads to it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use owed_files::Unreadable;
use owed_transcripts::redact;
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::Obstacle;

const LINKS_MAX: usize = 40;
/// A host may keep each project's history beside its servers, so that file can be large.
const FILE_BYTES_MAX: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Create,
    Change,
    Delete,
}

/// A file's text before and after an edit. `None` stands for no file.
pub(crate) struct Revision {
    before: Option<String>,
    after: Option<String>,
}

pub(crate) fn read(path: &Path) -> Result<String, Unreadable> {
    owed_files::read_verbatim(path, FILE_BYTES_MAX)
}

/// `None` if `edit` changes nothing. A missing file reads as empty, and a file that is left with nothing is deleted.
pub(crate) fn revise(
    path: &Path,
    edit: impl Fn(&str) -> Result<String, Obstacle>,
) -> Result<Option<Revision>, Obstacle> {
    let before = match read(path) {
        Err(error) if error.is_missing() => None,
        read => Some(read?),
    };
    let after = edit(before.as_deref().unwrap_or_default())?;
    if after == before.as_deref().unwrap_or_default() {
        return Ok(None);
    }
    if before.is_some() && fs::metadata(path)?.permissions().readonly() {
        return Err(Obstacle::ReadOnly);
    }
    let is_spent = matches!(after.split_whitespace().collect::<String>().as_str(), "" | "{}") && !path.is_symlink();
    Ok(Some(Revision { before, after: (!is_spent).then_some(after) }))
}

/// Edits any file of the person's with the same care. Says whether it changed.
pub fn rewrite(path: &Path, edit: impl Fn(&str) -> Result<String, Obstacle>) -> Result<bool, Obstacle> {
    let Some(revision) = revise(path, edit)? else { return Ok(false) };
    revision.write(path)?;
    Ok(true)
}

impl Revision {
    pub(crate) fn action(&self) -> Action {
        match (&self.before, &self.after) {
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ => Action::Change,
        }
    }

    /// It shows no unchanged lines, since settings hold keys.
    pub(crate) fn diff(&self) -> Vec<String> {
        let [before, after] = [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default());
        // A line that only gains or loses its comma is not worth showing.
        let lines = |text| str::lines(text).map(|line| line.trim_end_matches(',')).collect::<Vec<_>>();
        let (old, new) = (lines(before), lines(after));
        let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
        let diff = TextDiff::from_slices(&old, &new);
        let shown = diff.iter_all_changes().filter_map(|change| match change.tag() {
            ChangeTag::Equal => None,
            ChangeTag::Delete => Some(format!("-{}", redact(before[change.old_index()?]))),
            ChangeTag::Insert => Some(format!("+{}", redact(after[change.new_index()?]))),
        });
        shown.collect()
    }

    pub(crate) fn write(&self, path: &Path) -> io::Result<()> {
        let Some(text) = &self.after else { return fs::remove_file(path) };
        let path = followed(path);
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new().prefix(".owed-").tempfile_in(folder)?;
        draft.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(&path) {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                fchown(draft.as_file(), Some(old.uid()), Some(old.gid()))?;
            }
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        Ok(())
    }
}

/// Where a chain of links ends, even if no file is there yet.
fn followed(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(LINKS_MAX).last().unwrap_or_default()
}
