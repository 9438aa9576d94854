//! The reminder machine. `decide` is pure; this module gives it the facts and logs what it decided.
//!
//! The log is part of the ledger: each reminder is an act on the item, so `owed show` prints it and a resumed
//! conversation inherits it.

mod decide;
mod deliver;
mod settings;
mod watch;

use owed_ledger::{Act, ActId, AsOf, ConversationId, Intent, Item, Link, Origin, Reason, Via};
use owed_store::Select;

pub(crate) use self::decide::{Reminder, Stop, at_stop, is_handed_on, is_owed_now, skipped};
pub use self::settings::WatchSettings;
pub(crate) use self::watch::Notice;
pub use self::watch::Round;
use crate::records::Command;
use crate::{App, Result, merge};

/// The author of what owed does by itself.
pub(crate) const OWED: &str = "owed";

impl App {
    /// One conversation's listed items, oldest first.
    pub(crate) fn listed_in(&self, conversation: &ConversationId) -> Result<Vec<Item>> {
        let copies = self.store().items_worth_raising(Select::In(conversation))?;
        let mut items: Vec<Item> = merge::items(copies).into_iter().map(|held| held.value).collect();
        let now = self.said_now();
        items.retain(|item| item.is_listed(now));
        items.sort_by_key(|item| (item.opened.said, item.rank));
        Ok(items)
    }

    /// Decides on the conversation's listed items and logs the decision, at most once for each `occasion`.
    pub(crate) fn remind(
        &self,
        conversation: &ConversationId,
        occasion: ActId,
        decide: impl Fn(Vec<Item>) -> Option<Reminder>,
    ) -> Result<Option<Reminder>> {
        // Nearly always there is nothing to say, and then nothing is written.
        if decide(self.listed_in(conversation)?).is_none() || self.is_paused()? {
            return Ok(None);
        }
        self.amend_one(conversation, |book| {
            // Decided again here, where a second hook or watcher that got in first is seen.
            let is_repeat =
                self.history(conversation, AsOf::LATEST).commands()?.iter().any(|logged| logged.id == occasion);
            let decided = decide(self.listed_in(conversation)?).filter(|_| !is_repeat);
            decided.iter().try_for_each(|reminder| book.command(reminder.command(occasion)))?;
            Ok(decided)
        })
    }
}

impl Reminder {
    fn command(&self, occasion: ActId) -> Command {
        let (intent, items, reason) = match self {
            Self::Nudge(items) => (Intent::Remind, items, Reason::StoppedOwing),
            Self::Escalate(items) => (Intent::Escalate, items, Reason::StoppedAgain),
            Self::Mention(items) => (Intent::Remind, items, Reason::PassedBy),
        };
        let links = items.iter().map(|item| Link::explicit(item.id, reason.clone())).collect();
        let act = Act { links, ..Act::new(occasion, intent, Via::Tool, "") };
        Command::new(occasion, intent.name().to_owned(), Origin::Injected, OWED, vec![act])
    }
}

#[cfg(test)]
mod conformance;
