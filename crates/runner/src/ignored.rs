//! Tells the ignored files that an agent wrote from those that `setup` and the checks can make again.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::folder::JobFolder;

/// This file has the stamps of the ignored files as the latest stretch began. Both lists are files to outlast a crash.
const BEFORE: &str = "ignored-before";
/// This file names the ignored files that any stretch added or changed.
const WRITTEN: &str = "ignored-written";

const CACHES: [&str; 3] = ["target", "node_modules", "__pycache__"];

/// What git ignores in a worktree, without the caches. Paths are relative to the worktree.
pub(crate) struct Ignored<'a> {
    pub(crate) folder: &'a JobFolder,
    pub(crate) worktree: &'a Path,
    /// A folder stands for all that it holds.
    pub(crate) paths: Vec<PathBuf>,
}

impl JobFolder {
    /// Whether an agent has been let into the present worktree.
    pub(crate) fn has_had_an_agent(&self) -> bool {
        self.path().join(BEFORE).exists()
    }

    pub(crate) fn forget_ignored(&self) {
        for list in [BEFORE, WRITTEN] {
            fs::remove_file(self.path().join(list)).ok();
        }
    }
}

impl Ignored<'_> {
    pub(crate) fn note_before_stretch(&self) -> io::Result<()> {
        let stamps: String = self.files().iter().map(|file| self.stamp(file) + "\n").collect();
        fs::write(self.folder.path().join(BEFORE), stamps)
    }

    /// Call it before a check runs, or the check's output is taken for the agent's.
    pub(crate) fn note_after_stretch(&self) -> io::Result<()> {
        let before = self.list(BEFORE)?;
        let written = self.files().into_iter().filter(|file| !before.contains(&self.stamp(file)));
        let names: String = written.map(|file| name(&file) + "\n").collect();
        File::options().create(true).append(true).open(self.folder.path().join(WRITTEN))?.write_all(names.as_bytes())
    }

    /// What the stretches added or changed. A folder stands for its files if they wrote all of them.
    pub(crate) fn written(&self) -> io::Result<Vec<PathBuf>> {
        let (names, mut found) = (self.list(WRITTEN)?, Vec::new());
        for root in &self.paths {
            let is_written = |path: &PathBuf| names.contains(&name(path)) && !self.is_cache(path);
            let (written, left): (Vec<_>, Vec<_>) = self.files_and_caches(root).into_iter().partition(is_written);
            let holding_left: HashSet<&Path> = left.iter().flat_map(|path| path.ancestors()).collect();
            // A `.git` folder is always taken whole, since a part of one is of no use.
            let goes_whole = |path: &&Path| !holding_left.contains(path) || path.ends_with(".git");
            for file in &written {
                let outermost = file.ancestors().take_while(|path| path.starts_with(root)).filter(goes_whole).last();
                found.extend(outermost.map(Path::to_owned));
            }
        }
        found.dedup();
        Ok(found)
    }

    fn files(&self) -> Vec<PathBuf> {
        self.paths.iter().flat_map(|root| self.files_and_caches(root)).filter(|path| !self.is_cache(path)).collect()
    }

    /// They come sorted. A link, or a folder that cannot be read, counts as a file.
    fn files_and_caches(&self, root: &Path) -> Vec<PathBuf> {
        let mut walk = WalkDir::new(self.worktree.join(root)).follow_root_links(false).sort_by_file_name().into_iter();
        let mut found = Vec::new();
        while let Some(entry) = walk.next() {
            let path = entry.as_ref().map_or_else(|error| error.path(), |entry| Some(entry.path()));
            let Some(path) = path.and_then(|path| path.strip_prefix(self.worktree).ok()) else { continue };
            if entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()) {
                if !self.is_cache(path) {
                    continue;
                }
                walk.skip_current_dir();
            }
            found.push(path.to_owned());
        }
        found
    }

    /// Whether a tool made this folder and can make it again. Many tools tag theirs.
    fn is_cache(&self, path: &Path) -> bool {
        let folder = self.worktree.join(path);
        CACHES.iter().any(|cache| path.ends_with(cache)) && folder.is_dir() || folder.join("CACHEDIR.TAG").exists()
    }

    /// Changes when the file does, without reading it.
    fn stamp(&self, file: &Path) -> String {
        let about = self.worktree.join(file).symlink_metadata().ok().map(|about| {
            // Unlike the time of modification, a program cannot set this one back.
            #[cfg(unix)]
            let changed = {
                use std::os::unix::fs::MetadataExt;
                (about.ctime(), about.ctime_nsec())
            };
            #[cfg(not(unix))]
            let changed = about.modified().ok();
            (about.len(), changed)
        });
        format!("{} {about:?}", name(file))
    }

    fn list(&self, list: &str) -> io::Result<HashSet<String>> {
        match fs::read_to_string(self.folder.path().join(list)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(HashSet::new()),
            text => Ok(text?.lines().map(str::to_owned).collect()),
        }
    }
}

/// One line, whatever bytes the path has.
fn name(path: &Path) -> String {
    path.as_os_str().as_encoded_bytes().escape_ascii().to_string()
}
