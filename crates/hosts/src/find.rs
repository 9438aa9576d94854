//! Finds the files that may be transcripts.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use crate::HOSTS;
use crate::lookup::FILE_FORMATS;

const NEVER_ENTERED: &[&str] = &["node_modules", ".git"];

/// What [`find`] or [`walk`] found.
#[derive(Debug, Default)]
pub struct Found {
    pub files: Vec<PathBuf>,
    /// The folders that were entered.
    pub folders: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// The files under `folder` that may be transcripts, sorted. Links are followed, and each folder is entered once.
pub fn find(folder: &Path) -> Found {
    let mut found = walk(folder);
    found.files.retain(|file| is_wanted(file));
    found
}

/// As [`find`], but with the files that [`is_wanted`] would leave out, which may have to open them.
pub fn walk(folder: &Path) -> Found {
    let (mut found, mut entered) = (Found::default(), Entered::default());
    // Where links give a folder two names, sorting makes the same one win every time.
    let walk = WalkDir::new(folder).follow_links(true).sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()));
    let mut is_entered = |entry: &DirEntry| (entry.depth() == 0 || !is_skipped(entry.path())) && entered.is_new(entry);
    for entry in walk.into_iter().filter_entry(|entry| !entry.file_type().is_dir() || is_entered(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => found.folders.push(entry.into_path()),
            Ok(entry) if entry.depth() > 0 && entry.file_type().is_file() => found.files.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder).to_owned();
                // A link that leads nowhere or in a circle hides no transcript.
                let hides_files = error.depth() == 0 || !path.is_symlink() || path.is_dir();
                found.unreadable.extend(error.into_io_error().filter(|_| hides_files).map(|error| (path, error)));
            }
        }
    }
    found
}

/// Whether a file that [`walk`] gave may be a transcript.
pub fn is_wanted(file: &Path) -> bool {
    !is_skipped(file) && is_candidate(file)
}

/// Whether a search of `folder` would find this file.
pub fn is_found_in(folder: &Path, file: &Path) -> bool {
    let mut between = file.ancestors().skip(1).take_while(|above| *above != folder);
    file.starts_with(folder) && file.is_file() && !between.any(is_skipped) && is_wanted(file)
}

/// Where the entered folders really are.
#[derive(Default)]
struct Entered {
    all: HashSet<PathBuf>,
    /// The folders above the present one, by depth. Asking the system about each folder would cost most of a walk.
    above: Vec<PathBuf>,
}

impl Entered {
    fn is_new(&mut self, folder: &DirEntry) -> bool {
        self.above.truncate(folder.depth());
        let real = match self.above.last().filter(|_| !folder.path_is_symlink()) {
            Some(above) => above.join(folder.file_name()),
            None => fs::canonicalize(folder.path()).unwrap_or_else(|_| folder.path().to_owned()),
        };
        self.above.push(real.clone());
        self.all.insert(real)
    }
}

fn is_skipped(path: &Path) -> bool {
    let (folder, name) = (path.parent().unwrap_or(path), plain_name(path));
    NEVER_ENTERED.contains(&name.as_str()) || HOSTS.iter().any(|host| (host.files.skips)(folder, &name))
}

fn is_candidate(path: &Path) -> bool {
    let name = plain_name(path);
    FILE_FORMATS.may_be_transcript(path, &name) || HOSTS.iter().any(|host| (host.files.is_transcript)(&name))
}

fn plain_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    name.strip_suffix(".zst").map(str::to_owned).unwrap_or(name)
}
