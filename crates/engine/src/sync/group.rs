//! The files of one conversation. Many groups are committed together, since a commit rewrites pages of every index,
//! however little it adds.

use std::collections::BTreeMap;
use std::sync::Mutex;

use owed_store::{Error as StoreError, Store, Update};

use super::candidate::{Candidate, FileFailure};
use super::file::{FileSync, FoldedBatch};
use super::threads::HeldInMemory;
use super::{SyncProgress, Synced};
use crate::engine::lock;
use crate::{Engine, Error, Result};

/// What a file holds beside its updates: its cursor, its names and the lists' spare room.
const FILE_BYTES: usize = 8 << 10;

#[derive(Default)]
pub(super) struct Group(Vec<Candidate>);

#[derive(Default)]
pub(super) struct ReadGroup {
    synced: Synced,
    /// The last file's last batch, which is yet to be committed.
    held: Option<(Candidate, FoldedBatch)>,
}

/// Hosts put the conversation's id in a file's name. Files that share one must be read in order, by one thread.
pub(super) fn groups(candidates: Vec<Candidate>) -> Vec<Group> {
    let mut groups: BTreeMap<String, Group> = BTreeMap::new();
    for candidate in candidates {
        let file_name = candidate.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let key = owed_transcripts::first_uuid(file_name).unwrap_or(&candidate.name);
        groups.entry(key.to_owned()).or_default().0.push(candidate);
    }
    groups.into_values().collect()
}

impl Group {
    pub(super) fn read(
        self,
        engine: &Engine,
        writer: &Mutex<Store>,
        report: &dyn Fn(SyncProgress),
    ) -> Result<ReadGroup> {
        let (mut group, count) = (ReadGroup::default(), self.0.len());
        for (candidate, place) in self.0.into_iter().zip(1..) {
            let copy = candidate.again().filter(|_| place == count);
            let file = FileSync::new(engine, writer, report).holding_last(copy.is_some());
            group.held = copy.zip(read(file, candidate, &mut group.synced)?);
        }
        Ok(group)
    }
}

impl HeldInMemory for ReadGroup {
    fn bytes(&self) -> usize {
        FILE_BYTES + self.held.iter().flat_map(|(_, last)| &last.updates).map(Update::bytes).sum::<usize>()
    }
}

pub(super) fn commit(
    groups: Vec<ReadGroup>,
    engine: &Engine,
    writer: &Mutex<Store>,
    synced: &mut Synced,
) -> Result<()> {
    let mut held = Vec::with_capacity(groups.len());
    for group in groups {
        synced.merge(group.synced);
        held.extend(group.held);
    }
    if held.is_empty() {
        return Ok(());
    }
    let committed = lock(writer).commit_all(held.iter().map(|(_, last)| (&last.updates[..], Some(&last.progress))));
    match committed {
        Ok(()) => held.into_iter().for_each(|(_, last)| synced.merge(last.added)),
        // Another process got in first, or two of these files hold one conversation.
        Err(StoreError::Conflict) => {
            for (candidate, _) in held {
                read(FileSync::new(engine, writer, &|_| {}), candidate, synced)?;
            }
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

/// A file that cannot be read costs no other.
fn read(mut file: FileSync<'_>, candidate: Candidate, synced: &mut Synced) -> Result<Option<FoldedBatch>> {
    let name = candidate.name.clone();
    match file.read(candidate) {
        Err(error @ Error::Transcript(_)) => synced.failures.push(FileFailure::new(name, &error)),
        result => result?,
    }
    synced.merge(file.added);
    Ok(file.held)
}
