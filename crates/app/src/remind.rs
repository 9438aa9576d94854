//! The reminder machine. `decide` is pure; this module gives it the facts and logs what it decided.
//!
//! The log is part of the ledger: each reminder is an act on the item, so `owed show` prints it and a resumed
//! conversation inherits it.

mod channels;
mod decide;
mod notices;
mod pause;
mod wake;
mod watch;

use owed_engine::{Command, Engine, Result};
use owed_ledger::{Act, ActId, AsOf, ConversationId, Intent, Item, Link, Reason, Via};

pub use self::decide::{Occasion, SinceOpened, is_handed_on, occasion_for};
pub(crate) use self::decide::{Reminder, Stop, at_stop, contradicted, skipped};
pub(crate) use self::notices::Notice;
pub use self::notices::was_told;
pub(crate) use self::pause::end_expired_pauses;
pub use self::pause::{Condition, end_pauses, is_paused, pause};
pub use self::watch::{WatchRound, Watcher, watch};

/// Decides on the conversation's listed items and logs the decision, at most once for each `occasion`.
pub(crate) fn remind(
    engine: &Engine,
    conversation: &ConversationId,
    occasion: ActId,
    decide: impl Fn(Vec<Item>) -> Option<Reminder>,
) -> Result<Option<Reminder>> {
    // Nearly always there is nothing to say, and then nothing is written.
    if decide(engine.listed_in(conversation)?).is_none() || is_paused(engine)? {
        return Ok(None);
    }
    engine.amend_one(conversation, |book| {
        // Decided again here, where a second hook or watcher that got in first is seen.
        let is_repeat =
            engine.history(conversation, AsOf::LATEST).commands()?.iter().any(|logged| logged.id == occasion);
        let decided = decide(engine.listed_in(conversation)?).filter(|_| !is_repeat);
        decided.iter().try_for_each(|reminder| book.command(reminder.command(occasion)))?;
        Ok(decided)
    })
}

impl Reminder {
    fn command(&self, occasion: ActId) -> Command {
        let (intent, items, reason) = match self {
            Self::Nudge(items) => (Intent::Remind, items, Reason::StoppedOwing),
            Self::Confront(items) => (Intent::Remind, items, Reason::StoppedContradicted),
            Self::Escalate(items) => (Intent::Escalate, items, Reason::StoppedAgain),
            Self::Mention(items) => (Intent::Remind, items, Reason::PassedBy),
        };
        let links = items.iter().map(|item| Link::explicit(item.id, reason.clone())).collect();
        let act = Act { links, ..Act::new(occasion, intent, Via::Tool, "") };
        Command::by_owed(occasion, intent.name(), vec![act])
    }
}

#[cfg(test)]
mod conformance;
