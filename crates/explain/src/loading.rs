//! Loads pattern files from the folders that the user names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use owed_engine::{Result, refusals};
use owed_files as text_file;
use owed_files::Unreadable;
use owed_patterns::{Library, Pattern, Problem, ProblemKind, Source};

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
        let (mut sources, mut unreadable) = (Vec::new(), Vec::new());
        let mut pending: Vec<PathBuf> = paths.iter().rev().cloned().collect();
        // Links may lead to one file or folder twice, or in a circle.
        let mut seen = BTreeSet::new();
        let mut total = 0;
        while let Some(path) = pending.pop() {
            let file = path.display().to_string();
            let mut problem = |message| unreadable.push(Problem::of_file(ProblemKind::Unreadable, &file, message));
            let read = fs::canonicalize(&path).map_err(Unreadable::from).and_then(|real| {
                match (path.is_dir(), seen.insert(real)) {
                    (_, false) => {}
                    (true, _) => pending.extend(contents(&path)?.into_iter().rev()),
                    (false, _) if !path.is_file() => problem("it is not a plain file".to_owned()),
                    (false, _) if total > LIBRARY_BYTES_MAX => {
                        problem(format!("the files before it hold over {}", text_file::size(LIBRARY_BYTES_MAX)));
                    }
                    (false, _) => {
                        let text = match text_file::read(&path, FILE_BYTES_MAX) {
                            Err(Unreadable::NotUtf8 { repaired, .. }) => {
                                problem("it is not all UTF-8, so some characters were replaced".to_owned());
                                repaired
                            }
                            text => text?,
                        };
                        total += text.len() as u64;
                        sources.push(Source { file: file.clone(), text });
                    }
                }
                Ok(())
            });
            read.unwrap_or_else(|error| problem(format!("cannot read it: {error}")));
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

/// The pattern files and the folders in a folder, by name. Hidden ones belong to editors and version control.
fn contents(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let is_patterns =
            path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)));
        if (is_patterns || path.is_dir()) && !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}
