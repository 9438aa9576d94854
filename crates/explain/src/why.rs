//! Why an item matters: what has happened around it, and which pattern that leaves unmet.
//!
//! Nothing here runs during a sync or a hook. It is worked out from the turns and acts when someone asks.

use owed_app::items::{self, ItemView};
use owed_app::settings::WatchSettings;
use owed_app::{pin, remind};
use owed_engine::{Engine, Result};
use owed_ledger::{AsOf, ConversationId, Item};
use owed_patterns::Library;
use owed_store::Held;
use serde::Serialize;

use crate::causal::AnswerView;
use crate::judge::{self, Finding, Judge};
use crate::loading::LoadedPatterns;
use crate::observe::{Moment, Subject};
use crate::reminders::Reminders;
use crate::turn_index::TurnIndex;
use crate::{account, advice};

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

pub fn why(engine: &Engine, id: &str, loaded: &LoadedPatterns, watch: &WatchSettings) -> Result<Why> {
    let Held { value: item, conversation, .. } = engine.find_item(id)?.held;
    let now = engine.said_now();
    let index = index_turns(engine, &conversation.id)?;
    let reminders = Reminders {
        was_told: remind::was_told(engine, &conversation.id, &item)?,
        is_paused: remind::is_paused(engine)?,
    };
    let others = engine.items_in(&conversation.id)?;
    let subject = Subject { item: &item, index: &index, moment: Moment::among(&others, now, watch) };
    let observed = subject.observe(Some(reminders.was_told));
    let pinned = pin::pinned(engine, &conversation.id)?;
    let pattern = pinned.as_deref().and_then(|id| loaded.library.get(id));
    let patterns = Judge::new(&loaded.library, pattern)?.findings(&observed)?;
    let reminded_if_on = reminders.had_they_been_on(&observed)?;

    let mut reasons = advice::reasons(&patterns, pattern.is_some(), &loaded.library);
    reasons.extend(reminders.sentence(&subject, reminded_if_on));
    reasons.extend(aside(&item, pinned.filter(|_| pattern.is_none()), &patterns, &loaded.library));
    Ok(Why {
        facts: account::facts(&subject, &others),
        reasons,
        todo: advice::todo(&item, &patterns, &reminders),
        patterns,
        reminded_if_on,
        observed,
        item: items::view_of(engine, item, &conversation)?,
    })
}

fn index_turns(engine: &Engine, conversation: &ConversationId) -> Result<TurnIndex> {
    let history = engine.history(conversation, AsOf::LATEST);
    let mut entries = history.entries()?.into_iter().peekable();
    let mut index = TurnIndex::default();
    let turns = history.plain_turns()?;
    let undone = owed_ledger::undone_positions(&turns);
    for (position, turn) in (0..).zip(turns).filter(|(position, _)| !undone.contains(position)) {
        index.add(&turn, position, entries.next_if(|entry| entry.position == position).as_ref());
    }
    Ok(index)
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
