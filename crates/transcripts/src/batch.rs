use std::collections::BTreeMap;
use std::fmt;

use owed_ledger::{Conversation, ConversationId, Event, Turn};
use serde::{Deserialize, Serialize};

use crate::Cursor;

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
}

/// The next turns of one conversation. They replace the provisional turns of an earlier reading, even if there are none.
#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    /// As known so far: a title, for one, may come late.
    pub conversation: Conversation,
    pub turns: Vec<Turn>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// Counted from 1.
    pub line: u64,
    pub reason: SkipReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SkipReason {
    TooLong,
    Malformed,
    UnknownKind,
    UnknownOrigin,
    MissingField,
    BadReading,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "longer than {} MiB", crate::LINE_BYTES_MAX >> 20),
            Self::Malformed => f.write_str("not a whole JSON record"),
            Self::UnknownKind => f.write_str("a kind of record that this version does not know"),
            Self::UnknownOrigin => {
                f.write_str("`origin` is not person, assistant, external, peer, injected or unknown")
            }
            Self::MissingField => f.write_str("a turn needs an `origin` and a `text`, both strings"),
            Self::BadReading => {
                f.write_str("`reading` has an unknown intent, a missing field or an offset outside the text")
            }
        }
    }
}

/// Collects the parts of a batch.
#[derive(Default)]
pub(crate) struct Sink {
    parts: Vec<Part>,
    places: BTreeMap<ConversationId, usize>,
    /// Roughly how many bytes the parts hold.
    pub(crate) weight: usize,
    /// Marks every turn pushed from now on.
    pub(crate) provisional: bool,
}

impl Sink {
    pub(crate) fn push(&mut self, conversation: &Conversation, mut turn: Turn) {
        turn.provisional = self.provisional;
        self.weight += weight(&turn);
        self.part(conversation).turns.push(turn);
    }

    /// Brings what the batch says of a conversation up to date.
    pub(crate) fn describe(&mut self, conversation: &Conversation) {
        self.part(conversation).conversation.clone_from(conversation);
    }

    pub(crate) fn into_parts(self) -> Vec<Part> {
        self.parts
    }

    fn part(&mut self, conversation: &Conversation) -> &mut Part {
        let place = self.places.get(&conversation.id).copied().unwrap_or_else(|| {
            self.places.insert(conversation.id.clone(), self.parts.len());
            self.parts.push(Part { conversation: conversation.clone(), turns: Vec::new() });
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
