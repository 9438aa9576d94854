//! Tells the ignored files that an agent wrote from those that `setup` and the checks can make again.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Folder;

/// This file has the stamps of the ignored files as the latest stretch began. Both lists are files to outlast a crash.
const BEFORE: &str = "ignored-before";
/// This file names the ignored files that any stretch added or changed.
const WRITTEN: &str = "ignored-written";

const CACHES: [&str; 3] = ["target", "node_modules", "__pycache__"];

/// What git ignores in a worktree, without the caches. Paths are relative to the worktree.
pub(crate) struct Ignored<'a> {
    pub(crate) folder: &'a Folder,
    pub(crate) worktree: &'a Path,
    /// A folder stands for all that it holds.
    pub(crate) paths: Vec<PathBuf>,
}

impl Folder {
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
        for path in &self.paths {
            self.gather(path, &names, &mut found);
        }
        Ok(found)
    }

    /// Adds to `found` what was written under `path`, and returns whether that is all that `path` holds.
    fn gather(&self, path: &Path, names: &HashSet<String>, found: &mut Vec<PathBuf>) -> bool {
        if self.is_cache(path) {
            return false;
        }
        let Some(children) = self.children(path) else {
            let is_written = names.contains(&name(path));
            found.extend(is_written.then(|| path.to_owned()));
            return is_written;
        };
        let (start, mut is_whole) = (found.len(), true);
        for child in children {
            is_whole &= self.gather(&child, names, found);
        }
        // A `.git` folder is always taken whole, since a part of one is of no use.
        if found.len() > start && (is_whole || path.ends_with(".git")) {
            found.truncate(start);
            found.push(path.to_owned());
        }
        is_whole
    }

    fn files(&self) -> Vec<PathBuf> {
        let (mut files, mut pending) = (Vec::new(), self.paths.clone());
        while let Some(path) = pending.pop() {
            if self.is_cache(&path) {
                continue;
            }
            match self.children(&path) {
                Some(children) => pending.extend(children),
                None => files.push(path),
            }
        }
        files
    }

    /// `None` for a file, a link, or a folder that cannot be read.
    fn children(&self, path: &Path) -> Option<Vec<PathBuf>> {
        let folder = Some(self.worktree.join(path)).filter(|folder| !folder.is_symlink())?;
        let entries = fs::read_dir(folder).ok()?.map(|entry| Some(path.join(entry.ok()?.file_name())));
        let mut children: Vec<_> = entries.collect::<Option<_>>()?;
        children.sort();
        Some(children)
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
