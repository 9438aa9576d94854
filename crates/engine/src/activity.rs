//! What each conversation's agent is doing, as of its last sync. It is a cache, saved beside the checkpoint.

use owed_ledger::{Activity, ConversationId, ItemId, SaidAt, Turn};
use owed_store::Head;
use serde::{Deserialize, Serialize};

use crate::{Engine, Result};

pub(crate) const ACTIVITY_PART: &str = "activity";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SavedActivity {
    pub activity: Activity,
    /// The open items that say that the agent is stuck, other than any that the person reopened.
    pub stuck_items: Vec<ItemId>,
    /// The item for the failure that the transcript ends with.
    pub failure_item: Option<ItemId>,
}

impl SavedActivity {
    /// For a conversation on another machine, of whose agent nothing else is known here.
    pub(crate) fn with_goal_of(turns: &[Turn]) -> Self {
        let (mut followed, mut saved) = (Activity::default(), Self::default());
        for turn in turns {
            followed.follow(turn, SaidAt::default());
        }
        saved.activity.goal = followed.goal;
        saved
    }
}

impl Engine {
    pub fn activity(&self, conversation: &ConversationId) -> Result<SavedActivity> {
        Ok(self.store().checkpoint(conversation, ACTIVITY_PART)?.unwrap_or_default())
    }

    /// The conversations last spoken in within `micros` of the latest. Counting back from that one, and not from
    /// today, keeps a holiday from emptying the view.
    pub fn recent_heads(&self, micros: i64) -> Result<Vec<Head>> {
        let now = self.said_now();
        let latest = self.store().latest_time_until(now)?.unwrap_or(now);
        let heads = self.store().heads_since(SaidAt(latest.0.saturating_sub(micros)))?;
        self.without_spare_copies(heads, |head| &head.conversation)
    }
}
