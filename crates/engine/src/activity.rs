//! What each conversation's agent is doing, as of its last sync. It is a cache, saved beside the checkpoint.

use owed_ledger::{Activity, AsOf, ConversationId, ItemId, SaidAt};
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
    /// For a conversation on another machine or at another time, of whose agent nothing else is wanted.
    pub(crate) fn with_goal(goal: String) -> Self {
        let mut saved = Self::default();
        saved.activity.goal = goal;
        saved
    }
}

impl Engine {
    pub fn activity(&self, conversation: &ConversationId) -> Result<SavedActivity> {
        Ok(self.store().checkpoint(conversation, ACTIVITY_PART)?.unwrap_or_default())
    }

    /// The first prompt that says what the work is. It is empty if there is none.
    pub fn goal(&self, conversation: &ConversationId, as_of: AsOf) -> Result<String> {
        if as_of == AsOf::LATEST {
            return Ok(self.activity(conversation)?.activity.goal);
        }
        self.history(conversation, as_of).goal()
    }

    /// The time `micros` before the latest conversation. Counting back from that one, and not from today, keeps a
    /// holiday from emptying a view.
    pub fn before_latest(&self, micros: i64) -> Result<SaidAt> {
        let now = self.said_now();
        Ok(SaidAt(self.store().latest_time_until(now)?.unwrap_or(now).0.saturating_sub(micros)))
    }

    /// The conversations last spoken in within `micros` [of the latest](Self::before_latest).
    pub fn recent_heads(&self, micros: i64) -> Result<Vec<Head>> {
        let since = self.before_latest(micros)?;
        let heads = self.store().heads_since(since)?;
        self.without_spare_copies(heads, |head| &head.conversation)
    }
}
