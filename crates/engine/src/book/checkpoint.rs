//! The saved fold of a conversation, up to its last confirmed turn.

use std::collections::BTreeSet;

use owed_ledger::{Conversation, ConversationId, Entry, ItemId, SaidAt};
use owed_readers::Mode;
use owed_store::Store;

use super::tail::Tail;
use crate::Result;
use crate::fold::Fold;
use crate::overlay::named_by;

/// A checkpoint is saved in two parts, since a hook's turn changes only the small one.
pub(super) const FOLD_PART: &str = "fold";
pub(super) const TAIL_PART: &str = "tail";

pub(super) struct Checkpoint {
    pub(super) fold: Fold,
    /// The store already has this very fold.
    pub(super) is_saved: bool,
    /// The cached items and standings that show the effect of something beyond the checkpoint.
    pub(super) previewed_items: BTreeSet<ItemId>,
    pub(super) previewed_standings: BTreeSet<ItemId>,
}

/// The fold of an earlier release may no longer load. Its tail still must, since only the tail knows which turns came
/// from a hook and are yet to be replaced.
pub(super) struct Saved {
    pub(super) checkpoint: Option<Checkpoint>,
    pub(super) tail: Tail,
}

impl Checkpoint {
    pub(super) fn new(about: &Conversation) -> Self {
        let fold = Fold::new(Mode::Full, about.attendance);
        Self { fold, is_saved: false, previewed_items: BTreeSet::new(), previewed_standings: BTreeSet::new() }
    }

    pub(super) fn load(store: &Store, conversation: &ConversationId) -> Result<Option<Saved>> {
        let fold = store.checkpoint(conversation, FOLD_PART)?;
        Ok(store.checkpoint(conversation, TAIL_PART)?.map(|(previewed_items, previewed_standings, tail)| Saved {
            checkpoint: fold.map(|fold| Self { fold, is_saved: true, previewed_items, previewed_standings }),
            tail,
        }))
    }

    pub(super) fn end(&self) -> (u32, SaidAt) {
        (self.fold.position, self.fold.clock)
    }

    /// Leaves in the overlay what the next reading of the provisional turns needs, and no more.
    pub(super) fn keep_for(&mut self, tail: &Tail, provisional: &[Entry]) {
        let before = self.fold.overlay.clone();
        self.fold.overlay.keep(&self.fold.commands.iter().flat_map(named_by).collect(), provisional);
        self.fold.overlay.retain_turns(|id| tail.turns().any(|turn| turn.id == *id));
        self.is_saved &= self.fold.overlay == before;
    }
}
