//! Which commands and corrections no longer hold. A rewind voids a command only in its own conversation, although the
//! same command may have settled items of others.

use std::collections::{HashMap, HashSet};

use owed_ledger::{ActId, ConversationId};

use crate::records::Undo;
use crate::{Engine, Result};

#[derive(Default)]
pub struct Voided(HashMap<ConversationId, HashSet<ActId>>);

impl Engine {
    pub fn undone(&self) -> Result<Voided> {
        let (undos, mut voided) = (self.store().all_records::<Undo>()?, Voided::default());
        for undo in undos {
            voided.0.entry(undo.conversation).or_default().insert(undo.record.undoes);
        }
        Ok(voided)
    }
}

impl Voided {
    pub fn has(&self, conversation: &ConversationId, change: ActId) -> bool {
        self.0.get(conversation).is_some_and(|changes| changes.contains(&change))
    }
}
