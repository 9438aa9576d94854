//! Reads what is new in transcripts into the store, on all cores.

mod candidate;

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::thread;

use owed_ledger::{Conversation, ConversationId};
use owed_store::{Progress, SkippedLine};
use owed_transcripts::{Batch, Fork};
use serde::Serialize;

pub(crate) use self::candidate::{Candidate, candidates};
pub use self::candidate::{Failure, Input};
use crate::book::{Book, Source, retrying};
use crate::{App, Error, Result};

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
    pub failures: Vec<Failure>,
}

/// How far a sync has come, in bytes.
#[derive(Debug, Clone, Copy)]
pub enum Step {
    Planned(u64),
    Read(u64),
}

impl App {
    /// A file that fails is reported and costs no other. Only the store's own failure ends the sync.
    pub fn sync(&self, inputs: Vec<Input>, report: &(dyn Fn(Step) + Sync)) -> Result<Synced> {
        let (mut candidates, failures) = candidates(inputs);
        self.note_exclusions()?;
        let stamps = self.store().stamps()?;
        candidates
            .retain(|candidate| candidate.stamp.is_none() || candidate.stamp.as_ref() != stamps.get(&candidate.name));
        report(Step::Planned(candidates.iter().map(|candidate| candidate.size).sum()));
        let synced = Mutex::new(Synced { failures, ..Synced::default() });
        in_parallel(candidate::by_conversation(candidates), |group| {
            group.into_iter().try_for_each(|candidate| {
                let mut added = Synced::default();
                let name = candidate.name.clone();
                match self.sync_file(candidate, &mut added, report) {
                    Err(error @ Error::Transcript(_)) => added.failures.push(Failure::new(name, &error)),
                    result => result?,
                }
                synced.lock().unwrap_or_else(PoisonError::into_inner).merge(added);
                Ok(())
            })
        })?;
        self.read_again_if_outdated()?;
        self.end_expired_pauses()?;
        let mut synced = synced.into_inner().unwrap_or_else(PoisonError::into_inner);
        synced.failures.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(synced)
    }

    /// Reads what is new in one transcript, and nothing else.
    pub(crate) fn sync_one(&self, file: &Path) -> Result<()> {
        let candidate = Candidate::found(file.to_owned()).map_err(|error| {
            Error::refused(format!("cannot read {}: {error}", file.display()), "check its permissions")
        })?;
        if candidate.stamp.is_some() && candidate.stamp == self.store().stamp(&candidate.name)? {
            return Ok(());
        }
        self.sync_file(candidate, &mut Synced::default(), &|_| {})
    }

    /// Every line that a sync has had to skip.
    pub fn skipped_lines(&self) -> Result<Vec<SkippedLine>> {
        Ok(self.store().skipped_lines()?)
    }

    pub(crate) fn sync_file(&self, candidate: Candidate, added: &mut Synced, report: &dyn Fn(Step)) -> Result<()> {
        let (path, stamp) = (candidate.name.clone(), candidate.stamp.clone());
        if self.scope.excludes(&path) {
            return Ok(());
        }
        let mut progress =
            Progress { path: path.clone(), stamp: None, cursor: None, from_start: true, skipped: Vec::new() };
        let cursor = self.store().cursor(&path)?;
        progress.cursor = cursor.as_ref().map(serde_json::to_string).transpose().map_err(owed_store::Error::from)?;
        candidate.read_apart(cursor, |mut transcript| {
            let source = Source { path: &path, resumed: transcript.resumed() };
            progress.from_start = !source.resumed;
            let mut has_barred = false;
            while let Some(mut batch) = transcript.next_batch()? {
                progress.cursor = Some(serde_json::to_string(&batch.cursor).map_err(owed_store::Error::from)?);
                progress.skipped = skipped_lines(&path, &batch).collect();
                let fork = retrying(|| {
                    has_barred |= self.drop_barred(&mut batch)?;
                    if has_barred {
                        // A cursor holds words of the transcript, and so may the reason for skipping a line.
                        (progress.cursor, progress.skipped) = (None, Vec::new());
                    }
                    self.record_batch(&batch, source, &progress, added)
                })?;
                if fork.is_some() {
                    return Ok(fork);
                }
                progress.from_start = false;
                report(Step::Read(batch.bytes));
            }
            added.files += 1;
            Ok(None)
        })?;
        Ok(self.store().commit(&[], Some(&Progress { stamp, skipped: Vec::new(), ..progress }))?)
    }

    /// Records nothing if the batch turns out to be of another conversation than its id says.
    fn record_batch(
        &self,
        batch: &Batch,
        source: Source<'_>,
        progress: &Progress,
        added: &mut Synced,
    ) -> Result<Option<Fork>> {
        let mut updates = Vec::new();
        let mut in_batch = Synced { skipped: progress.skipped.len(), ..Synced::default() };
        for part in batch.parts.iter().filter(|part| !is_our_own(&part.conversation)) {
            let mut book = Book::open(self, &part.conversation)?;
            if let Some(fork) = book.fork(part)? {
                return Ok(Some(fork));
            }
            let new_turns = book.receive(&part.turns, source)?;
            if new_turns > 0 {
                in_batch.turns += new_turns;
                in_batch.conversations.insert(part.conversation.id.clone());
            }
            updates.push(book.close()?.0);
        }
        self.store().commit(&updates, Some(progress))?;
        added.merge(in_batch);
        Ok(None)
    }

    /// After an upgrade, the better readers go over the stored turns, whether or not the transcripts still exist.
    /// It also rebuilds the caches of conversations that records have arrived for.
    pub(crate) fn read_again_if_outdated(&self) -> Result<()> {
        let outdated = self.store().read_before(owed_readers::VERSION)?;
        in_parallel(outdated, |id| {
            retrying(|| {
                let Some(head) = self.store().head(&id)? else { return Ok(()) };
                let (update, _) = Book::open(self, &head.conversation)?.close()?;
                Ok(self.store().commit(&[update], None)?)
            })
        })
    }
}

impl Synced {
    fn merge(&mut self, other: Self) {
        self.files += other.files;
        self.conversations.extend(other.conversations);
        self.turns += other.turns;
        self.skipped += other.skipped;
        self.failures.extend(other.failures);
    }
}

/// The model reader's conversations quote the person's, and must not be taken for more of them.
fn is_our_own(conversation: &Conversation) -> bool {
    conversation.project().is_some_and(|project| project.starts_with(owed_models::OWN_FOLDER_PREFIX))
}

pub(crate) fn skipped_lines(path: &str, batch: &Batch) -> impl Iterator<Item = SkippedLine> {
    batch.skipped.iter().map(|skipped| SkippedLine {
        path: path.to_owned(),
        line: skipped.line,
        reason: skipped.reason.to_string(),
    })
}

/// Each thread stops at its first error. A single job starts no thread.
fn in_parallel<T: Send>(jobs: Vec<T>, work: impl Fn(T) -> Result<()> + Sync) -> Result<()> {
    if jobs.len() <= 1 {
        return jobs.into_iter().try_for_each(work);
    }
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(jobs.len());
    let jobs = Mutex::new(jobs.into_iter());
    let drain = || std::iter::from_fn(|| jobs.lock().ok()?.next()).try_for_each(&work);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(drain)).collect();
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn count<S: serde::Serializer>(conversations: &BTreeSet<ConversationId>, serializer: S) -> Result<S::Ok, S::Error> {
    conversations.len().serialize(serializer)
}
