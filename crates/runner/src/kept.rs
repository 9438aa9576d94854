//! Where an agent's work goes when no commit can hold it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::KeptFiles;
use crate::folder::JobFolder;

const PATHS_NAMED_MAX: usize = 20;

impl JobFolder {
    /// A new place for these paths of the worktree. Nothing is moved yet.
    pub(crate) fn place_for(&self, paths: &[PathBuf]) -> (PathBuf, KeptFiles) {
        // Each job has names of its own, so that two never choose the same.
        let job = if self.number == 0 { String::new() } else { format!("{}-", self.number) };
        let mut places = (1_u32..).map(|number| self.run.path().join("kept").join(format!("{job}{number}")));
        let folder = places.find(|place| !place.exists()).unwrap_or_default();
        let paths = paths.iter().take(PATHS_NAMED_MAX).map(|path| path.display().to_string()).collect();
        let kept = KeptFiles { folder: folder.display().to_string(), paths };
        (folder, kept)
    }
}

/// Moves a file or a folder, also to another file system.
pub(crate) fn move_to(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    match fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices && from.is_dir() => {
            fs::create_dir(to)?;
            for entry in fs::read_dir(from)? {
                let name = entry?.file_name();
                move_to(&from.join(&name), &to.join(name))?;
            }
            fs::remove_dir(from)
        }
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            fs::copy(from, to).and_then(|_| fs::remove_file(from))
        }
        moved => moved,
    }
}
