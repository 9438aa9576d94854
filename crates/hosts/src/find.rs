//! Finds the files that may be transcripts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use crate::HOSTS;
use crate::lookup::FILE_FORMATS;

const NEVER_ENTERED: &[&str] = &["node_modules", ".git"];

/// What [`find`] found.
#[derive(Debug, Default)]
pub struct Found {
    pub files: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// The files under `folder` that may be transcripts, sorted. Links are followed, and each folder is entered once.
pub fn find(folder: &Path) -> Found {
    let mut found = Found::default();
    let mut entered = BTreeSet::new();
    let mut is_new = |entry: &DirEntry| fs::canonicalize(entry.path()).map_or(true, |real| entered.insert(real));
    // Where links give a folder two names, sorting makes the same one win every time.
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !is_skipped(entry.path());
    for entry in walk.filter_entry(|entry| is_wanted(entry) && (entry.file_type().is_file() || is_new(entry))) {
        match entry {
            Ok(entry) if entry.depth() > 0 && entry.file_type().is_file() && is_candidate(entry.path()) => {
                found.files.push(entry.into_path())
            }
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
