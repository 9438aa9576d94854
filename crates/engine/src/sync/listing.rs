//! From what the person named to the files that have to be read.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, TrySendError};
use std::sync::{Mutex, OnceLock};
use std::{iter, thread};

use owed_hosts::WalkedFile;

use super::candidate::{Candidate, FileFailure, Input};
use crate::engine::lock;
use crate::{Engine, Result};

/// Each may keep a folder open.
const BATCHES_WAITING_MAX: usize = 48;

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
                    if let Ok(candidate) = Candidate::found(file) {
                        listing.add_file(candidate, known.flatten().as_ref(), |_| true);
                    }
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

    /// Two threads look at the files while one of them is still finding more.
    fn add_folder(&mut self, folder: &Path, engine: Option<&Engine>) -> Result<()> {
        let load = || engine.map_or(Ok(Stamps::new()), |engine| engine.store().stamps(&folder.to_string_lossy()));
        let (stamps, (sender, waiting)) = (OnceLock::new(), mpsc::sync_channel::<Vec<WalkedFile>>(BATCHES_WAITING_MAX));
        let (waiting, first, mut other) = (Mutex::new(waiting), self.candidates.len(), Self::default());
        let add = |listing: &mut Self, files: &[WalkedFile]| {
            stamps.get_or_init(load).iter().for_each(|it| listing.add_walked(files, it))
        };
        let add_waiting =
            |listing: &mut Self| iter::from_fn(|| lock(&waiting).recv().ok()).for_each(|it| add(listing, &it));
        let found = thread::scope(|scope| {
            scope.spawn(|| {
                stamps.get_or_init(load);
                add_waiting(&mut other);
            });
            let found = owed_hosts::walk(folder, &mut |files| {
                if let Err(TrySendError::Full(files)) = sender.try_send(files) {
                    add(self, &files);
                }
            });
            drop(sender);
            add_waiting(self);
            found
        });
        stamps.into_inner().transpose()?;
        self.candidates.extend(other.candidates);
        self.candidates[first..].sort_unstable_by(|a, b| Path::new(&a.name).cmp(Path::new(&b.name)));
        self.unchanged.extend(other.unchanged);
        self.failures.extend(found.unreadable.iter().map(|(path, error)| FileFailure::unreadable(path, error)));
        self.folders.extend(found.folders);
        Ok(())
    }

    fn add_walked(&mut self, files: &[WalkedFile], stamps: &Stamps) {
        for file in files {
            let path = file.path();
            let known = path.to_str().map_or_else(|| stamps.get(&*path.to_string_lossy()), |name| stamps.get(name));
            // Asking whether a file is wanted may open it, so that is not asked of one that is as it was.
            if (known.is_some() || owed_hosts::is_wanted(&path))
                // A file that has gone since it was listed was deleted by its host.
                && let Ok(metadata) = file.metadata()
            {
                self.add_file(Candidate::with_metadata(path, &metadata), known, |it| {
                    known.is_none() || owed_hosts::is_wanted(it)
                });
            }
        }
    }

    fn add_file(&mut self, candidate: Candidate, known: Option<&String>, is_wanted: impl Fn(&Path) -> bool) {
        if known.is_some() && candidate.stamp.as_ref() == known {
            self.unchanged.push((candidate.changed, candidate.name));
        } else if is_wanted(candidate.name.as_ref()) {
            self.candidates.push(candidate);
        }
    }
}
