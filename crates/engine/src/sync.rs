//! Reads what is new in transcripts into the store, on several cores.

mod candidate;
mod file;
mod gather;
mod glance;
mod group;
mod listing;
mod threads;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use owed_ledger::{Conversation, ConversationId, Turn};
use owed_store::SkippedLine;
use owed_transcripts::{Batch, SkipReason};
use serde::Serialize;

use self::candidate::Candidate;
pub use self::candidate::{FileFailure, Input};
use self::file::FileSync;
pub use self::file::{ConversationEnd, HookTurn};
pub use self::gather::{Gathered, GatheredConversation, holds_transcript};
pub use self::glance::Glance;
use self::listing::Listing;
use self::threads::in_parallel;
use crate::book::{Book, ClosedBook, retrying};
use crate::{Engine, Result};

/// What a sync added.
#[derive(Debug, Default, Serialize)]
pub struct Synced {
    /// The files that had changed, and so were read.
    pub files: usize,
    #[serde(serialize_with = "count")]
    pub conversations: BTreeSet<ConversationId>,
    pub turns: usize,
    /// Lines that could not be read, each costing only itself.
    pub skipped: usize,
    /// Rows of kinds that are newer than this version. They are no fault.
    pub unknown: usize,
    pub failures: Vec<FileFailure>,
}

/// How far a sync has come, in bytes.
#[derive(Debug, Clone, Copy)]
pub enum SyncProgress {
    Planned(u64),
    Read(u64),
}

impl Engine {
    /// A file that fails is reported and costs no other. Only the store's own failure ends the sync.
    pub fn sync_files(&self, inputs: Vec<Input>, report: &(dyn Fn(SyncProgress) + Sync)) -> Result<Synced> {
        self.note_exclusions()?;
        self.read_listed(Listing::of(inputs, Some(self))?, report)
    }

    fn read_listed(&self, listing: Listing, report: &(dyn Fn(SyncProgress) + Sync)) -> Result<Synced> {
        let Listing { candidates, failures, .. } = listing;
        report(SyncProgress::Planned(candidates.iter().map(|candidate| candidate.size).sum()));
        let mut synced = Synced { failures, ..Synced::default() };
        let groups = group::groups(candidates);
        let second = if groups.len() > 1 { self.store().second()?.map(Mutex::new) } else { None };
        let writer = second.as_ref().unwrap_or(&self.store);
        let commit = |groups| group::commit(groups, self, writer, &mut synced);
        in_parallel(groups, |group| group.read(self, writer, report), commit)?;
        self.read_again_if_outdated()?;
        synced.failures.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(synced)
    }

    /// Reads what is new in one transcript, and nothing else.
    ///
    /// If it could record `heard` on the way, it says how that conversation ends.
    pub fn sync_one(&self, file: &Path, heard: Option<&HookTurn<'_>>) -> Result<Option<ConversationEnd>> {
        let candidate = Candidate::found(file.to_owned()).map_err(|error| FileFailure::unreadable(file, &error))?;
        // A prompt is recorded together with its file, which is thereby watched for it.
        let has_prompt = heard.and_then(|heard| heard.turn.as_ref()).is_some_and(|turn| turn.origin.is_prompt());
        if !has_prompt && candidate.stamp.is_some() && candidate.stamp == self.store().stamp(&candidate.name)? {
            return Ok(None);
        }
        let mut file = FileSync::new(self, &self.store, &|_| {}).hearing(heard);
        file.read(candidate).map(|()| file.ending)
    }

    /// Records a hook's turn, if there is one, and says how the conversation then ends.
    pub fn hear(&self, conversation: &Conversation, turn: Option<Turn>) -> Result<ConversationEnd> {
        retrying(|| {
            let mut book = Book::open(self, conversation)?;
            let lacks_prompt = book.lacks_prompt();
            let is_news = book.hear(turn.clone());
            let ClosedBook { update, fold } = book.close()?;
            if is_news {
                self.store().commit(&[update], None)?;
            }
            Ok(ConversationEnd::of(&fold, lacks_prompt))
        })
    }

    /// After an upgrade, the better readers go over the stored turns, whether or not the transcripts still exist.
    /// It also rebuilds the caches of conversations that records have arrived for.
    pub fn read_again_if_outdated(&self) -> Result<()> {
        let outdated = self.store().read_before(owed_readers::VERSION)?;
        let read_again = |id| {
            retrying(|| {
                let Some(head) = self.store().head(&id)? else { return Ok(()) };
                let update = Book::open(self, &head.conversation)?.close()?.update;
                Ok(self.store().commit(&[update], None)?)
            })
        };
        in_parallel(outdated, read_again, |_| Ok(()))
    }
}

impl Synced {
    fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.conversations.extend(other.conversations);
        self.turns += other.turns;
        self.skipped += other.skipped;
        self.unknown += other.unknown;
        self.failures.extend(other.failures);
    }
}

pub(crate) fn skipped_lines(path: &str, batch: &Batch) -> impl Iterator<Item = SkippedLine> {
    batch.skipped.iter().map(|skipped| SkippedLine {
        path: path.to_owned(),
        line: skipped.line,
        reason: skipped.reason.to_string(),
    })
}

/// Hosts add kinds of row every week, and those seldom hold dialogue.
pub fn is_unknown_kind(line: &SkippedLine) -> bool {
    line.reason == SkipReason::UnknownKind.to_string()
}

fn count<S: serde::Serializer>(conversations: &BTreeSet<ConversationId>, serializer: S) -> Result<S::Ok, S::Error> {
    conversations.len().serialize(serializer)
}
