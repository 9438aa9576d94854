//! Messages that arrive while the agent is busy.
//!
//! Each is enqueued, and leaves in one of three ways: `dequeue`, and then it is an ordinary prompt; `popAll`, when the
//! person takes it back; or `remove`, when the agent reads it in the middle of its work. Some versions also write an
//! attachment for that last case, before or after the `remove`, and some write only the attachment.

use owed_ledger::{Origin, SaidAt, TurnId};
use owed_transcripts::text;
use owed_transcripts::thread::{Stamp, remember, take_first};
use serde::{Deserialize, Serialize};

use crate::prompt::{machine_origin, prompt_words};

const WAITING_MAX: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Waiting {
    /// The words are redacted, and keep any machine wrapper.
    pub(super) words: String,
    pub(super) origin: Origin,
    pub(super) id: TurnId,
    pub(super) at: Option<SaidAt>,
    /// A hash of the words before redaction.
    pub(super) hash: u64,
    while_busy: bool,
    /// The agent has written since, so the message was typed without sight of its latest words.
    overtaken: bool,
    delivered: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Queue {
    waiting: Vec<Waiting>,
    /// How many were dequeued and have not yet arrived as prompts.
    leaving: usize,
    /// Hashes of messages delivered by a `remove`, whose attachments may follow.
    removed: Vec<u64>,
    /// Hashes of messages delivered by an attachment that came with no `enqueue`.
    attached: Vec<u64>,
}

impl Waiting {
    pub(super) fn new(content: &str, origin: Origin, stamp: Stamp) -> Self {
        let words = prompt_words(content);
        let origin = machine_origin(&words).unwrap_or(origin);
        let kept = if origin == Origin::Person { text::speech(&words) } else { text::note(&words) };
        let Stamp { id, at, .. } = stamp;
        let hash = text::hash(0, &words);
        Self { words: kept, origin, id, at, hash, while_busy: true, overtaken: false, delivered: false }
    }
}

impl Queue {
    pub(super) fn enqueue(&mut self, waiting: Waiting, while_busy: bool) {
        // Some versions announce a background task here, and never take the announcement off.
        if !waiting.words.starts_with("{\"task_id\"") {
            self.removed.retain(|&hash| hash != waiting.hash);
            remember(&mut self.waiting, Waiting { while_busy, ..waiting }, WAITING_MAX);
        }
    }

    pub(super) fn note_reply(&mut self) {
        self.waiting.iter_mut().for_each(|waiting| waiting.overtaken = true);
    }

    pub(super) fn dequeue(&mut self) {
        self.leaving = (self.leaving + 1).min(self.waiting.len());
    }

    /// Drops the message that the person took back, or all of theirs if the record does not say which.
    pub(super) fn take_back(&mut self, taken: &Waiting) {
        if take_first(&mut self.waiting, |waiting| waiting.hash == taken.hash).is_none() && taken.words.is_empty() {
            self.waiting.retain(|waiting| waiting.origin != Origin::Person);
        }
    }

    /// The message to deliver for a `remove`, which in older versions does not say which it means.
    pub(super) fn remove(&mut self, removed: Waiting) -> Option<Waiting> {
        let waiting = if removed.words.is_empty() {
            take_first(&mut self.waiting, |waiting| waiting.delivered)
                .or_else(|| take_first(&mut self.waiting, |_| true))?
        } else if take_first(&mut self.attached, |&hash| hash == removed.hash).is_some() {
            return None;
        } else {
            take_first(&mut self.waiting, |waiting| waiting.hash == removed.hash).unwrap_or(removed)
        };
        if waiting.delivered {
            return None;
        }
        remember(&mut self.removed, waiting.hash, WAITING_MAX);
        Some(waiting)
    }

    /// The message to deliver for an attachment.
    pub(super) fn attached(&mut self, attached: Waiting) -> Option<Waiting> {
        if take_first(&mut self.removed, |&hash| hash == attached.hash).is_some() {
            return None;
        }
        let Some(waiting) = self.waiting.iter_mut().find(|waiting| waiting.hash == attached.hash && !waiting.delivered)
        else {
            remember(&mut self.attached, attached.hash, WAITING_MAX);
            return Some(attached);
        };
        waiting.delivered = true;
        Some(Waiting { origin: attached.origin, delivered: false, ..waiting.clone() })
    }

    /// Notes an ordinary prompt, and says whether the agent went on while it waited. One that waited only for the
    /// stop hooks is an ordinary reply.
    pub(super) fn arrived(&mut self, words: &str, is_typed: bool) -> bool {
        let hash = text::hash(0, words);
        let mut arrived = take_first(&mut self.waiting, |waiting| waiting.hash == hash);
        if is_typed {
            // A slash command arrives in other words than it was queued in.
            if arrived.is_none() && self.leaving > 0 {
                arrived = take_first(&mut self.waiting, |waiting| waiting.origin == Origin::Person);
            }
            // If the person is typing again, whatever they had queued was lost with the client.
            if arrived.is_none() {
                self.waiting.clear();
            }
            self.removed.clear();
            self.attached.clear();
        }
        self.leaving = self.leaving.saturating_sub(usize::from(arrived.is_some())).min(self.waiting.len());
        arrived.is_some_and(|waiting| waiting.while_busy && waiting.overtaken)
    }

    /// What the person has typed and the agent has not yet been given.
    pub(super) fn take_unsent(&mut self) -> Vec<Waiting> {
        let is_unsent =
            |waiting: &Waiting| waiting.origin == Origin::Person && waiting.while_busy && !waiting.delivered;
        self.waiting.drain(..).filter(is_unsent).collect()
    }
}
