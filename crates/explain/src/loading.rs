//! Loads pattern files from the folders that the user names.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use owed_engine::{Result, refusals};
use owed_files::Unreadable;
use owed_patterns::{Library, Pattern, Problem, ProblemKind, Source};
use walkdir::{DirEntry, WalkDir};

use crate::words::list;

refusals! {
    enum PatternRefusal {
        Unknown { name: String } => "no pattern is called `{name}`", "`owed patterns search WORDS` finds one";
        Ambiguous { name: String, ids: String } => "`{name}` could be {ids}", "type more of the id";
    }
}

const EXTENSIONS: [&str; 2] = ["flexiarg", "multiarg"];
const FILE_BYTES_MAX: u64 = 16 << 20;
const LIBRARY_BYTES_MAX: u64 = 64 << 20;

/// The bundled patterns and the user's, with the files that could not be read.
#[derive(Debug)]
pub struct LoadedPatterns {
    pub(crate) library: Library,
    pub unreadable: Vec<Problem>,
}

impl LoadedPatterns {
    /// Each path is a folder, searched to any depth, or one file.
    pub fn load(paths: &[PathBuf]) -> Self {
        let (mut sources, mut unreadable, mut total) = (Vec::new(), Vec::new(), 0);
        for (path, error) in files(paths) {
            let file = path.display().to_string();
            let mut problem = |message| unreadable.push(Problem::of_file(ProblemKind::Unreadable, &file, message));
            if let Some(error) = error {
                problem(format!("cannot read it: {error}"));
            } else if !path.is_file() {
                problem("it is not a plain file".to_owned());
            } else if total > LIBRARY_BYTES_MAX {
                problem(format!("the files before it hold over {}", owed_files::size(LIBRARY_BYTES_MAX)));
            } else if let Some(text) = read(&path, problem) {
                total += text.len() as u64;
                sources.push(Source { file, text });
            }
        }
        Self { library: Library::new(&sources), unreadable }
    }

    /// The bundled patterns as if they were the user's, so that they can be checked.
    pub fn of_bundled() -> Self {
        Self { library: Library::new(&Source::bundled()), unreadable: Vec::new() }
    }

    pub fn find(&self, name: &str) -> Result<&Pattern> {
        match self.library.named(name)[..] {
            [pattern] => Ok(pattern),
            [] => Err(PatternRefusal::Unknown { name: name.to_owned() }.into()),
            ref several => {
                let ids = list(several.iter().map(|pattern| pattern.id.clone()).collect(), 5);
                Err(PatternRefusal::Ambiguous { name: name.to_owned(), ids }.into())
            }
        }
    }
}

/// The named files and the pattern files under the named folders, by name, each with any error in reaching it.
fn files(paths: &[PathBuf]) -> Vec<(PathBuf, Option<io::Error>)> {
    // Links may lead to one file or folder twice.
    let mut seen = BTreeSet::new();
    let mut is_wanted = |entry: &DirEntry| {
        let is_patterns = has_extension(entry.path()) || entry.file_type().is_dir();
        // Hidden ones belong to editors and version control.
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        (entry.depth() == 0 || (is_patterns && !is_hidden))
            && entry.path().canonicalize().map_or(true, |real| seen.insert(real))
    };
    let mut files = Vec::new();
    for root in paths {
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(&mut is_wanted)
        {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => files.push((entry.into_path(), None)),
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    let matters = error.depth() == 0 || has_extension(&path) || path.is_dir();
                    files.extend(error.into_io_error().filter(|_| matters).map(|error| (path, Some(error))));
                }
            }
        }
    }
    files
}

fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn read(path: &Path, mut problem: impl FnMut(String)) -> Option<String> {
    match owed_files::read(path, FILE_BYTES_MAX) {
        Err(Unreadable::NotUtf8 { repaired, .. }) => {
            problem("it is not all UTF-8, so some characters were replaced".to_owned());
            Some(repaired)
        }
        read => read.map_err(|error| problem(format!("cannot read it: {error}"))).ok(),
    }
}
