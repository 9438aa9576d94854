//! Reads what is new in one transcript, a batch at a time.

use std::sync::Mutex;

use owed_ledger::{Conversation, ConversationId, Turn};
use owed_store::{Progress, Store, Update};
use owed_transcripts::{Batch, Cursor, Fork};

use super::candidate::Candidate;
use super::{SyncProgress, Synced, is_unknown_kind, skipped_lines};
use crate::book::{Book, ClosedBook, SourceFile, retrying};
use crate::engine::lock;
use crate::fold::Fold;
use crate::{Engine, Result};

/// A hook's turn, which follows all that its conversation's transcript has.
pub struct HookTurn<'a> {
    pub conversation: &'a ConversationId,
    pub turn: Option<Turn>,
}

/// How a conversation stands once a hook's turn has gone in.
#[derive(Clone, Copy)]
pub struct ConversationEnd {
    pub waits_on_person: bool,
    /// The transcript had yet to show the prompt before that turn, so the ledger may be of a branch that was rewound.
    pub lacks_prompt: bool,
    /// The position of the latest prompt.
    pub last_prompt: u32,
}

impl ConversationEnd {
    pub(super) fn of(fold: &Fold, lacks_prompt: bool) -> Self {
        Self { waits_on_person: fold.waits_on_person(), lacks_prompt, last_prompt: fold.last_prompt }
    }
}

/// A batch that has been folded, and is yet to be committed.
pub(super) struct FoldedBatch {
    pub(super) updates: Vec<Update>,
    pub(super) progress: Progress,
    pub(super) added: Synced,
}

pub(super) struct FileSync<'a> {
    engine: &'a Engine,
    writer: &'a Mutex<Store>,
    report: &'a dyn Fn(SyncProgress),
    /// Goes in with the last batch, so that the conversation is loaded and saved only once.
    heard: Option<&'a HookTurn<'a>>,
    /// Known once `heard` has gone in.
    pub(super) ending: Option<ConversationEnd>,
    holds_last: bool,
    pub(super) held: Option<FoldedBatch>,
    /// By the batches that have been committed.
    pub(super) added: Synced,
}

impl<'a> FileSync<'a> {
    pub(super) fn new(engine: &'a Engine, writer: &'a Mutex<Store>, report: &'a dyn Fn(SyncProgress)) -> Self {
        let added = Synced::default();
        Self { engine, writer, report, heard: None, ending: None, holds_last: false, held: None, added }
    }

    pub(super) fn hearing(self, heard: Option<&'a HookTurn<'a>>) -> Self {
        Self { heard, ..self }
    }

    /// Leaves the last batch in `held`, for the caller to commit with those of other files.
    pub(super) fn holding_last(self, holds_last: bool) -> Self {
        Self { holds_last, ..self }
    }

    pub(super) fn read(&mut self, candidate: Candidate) -> Result<()> {
        let (path, stamp) = (candidate.name.clone(), candidate.stamp.clone());
        if self.engine.scope.excludes(&path) {
            return Ok(());
        }
        let saved: Option<(u32, Cursor)> = self.engine.store().cursor(&path)?;
        let (rewrites, cursor) = saved.unzip();
        let mut is_transcript = false;
        candidate.read_apart(cursor, |mut transcript| {
            is_transcript = true;
            let (resumed, rewritten) = (transcript.resumed(), transcript.rewritten());
            let rewrites = rewrites.map_or(0, |rewrites| rewrites.wrapping_add(rewritten.into()));
            let source = SourceFile { path: &path, rewrites, rewritten, resumed };
            let (mut from_start, mut has_barred) = (!source.resumed, false);
            while let Some(mut batch) = transcript.next_batch()? {
                let fork = retrying(|| {
                    has_barred |= self.engine.drop_barred(&mut batch)?;
                    // A cursor holds words of the transcript, and so may the reason for skipping a line.
                    let progress = Progress {
                        stamp: stamp.clone().filter(|_| batch.is_last),
                        from_start,
                        skipped: skipped_lines(&path, &batch).filter(|_| !has_barred).collect(),
                        ..Progress::at(&path, Some(&(rewrites, &batch.cursor)).filter(|_| !has_barred))?
                    };
                    self.heard.take_if(|_| has_barred);
                    self.record(&batch, source, progress)
                })?;
                if fork.is_some() {
                    return Ok(fork);
                }
                from_start = false;
                (self.report)(SyncProgress::Read(batch.bytes));
            }
            Ok(None)
        })?;
        if is_transcript {
            return Ok(());
        }
        // With its stamp stored, a file that merely lies among transcripts is not opened again.
        let saved: Option<(u32, Cursor)> = self.engine.store().cursor(&path)?;
        let passed_over = Progress { stamp, ..Progress::at(&path, saved.as_ref())? };
        self.commit(FoldedBatch { updates: Vec::new(), progress: passed_over, added: Synced::default() }, true)
    }

    /// Records nothing if the batch turns out to be of another conversation than its id says.
    fn record(&mut self, batch: &Batch, source: SourceFile<'_>, mut progress: Progress) -> Result<Option<Fork>> {
        let (mut updates, mut ending) = (Vec::new(), None);
        let unknown = progress.skipped.iter().filter(|line| is_unknown_kind(line)).count();
        let skipped = progress.skipped.len() - unknown;
        let mut added = Synced { files: batch.is_last.into(), skipped, unknown, ..Synced::default() };
        for part in batch.parts.iter().filter(|part| !is_our_own(&part.conversation)) {
            let mut book = Book::open(self.engine, &part.conversation)?;
            if let Some(fork) = book.fork(part)? {
                return Ok(Some(fork));
            }
            let new_turns = book.receive(part, source)?;
            if new_turns > 0 {
                added.turns += new_turns;
                added.conversations.insert(part.conversation.id.clone());
            }
            let heard = self.heard.filter(|heard| batch.is_last && *heard.conversation == part.conversation.id);
            let lacks_prompt = book.lacks_prompt();
            if let Some(heard) = heard {
                book.hear(heard.turn.clone());
            }
            // Every sync then looks again, until the prompt has come or is overdue.
            progress.stamp.take_if(|_| book.awaits_prompt());
            let ClosedBook { update, fold } = book.close()?;
            ending = ending.or(heard.map(|_| ConversationEnd::of(&fold, lacks_prompt)));
            updates.push(update);
        }
        self.commit(FoldedBatch { updates, progress, added }, batch.is_last)?;
        self.ending = ending;
        Ok(None)
    }

    fn commit(&mut self, folded: FoldedBatch, is_last: bool) -> Result<()> {
        if is_last && self.holds_last {
            self.held = Some(folded);
        } else {
            lock(self.writer).commit(&folded.updates, Some(&folded.progress))?;
            self.added.merge(folded.added);
        }
        Ok(())
    }
}

/// The model reader's conversations quote the person's, and must not be taken for more of them.
fn is_our_own(conversation: &Conversation) -> bool {
    conversation.project().is_some_and(|project| project.starts_with(owed_models::OWN_FOLDER_PREFIX))
}
