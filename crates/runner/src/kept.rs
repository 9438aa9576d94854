//! Where an agent's work goes when no commit can hold it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Folder, Kept};

const PATHS_NAMED_MAX: usize = 20;

impl Folder {
    /// A new place for these paths of the worktree. Nothing is moved yet.
    pub(crate) fn place_for(&self, paths: &[PathBuf]) -> (PathBuf, Kept) {
        let mut places = (1_u32..).map(|number| self.path().join("kept").join(number.to_string()));
        let folder = places.find(|place| !place.exists()).unwrap_or_default();
        let paths = paths.iter().take(PATHS_NAMED_MAX).map(|path| path.display().to_string()).collect();
        let kept = Kept { folder: folder.display().to_string(), paths };
        (folder, kept)
    }

    /// Notes the ignored files that `setup` and the first checks made, and could make again.
    pub(crate) fn note_remakeable(&self, ignored: &[PathBuf]) -> io::Result<()> {
        let names: Vec<_> = ignored.iter().map(|path| path.to_string_lossy()).collect();
        fs::write(self.remakeable_list(), names.join("\0"))
    }

    /// `None` until an agent has been let into the present worktree.
    pub(crate) fn remakeable(&self) -> Option<Vec<PathBuf>> {
        Some(fs::read_to_string(self.remakeable_list()).ok()?.split('\0').map(PathBuf::from).collect())
    }

    pub(crate) fn forget_remakeable(&self) {
        fs::remove_file(self.remakeable_list()).ok();
    }

    fn remakeable_list(&self) -> PathBuf {
        self.path().join("remakeable")
    }
}

/// Whether a tool made this folder and can make it again. Cargo and many others tag theirs.
pub(crate) fn is_cache(path: &Path) -> bool {
    path.ends_with("node_modules") || path.ends_with("__pycache__") || path.join("CACHEDIR.TAG").exists()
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
