//! A sync that looks only where news is likely, and walks the whole of a large history only now and then.
//!
//! A new transcript changes its folder, and one that grows has nearly always grown lately. What that misses is an old
//! conversation that is taken up again, until a hook, a hint or the next walk tells of it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use owed_ledger::SaidAt;
use serde::{Deserialize, Serialize};

use super::candidate::{Input, modified};
use super::listing::Listing;
use super::{SyncProgress, Synced};
use crate::{Engine, Result};

/// The note that holds the [`Landmarks`].
const LANDMARKS: &str = "landmarks";
/// A history with no more than this is walked every time.
const FILES_MAX: usize = 400;
const FOLDERS_MAX: usize = 400;
/// A file system's clock is coarse, so a folder that changed just now may change again and show the same time.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// Where to look until the next walk. Times of folders are in nanoseconds.
#[derive(Default, Serialize, Deserialize)]
struct Landmarks {
    walked: SaidAt,
    /// The rest holds only while the same folders are read and excluded.
    roots: Vec<PathBuf>,
    excluded: Vec<String>,
    /// Those that changed last.
    files: Vec<String>,
    /// With no time if it must be read again in any case.
    folders: BTreeMap<PathBuf, Option<u64>>,
}

/// What to look at.
pub struct Glance {
    /// The folders and files that are always read.
    pub usual: Vec<PathBuf>,
    /// Paths that may have changed.
    pub hints: Vec<PathBuf>,
    /// How old the last walk may be.
    pub walk_after: Duration,
}

impl Glance {
    /// With nothing to tell of an old file that grows.
    pub fn unaided(usual: Vec<PathBuf>) -> Self {
        Self { usual, hints: Vec::new(), walk_after: Duration::from_secs(60) }
    }
}

impl Engine {
    /// As [`Self::sync_files`].
    pub fn sync_at_a_glance(
        &self,
        Glance { usual, hints, walk_after }: Glance,
        report: &(dyn Fn(SyncProgress) + Sync),
    ) -> Result<Synced> {
        self.note_exclusions()?;
        let usual = usual.into_iter().map(|path| std::path::absolute(&path).unwrap_or(path));
        let (roots, mut paths): (Vec<_>, Vec<_>) = usual.partition(|path| path.is_dir());
        let (now, excluded, started) = (self.said_now(), self.scope.excluded(), SystemTime::now());
        let known = self.store().note::<Landmarks>(LANDMARKS)?.filter(|known| {
            let age = now.0.saturating_sub(known.walked.0);
            known.roots == roots
                && known.excluded == excluded
                && u128::try_from(age).is_ok_and(|age| age < walk_after.as_micros())
        });
        let is_walk = known.is_none();
        let mut landmarks = known.unwrap_or(Landmarks { walked: now, roots, excluded, ..Landmarks::default() });
        paths.extend(if is_walk { landmarks.roots.clone() } else { landmarks.places(hints) });
        let listing = Listing::of(paths.into_iter().map(Input::Usual).collect(), Some(self))?;
        let has_moved = !listing.folders.is_empty();
        if has_moved {
            landmarks.take(&listing, started - CLOCK_TICK);
        }
        let synced = self.read_listed(listing, report)?;
        if has_moved && (!is_walk || landmarks.files.len() >= FILES_MAX || landmarks.folders.len() >= FOLDERS_MAX) {
            landmarks.keep_failures(&synced);
            // Without the note the next glance is a walk, which is slower and no less right.
            self.store().set_note(LANDMARKS, &landmarks).ok();
        }
        Ok(synced)
    }
}

impl Landmarks {
    /// The folders that have changed, and the files that may have.
    fn places(&self, mut hints: Vec<PathBuf>) -> Vec<PathBuf> {
        let changed = self.folders.iter().filter(|(folder, known)| known.is_none() || folder_time(folder) != **known);
        let mut places: Vec<PathBuf> = changed.map(|(folder, _)| folder.clone()).collect();
        // They are sorted, so a folder's own follow it, and its walk takes them in.
        places.dedup_by(|inner, outer| inner.starts_with(outer));
        hints.retain(|hint| self.roots.iter().any(|root| owed_hosts::is_found_in(root, hint)));
        places.extend(self.files.iter().map(PathBuf::from).chain(hints));
        places
    }

    /// `settled` is the time before which a change of a folder is sure to be in the listing.
    fn take(&mut self, listing: &Listing, settled: SystemTime) {
        let read = listing.candidates.iter().map(|candidate| (&candidate.name, candidate.changed));
        let files: HashMap<&String, u64> =
            listing.unchanged.iter().map(|(time, file)| (file, *time)).chain(read).collect();
        let mut files: Vec<_> = files.into_iter().map(|(file, time)| (time, file)).collect();
        files.sort_unstable_by_key(|&(time, _)| Reverse(time));
        self.files = files.into_iter().take(FILES_MAX).map(|(_, file)| file.clone()).collect();

        let settled = settled.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let mut folders = std::mem::take(&mut self.folders);
        folders.retain(|folder, _| folder.is_dir());
        for folder in listing.folders.iter().filter(|folder| folder.to_str().is_some()) {
            folders.insert(folder.clone(), folder_time(folder).filter(|&time| u128::from(time) < settled));
        }
        // A new conversation comes into a folder that is in use, or into its project's, which lies near the top.
        let mut folders = Vec::from_iter(folders);
        folders.sort_by_key(|&(_, time)| Reverse(time.unwrap_or(u64::MAX)));
        let mut rest = folders.split_off(folders.len().min(FOLDERS_MAX / 2));
        rest.sort_by_cached_key(|(folder, _)| self.depth(folder));
        self.folders = folders.into_iter().chain(rest).take(FOLDERS_MAX).collect();
    }

    /// What could not be read is tried, and reported, at every glance.
    fn keep_failures(&mut self, synced: &Synced) {
        for failure in &synced.failures {
            if !self.files.contains(&failure.path) {
                self.files.push(failure.path.clone());
            }
        }
    }

    fn depth(&self, folder: &Path) -> Option<usize> {
        self.roots.iter().filter_map(|root| Some(folder.strip_prefix(root).ok()?.components().count())).min()
    }
}

fn folder_time(folder: &Path) -> Option<u64> {
    modified(&fs::metadata(folder).ok()?)
}
