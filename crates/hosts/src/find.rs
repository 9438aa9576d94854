//! Finds the files that may be transcripts.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use crate::HOSTS;
use crate::lookup::FILE_FORMATS;

const NEVER_ENTERED: &[&str] = &["node_modules", ".git"];
const FILES_AT_ONCE: usize = 256;

/// What [`find`] or [`walk`] found.
#[derive(Debug, Default)]
pub struct Found {
    pub files: Vec<PathBuf>,
    /// The folders that were entered.
    pub folders: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// A file that [`walk`] came to. It keeps its folder open, through which it is looked at in half the time.
pub struct WalkedFile {
    entry: DirEntry,
    is_link: bool,
}

struct Walk<'a> {
    found: Found,
    /// Where the entered folders really are.
    entered: HashSet<PathBuf>,
    take: &'a mut dyn FnMut(Vec<WalkedFile>),
}

/// The files under `folder` that may be transcripts, sorted. Links are followed, and each folder is entered once.
pub fn find(folder: &Path) -> Found {
    let mut files = Vec::new();
    let found = walk(folder, &mut |some| files.extend(some.iter().map(WalkedFile::path).filter(|it| is_wanted(it))));
    files.sort_unstable();
    Found { files, ..found }
}

/// As [`find`], but it gives the files to `take` as they come, with those that [`is_wanted`] would leave out.
pub fn walk(folder: &Path, take: &mut dyn FnMut(Vec<WalkedFile>)) -> Found {
    let mut walk = Walk { found: Found::default(), entered: HashSet::new(), take };
    if !folder.is_file() {
        walk.enter(folder.to_owned(), real(folder));
    }
    walk.found
}

impl Walk<'_> {
    fn enter(&mut self, folder: PathBuf, real_path: PathBuf) {
        if !self.entered.insert(real_path.clone()) {
            return;
        }
        let mut inner = Vec::new();
        if let Err(error) = self.list(&folder, &mut inner) {
            self.found.unreadable.push((folder.clone(), error));
        }
        // Where links give a folder two names, sorting makes the same one win every time.
        inner.sort_unstable();
        for (name, is_link) in inner {
            let path = folder.join(&name);
            if !is_skipped(&path) {
                let real_path = if is_link { real(&path) } else { real_path.join(name) };
                self.enter(path, real_path);
            }
        }
        self.found.folders.push(folder);
    }

    /// Passes the files on, and notes each inner folder's name and whether it is a link.
    fn list(&mut self, folder: &Path, inner: &mut Vec<(OsString, bool)>) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            // A link that leads nowhere or in a circle hides no transcript, and nor does a file that has just gone.
            match if is_link { fs::metadata(entry.path()).map(|it| it.file_type()) } else { entry.file_type() } {
                Ok(kind) if kind.is_dir() => inner.push((entry.file_name(), is_link)),
                Ok(kind) if kind.is_file() => files.push(WalkedFile { entry, is_link }),
                _ => {}
            }
            if files.len() == FILES_AT_ONCE {
                (self.take)(std::mem::take(&mut files));
            }
        }
        (self.take)(files);
        Ok(())
    }
}

impl WalkedFile {
    pub fn path(&self) -> PathBuf {
        self.entry.path()
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        // A folder on Windows shows an old size for a file that is still open.
        if self.is_link || cfg!(windows) { fs::metadata(self.path()) } else { self.entry.metadata() }
    }
}

fn real(folder: &Path) -> PathBuf {
    fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned())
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
