//! From what the person named to the files that have to be read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::thread;

use super::candidate::{Candidate, FileFailure, Input};
use crate::{Engine, Result};

/// Fewer files are looked at sooner than a thread starts.
const SHARED_FILES_MIN: usize = 1000;

type Stamps = HashMap<String, String>;

#[derive(Default)]
pub(super) struct Listing {
    /// What is new or has changed.
    pub(super) candidates: Vec<Candidate>,
    pub(super) failures: Vec<FileFailure>,
    /// The files that have been read already, each with when it last changed.
    pub(super) unchanged: Vec<(u64, String)>,
    pub(super) folders: Vec<PathBuf>,
}

impl Listing {
    /// Without an engine, every file is new.
    pub(super) fn of(inputs: Vec<Input>, engine: Option<&Engine>) -> Result<Self> {
        let mut listing = Self::default();
        for input in inputs {
            match input {
                Input::Named(folder) | Input::Usual(folder) if folder.is_dir() => {
                    listing.add_folder(&std::path::absolute(&folder).unwrap_or(folder), engine)?;
                }
                Input::Usual(file) if file.is_file() => {
                    let known = engine.map(|engine| engine.store().stamp(&file.to_string_lossy())).transpose()?;
                    listing.add_file(file, known.flatten().as_ref(), |_| true);
                }
                Input::Usual(_) => {}
                Input::Named(file) => match Candidate::named(&file) {
                    Ok(candidate) => listing.candidates.push(candidate),
                    Err(error) => listing.failures.push(FileFailure::unreadable(&file, &error)),
                },
                Input::Stream { name, bytes } => listing.candidates.push(Candidate::stream(name, bytes)),
            }
        }
        let mut seen = HashSet::new();
        listing.candidates.retain(|it| it.stamp.is_none() || seen.insert(it.name.clone()));
        Ok(listing)
    }

    fn add_folder(&mut self, folder: &Path, engine: Option<&Engine>) -> Result<()> {
        let stamps = || engine.map(|engine| engine.store().stamps(&folder.to_string_lossy())).transpose();
        let (found, stamps) = side_by_side(|| owed_hosts::walk(folder), stamps);
        let (mut files, stamps) = (found.files, stamps?.unwrap_or_default());
        self.failures.extend(found.unreadable.iter().map(|(path, error)| FileFailure::unreadable(path, error)));
        self.folders.extend(found.folders);
        if files.len() < SHARED_FILES_MIN {
            self.add_walked(files, &stamps);
            return Ok(());
        }
        let (second_half, mut other) = (files.split_off(files.len() / 2), Self::default());
        side_by_side(|| self.add_walked(files, &stamps), || other.add_walked(second_half, &stamps));
        self.candidates.extend(other.candidates);
        self.unchanged.extend(other.unchanged);
        Ok(())
    }

    fn add_walked(&mut self, files: Vec<PathBuf>, stamps: &Stamps) {
        for file in files {
            match stamps.get(&*file.to_string_lossy()) {
                known @ Some(_) => self.add_file(file, known, owed_hosts::is_wanted),
                None if owed_hosts::is_wanted(&file) => self.add_file(file, None, |_| true),
                None => {}
            }
        }
    }

    fn add_file(&mut self, file: PathBuf, known: Option<&String>, is_wanted: fn(&Path) -> bool) {
        // A file that has gone since it was listed was deleted by its host.
        let Ok(candidate) = Candidate::found(file) else { return };
        if known.is_some() && candidate.stamp.as_ref() == known {
            self.unchanged.push((candidate.changed, candidate.name));
        } else if is_wanted(candidate.name.as_ref()) {
            self.candidates.push(candidate);
        }
    }
}

fn side_by_side<A, B: Send>(here: impl FnOnce() -> A, beside: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let beside = scope.spawn(beside);
        (here(), beside.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
