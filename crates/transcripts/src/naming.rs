//! Ids for conversations and turns that come without any. They derive from what was said, not from how it was saved.

use owed_ledger::{Conversation, ConversationId, SaidAt, Turn};
use serde::{Deserialize, Serialize};

use crate::batch::Sink;
use crate::text;
use crate::thread::{Stamp, TurnDraft};

const UUID_SHAPE: &[u8; 36] = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

/// The author of the assistant's turns where nothing says which agent spoke.
pub const UNNAMED_AGENT: &str = "agent";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Naming {
    /// The conversation of the turns that name none, and how many they are.
    unnamed: Option<(ConversationId, usize)>,
    turns: u64,
    /// A hash of every turn so far.
    history: u64,
}

impl Naming {
    /// For a later conversation of one file, which may open as an earlier one did.
    pub fn numbered(place: u64) -> Self {
        Self { history: place, ..Self::default() }
    }

    /// Adds a turn to `conversation`, whose id is empty if the file gives none.
    pub fn add<'s>(
        &mut self,
        mut conversation: Conversation,
        id: Option<&str>,
        at: Option<SaidAt>,
        draft: TurnDraft,
        sink: &'s mut Sink,
    ) -> &'s mut Turn {
        let author = draft.author.as_deref().unwrap_or_default();
        let parts = [conversation.id.as_str(), id.unwrap_or_default(), draft.origin.name(), author, &draft.text];
        self.history = parts.into_iter().fold(self.history ^ at.unwrap_or_default().0.cast_unsigned(), text::hash);
        self.turns += 1;
        if conversation.id.as_str().is_empty() {
            let first = || (ConversationId(format!("{:016x}", self.history ^ sink.fork.0)), 0);
            let (unnamed, turns) = self.unnamed.get_or_insert_with(first);
            conversation.id.clone_from(unnamed);
            sink.note_unnamed(&conversation, *turns);
            *turns += 1;
        }
        let id = id.map_or_else(|| format!("{}-{:08x}", self.turns, self.history >> 32), text::name);
        sink.push(&conversation, draft.into_turn(Stamp::within(&conversation, id, at), UNNAMED_AGENT))
    }
}

/// The first part of `name` that is shaped like a UUID.
pub fn first_uuid(name: &str) -> Option<&str> {
    (0..name.len()).filter_map(|start| name.get(start..start + UUID_SHAPE.len())).find(|part| is_uuid(part))
}

pub fn is_uuid(id: &str) -> bool {
    let fits = |(byte, &shape): (u8, &u8)| if shape == b'-' { byte == b'-' } else { byte.is_ascii_hexdigit() };
    // Every record has one, and without an early exit its bytes are checked side by side.
    id.len() == UUID_SHAPE.len() && id.bytes().zip(UUID_SHAPE).fold(true, |all, pair| all & fits(pair))
}
