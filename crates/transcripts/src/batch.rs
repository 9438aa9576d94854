use std::collections::BTreeMap;

use owed_ledger::{Conversation, ConversationId, Event, SaidAt, Turn};
use serde::{Deserialize, Serialize};

use crate::{Cursor, Error, Skipped, text};

/// A batch ends once it holds about this much.
const BATCH_BYTES_MAX: usize = 1 << 20;

/// An open file or database.
pub trait Batches: Send {
    /// It is not called again after a batch that is the last.
    fn next_batch(&mut self, fork: Fork) -> Result<Batch, Error>;
}

/// What a stretch of a transcript held.
#[derive(Debug, Clone)]
pub struct Batch {
    /// One for each conversation.
    pub parts: Vec<Part>,
    pub skipped: Vec<Skipped>,
    /// Where to resume once this batch is stored.
    pub cursor: Cursor,
    /// How much of the file on disk was read for this batch.
    pub bytes: u64,
    /// The file ends here.
    pub is_last: bool,
}

/// The next turns of one conversation. They replace the provisional turns of an earlier reading, even if there are none.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    /// As known so far: a title, for one, may come late.
    pub conversation: Conversation,
    pub turns: Vec<Turn>,
    /// How many turns came before these. It is set only where the id derives from the opening, which files may share.
    pub unnamed_after: Option<usize>,
    /// Set where the file has the whole conversation as it stood at some time, in place of any earlier file.
    pub edition: Option<Edition>,
    /// No later batch of this reading has more of the conversation.
    pub is_complete: bool,
}

/// Orders the files that each hold the whole of one conversation. Only the greatest is believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edition {
    pub at: Option<SaidAt>,
    /// The file refers to an earlier one.
    pub has_base: bool,
}

/// The turn at which a file parts from another that opens alike. See [`Transcript::forked`](crate::Transcript::forked).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Fork(pub(crate) u64);

impl Part {
    /// Where these turns differ from those `known` under the conversation's id, given from [`Self::unnamed_after`] on.
    pub fn fork<'a>(&self, known: impl IntoIterator<Item = &'a Turn>) -> Option<Fork> {
        let differ = |(turn, known): &(&Turn, &Turn)| (&turn.id, &turn.text) != (&known.id, &known.text);
        let (turn, _) = self.unnamed_after.and_then(|_| self.turns.iter().zip(known).find(differ))?;
        Some(Fork([self.conversation.id.as_str(), turn.id.as_str(), &turn.text].into_iter().fold(0, text::hash)))
    }
}

/// Collects the parts of a batch.
#[derive(Default)]
pub struct Sink {
    parts: Vec<Part>,
    places: BTreeMap<ConversationId, usize>,
    /// Roughly how many bytes the parts hold.
    pub(crate) weight: usize,
    /// Marks every turn pushed from now on.
    pub(crate) provisional: bool,
    pub(crate) fork: Fork,
}

impl Sink {
    pub fn is_full(&self) -> bool {
        self.weight >= BATCH_BYTES_MAX
    }

    pub fn push(&mut self, conversation: &Conversation, mut turn: Turn) -> &mut Turn {
        turn.provisional = self.provisional;
        self.weight += weight(&turn);
        self.part(conversation).turns.push_mut(turn)
    }

    pub(crate) fn note_unnamed(&mut self, conversation: &Conversation, turns_before: usize) {
        self.part(conversation).unnamed_after.get_or_insert(turns_before);
    }

    /// Brings what the batch says of a conversation up to date.
    pub(crate) fn describe(&mut self, conversation: &Conversation) {
        self.part(conversation).conversation.clone_from(conversation);
    }

    pub fn note_edition(&mut self, conversation: &Conversation, edition: Edition) {
        self.part(conversation).edition = Some(edition);
    }

    pub fn note_complete(&mut self, conversation: &ConversationId) {
        if let Some(&place) = self.places.get(conversation) {
            self.parts[place].is_complete = true;
        }
    }

    pub fn into_parts(mut self, is_last: bool) -> Vec<Part> {
        self.parts.iter_mut().for_each(|part| part.is_complete |= is_last);
        self.parts
    }

    fn part(&mut self, conversation: &Conversation) -> &mut Part {
        let place = self.places.get(&conversation.id).copied().unwrap_or_else(|| {
            self.places.insert(conversation.id.clone(), self.parts.len());
            self.parts.push(Part {
                conversation: conversation.clone(),
                turns: Vec::new(),
                unnamed_after: None,
                edition: None,
                is_complete: false,
            });
            self.parts.len() - 1
        });
        &mut self.parts[place]
    }
}

/// Roughly how many bytes a turn holds.
pub(crate) fn weight(turn: &Turn) -> usize {
    let text = |event: &Event| match event {
        Event::Call(call) => call.command.as_ref().map_or(0, String::len),
        Event::Result(result) => result.output.len(),
        Event::Plan { text, .. } | Event::PlanCarried { text } | Event::HandedOff { brief: text, .. } => text.len(),
        Event::TaskList(tasks) => tasks.iter().map(|task| task.key.len() + task.text.len()).sum(),
        Event::Dialog { questions, .. } => questions.iter().map(|question| question.text.len()).sum(),
        _ => 0,
    };
    size_of::<Turn>()
        + turn.text.len()
        + turn.events.iter().map(|event| size_of::<Event>() + text(event)).sum::<usize>()
}
