//! Files that one thread reads, to be committed together. A commit rewrites pages of every index, however little it adds.

use std::collections::BTreeMap;
use std::sync::Mutex;

use owed_store::{Error as StoreError, Store, Update};

use super::file::{FileSync, Folded};
use super::{Candidate, Failure, Step, Synced};
use crate::{App, Error, Result, lock};

const BYTES_MAX: u64 = 64 << 20;
const FILES_MAX: usize = 192;
/// Transcripts that are all dialogue give far more to store than most.
const HELD_BYTES_MAX: usize = 6 << 20;
/// Bunches shrink as the work runs out, so that the threads end together.
const SHARE_OF_REST_MAX: u64 = 8;

#[derive(Default)]
pub(super) struct Bunch {
    /// The files of each conversation, in order.
    groups: Vec<Vec<Candidate>>,
    bytes: u64,
}

pub(super) struct ReadBunch {
    synced: Synced,
    /// Each file's last batch, which is yet to be committed.
    held: Vec<(Candidate, Folded)>,
}

/// Hosts put the conversation's id in a file's name. Files that share one must be read in order, by one thread.
pub(super) fn bunches(candidates: Vec<Candidate>) -> Vec<Bunch> {
    let mut groups: BTreeMap<String, Vec<Candidate>> = BTreeMap::new();
    let mut rest: u64 = candidates.iter().map(|candidate| candidate.size).sum();
    for candidate in candidates {
        let file_name = candidate.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let key = owed_transcripts::first_uuid(file_name).unwrap_or(&candidate.name);
        groups.entry(key.to_owned()).or_default().push(candidate);
    }
    let mut bunches: Vec<Bunch> = Vec::new();
    for group in groups.into_values() {
        let has_room = |bunch: &&mut Bunch| {
            bunch.bytes < BYTES_MAX.min(rest / SHARE_OF_REST_MAX) && bunch.groups.len() < FILES_MAX
        };
        let bunch = match bunches.last_mut().filter(has_room) {
            Some(bunch) => bunch,
            None => bunches.push_mut(Bunch::default()),
        };
        let bytes: u64 = group.iter().map(|candidate| candidate.size).sum();
        (bunch.bytes, rest) = (bunch.bytes + bytes, rest - bytes);
        bunch.groups.push(group);
    }
    bunches
}

impl Bunch {
    pub(super) fn read(self, app: &App, writer: &Mutex<Store>, report: &dyn Fn(Step)) -> Result<ReadBunch> {
        let (mut synced, mut held, mut held_bytes) = (Synced::default(), Vec::new(), 0);
        for group in self.groups {
            let count = group.len();
            for (candidate, place) in group.into_iter().zip(1..) {
                let copy = candidate.again().filter(|_| place == count);
                let file = FileSync::new(app, writer, report).holding_last(copy.is_some());
                let last = read(file, candidate, &mut synced)?;
                held_bytes += last.iter().flat_map(|last| &last.updates).map(Update::bytes).sum::<usize>();
                held.extend(copy.zip(last));
            }
            if held_bytes > HELD_BYTES_MAX {
                synced = ReadBunch { synced, held }.commit(app, writer)?;
                (held, held_bytes) = (Vec::new(), 0);
            }
        }
        Ok(ReadBunch { synced, held })
    }
}

impl ReadBunch {
    pub(super) fn commit(self, app: &App, writer: &Mutex<Store>) -> Result<Synced> {
        let Self { mut synced, held } = self;
        let committed = lock(writer).commit_all(held.iter().map(|(_, last)| (&last.updates[..], Some(&last.progress))));
        match committed {
            Ok(()) => held.into_iter().for_each(|(_, last)| synced.merge(last.added)),
            // Another process got in first, or two of these files hold one conversation.
            Err(StoreError::Conflict) => {
                for (candidate, _) in held {
                    read(FileSync::new(app, writer, &|_| {}), candidate, &mut synced)?;
                }
            }
            Err(error) => return Err(error.into()),
        }
        Ok(synced)
    }
}

/// A file that cannot be read costs no other.
fn read(mut file: FileSync<'_>, candidate: Candidate, synced: &mut Synced) -> Result<Option<Folded>> {
    let name = candidate.name.clone();
    match file.read(candidate) {
        Err(error @ Error::Transcript(_)) => synced.failures.push(Failure::new(name, &error)),
        result => result?,
    }
    synced.merge(file.added);
    Ok(file.held)
}
