//! Why an item matters: what has happened around it, and which pattern that leaves unmet.
//!
//! Nothing here runs during a sync or a hook. It is worked out from the turns and acts when someone asks.

mod account;
mod advice;
pub mod catalogue;
mod course;
mod folders;
mod judge;
mod observe;
mod pin;
mod reminders;
pub(crate) mod turns;
mod what_if;
mod words;

use owed_ledger::{AsOf, ConversationId, Item};
use owed_patterns::Library;
use owed_store::Held;
use serde::Serialize;

use self::course::Course;
pub use self::folders::Shelf;
use self::judge::Judge;
pub use self::judge::{Finding, ProblemView};
use self::observe::Subject;
pub(crate) use self::pin::Pin;
pub use self::pin::Pinned;
use self::reminders::Reminders;
pub use self::turns::{ChosenBy, TurnPattern, Unmet};
pub use self::what_if::{Compared, Switch, WhatIf};
use crate::causal::AnswerView;
use crate::{App, ItemView, Result};

#[derive(Debug, Serialize)]
pub struct Why {
    pub item: ItemView,
    /// What has happened, in sentences.
    pub facts: Vec<String>,
    /// What the patterns make of it, in sentences.
    pub reasons: Vec<String>,
    pub todo: Vec<String>,
    /// The pinned pattern, if there is one, and then those that are unmet, the most telling first.
    pub patterns: Vec<Finding>,
    /// Whether its holder would have been reminded had reminders been on.
    pub reminded_if_on: AnswerView,
    /// How likely each observable is to hold. Those that cannot be observed are left out.
    pub observed: owed_patterns::Observations,
}

impl App {
    pub fn why(&self, id: &str, shelf: &Shelf) -> Result<Why> {
        let Held { value: item, conversation, .. } = self.find(id)?.held;
        let now = self.said_now();
        let course = self.course(&conversation.id)?;
        let reminders = Reminders { was_told: self.was_told(&conversation.id, &item)?, is_paused: self.is_paused()? };
        let subject = Subject { item: &item, course: &course, now };
        let observed = subject.observe(Some(reminders.was_told));
        let pinned = self.pinned(&conversation.id)?;
        let pattern = pinned.as_deref().and_then(|id| shelf.library.get(id));
        let patterns = Judge::new(&shelf.library, pattern)?.findings(&observed)?;
        let reminded_if_on = reminders.had_they_been_on(&observed)?;

        let mut reasons = advice::reasons(&patterns, pattern.is_some(), &shelf.library);
        reasons.extend(reminders.sentence(&subject, reminded_if_on));
        reasons.extend(aside(&item, pinned.filter(|_| pattern.is_none()), &patterns, &shelf.library));
        Ok(Why {
            facts: account::facts(&subject, &self.items_in(&conversation.id)?),
            reasons,
            todo: advice::todo(&item, &patterns, &reminders),
            patterns,
            reminded_if_on,
            observed,
            item: self.view(item, &conversation)?,
        })
    }

    fn course(&self, conversation: &ConversationId) -> Result<Course> {
        let history = self.history(conversation, AsOf::LATEST);
        let mut entries = history.entries()?.into_iter().peekable();
        let mut course = Course::default();
        let turns = history.turns()?;
        let undone = owed_ledger::undone_positions(turns.iter().map(|(turn, _)| turn));
        for (position, (turn, _)) in (0..).zip(turns).filter(|(position, _)| !undone.contains(position)) {
            course.add(&turn, position, entries.next_if(|entry| entry.position == position).as_ref());
        }
        Ok(course)
    }
}

/// A word on a pattern of the user's that could not be evaluated.
fn aside(item: &Item, lost_pin: Option<String>, findings: &[Finding], library: &Library) -> Option<String> {
    if let Some(id) = lost_pin {
        return Some(format!("The pinned pattern {id} is no longer in your pattern folders."));
    }
    let pattern = judge::closest(library, &item.text)?;
    let is_new = findings.iter().all(|finding| finding.pattern != pattern.id);
    (is_new && pattern.observe_if().is_none()).then(|| {
        let (title, id) = (pattern.title(), &pattern.id);
        format!("By its words it is closest to your pattern “{title}” ({id}), which is bound to no observables.")
    })
}
