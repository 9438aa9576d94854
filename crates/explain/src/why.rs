//! Why an item matters: what it holds up, what has happened around it, and what to do.
//!
//! Nothing here runs during a sync or a hook. It is worked out from the turns and acts when someone asks.

use itertools::Itertools;
use owed_app::account::Work;
use owed_app::items::{self, ItemView};
use owed_app::settings::WatchSettings;
use owed_app::{pin, remind};
use owed_engine::{Engine, Result};
use owed_ledger::{AsOf, Conversation, Item};
use owed_store::Held;
use serde::Serialize;

use crate::advice::Advice;
use crate::causal::AnswerView;
use crate::facts::Facts;
use crate::judge::{Finding, Judge};
use crate::loading::LoadedPatterns;
use crate::observe::{Moment, Subject};
use crate::reminders::Reminders;
use crate::turn_index::TurnIndex;

#[derive(Debug, Serialize)]
pub struct Why {
    pub item: ItemView,
    pub facts: Facts,
    /// What the patterns add to the facts, in sentences. Often nothing.
    pub reasons: Vec<String>,
    pub todo: Vec<String>,
    /// For an open item, the pinned pattern, if there is one, and then those that are unmet, the most telling first.
    pub patterns: Vec<Finding>,
    /// Whether its holder would have been reminded had reminders been on.
    pub reminded_if_on: AnswerView,
    /// How likely each observable is to hold. Those that cannot be observed are left out.
    pub observed: owed_patterns::Observations,
    /// The id of the first pattern that the reasons name as unmet.
    #[serde(skip)]
    pub(crate) named: Option<String>,
}

/// An item, with all that its conversation holds.
struct Surroundings {
    item: Item,
    conversation: Conversation,
    /// The open ones.
    others: Vec<Item>,
    work: Work,
    index: TurnIndex,
}

/// The part of [`why`] that needs no patterns and no settings.
pub fn facts(engine: &Engine, id: &str) -> Result<Facts> {
    let around = Surroundings::of(engine, id)?;
    Ok(Facts::new(&around.subject(engine, &WatchSettings::default()), &around.others, &around.work))
}

pub fn why(engine: &Engine, id: &str, loaded: &LoadedPatterns, watch: &WatchSettings) -> Result<Why> {
    let around = Surroundings::of(engine, id)?;
    let (Surroundings { item, conversation, .. }, subject) = (&around, around.subject(engine, watch));
    let reminders = Reminders {
        was_told: remind::was_told(engine, &conversation.id, item)?,
        is_paused: remind::is_paused(engine)?,
    };
    let observed = subject.observe(Some(reminders.was_told));
    let mut why = Why {
        item: items::view_of(engine, item.clone(), conversation)?,
        facts: Facts::new(&subject, &around.others, &around.work),
        reasons: Vec::new(),
        todo: Vec::new(),
        patterns: Vec::new(),
        reminded_if_on: reminders.had_they_been_on(&observed)?,
        observed,
        named: None,
    };
    // What has ended needs no advice.
    if !item.is_open() {
        return Ok(why);
    }
    let pin = pin::pinned(engine, &conversation.id)?;
    let pinned = pin.as_deref().and_then(|id| loaded.library.get(id));
    why.patterns = Judge::new(&loaded.library, pinned)?.findings(&why.observed)?;

    let advice = Advice { findings: &why.patterns, is_pinned: pinned.is_some(), library: &loaded.library };
    (why.reasons, why.todo) = (advice.reasons(), advice.todo(&why.item));
    why.named = advice.named().next().map(|finding| finding.pattern.clone());
    why.reasons.extend(reminders.sentence(&subject, why.reminded_if_on));
    let lost_pin = pin.filter(|_| pinned.is_none());
    why.reasons.extend(lost_pin.map(|id| format!("The pinned pattern {id} is no longer in your pattern folders.")));
    Ok(why)
}

impl Surroundings {
    fn of(engine: &Engine, id: &str) -> Result<Self> {
        let Held { value: item, conversation, .. } = engine.find_item(id)?.held;
        let mut index = TurnIndex::default();
        let work = engine.history(&conversation.id, AsOf::LATEST).each_entry()?.process_results(|entries| {
            let mut entries = entries.peekable();
            Work::of(engine, &conversation, |turn, position| {
                let entry = entries.peeking_take_while(|entry| entry.position <= position).last();
                index.add(turn, position, entry.as_ref().filter(|entry| entry.position == position));
            })
        })??;
        Ok(Self { others: engine.open_in(&conversation.id)?, item, conversation, work, index })
    }

    fn subject(&self, engine: &Engine, watch: &WatchSettings) -> Subject<'_> {
        Subject { item: &self.item, index: &self.index, moment: Moment::among(&self.others, engine.said_now(), watch) }
    }
}
