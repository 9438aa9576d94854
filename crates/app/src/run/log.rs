//! A run's events in the store, and the items that they open and end.

use std::sync::atomic::{AtomicI64, Ordering};

use owed_engine::{Book, Command, Engine, Error, Result};
use owed_ledger::{Act, ActId, Anchor, Intent, ItemId, Link, Reason, Via, clip};
use owed_runner::{Ask, AskKind, Event, Log, Progress};
use owed_store::Record;
use serde::{Deserialize, Serialize};

use super::refusal::RunRefusal;
use crate::items::{self, ItemView};
use crate::plan::Taken;

/// An item's text has room for this much, and for how to answer.
const ASK_CHARS_MAX: usize = 300;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RunEvent {
    pub(super) plan: String,
    pub(super) event: Event,
}

impl Record for RunEvent {
    const KIND: &'static str = "run-event";
}

pub(super) struct StoredLog<'a> {
    engine: &'a Engine,
    taken: &'a Taken,
    on_event: &'a (dyn Fn(&Event) + Sync),
    /// The store's version when the events were last read.
    version: AtomicI64,
}

impl<'a> StoredLog<'a> {
    pub(super) fn new(engine: &'a Engine, taken: &'a Taken, on_event: &'a (dyn Fn(&Event) + Sync)) -> Self {
        Self { engine, taken, on_event, version: AtomicI64::new(-1) }
    }

    /// Opens an item for each ask that has none, and lets those lapse that are about work since begun again.
    fn item_changes(&self, progress: &Progress<'_>) -> Vec<Act> {
        let item = |key: &str| ask_item(self.engine, &self.taken.id, key);
        let new = progress.open_asks().into_iter().filter(|ask| item(&ask.key).is_none());
        let outdated = progress.outdated_asks().into_iter().filter_map(|key| item(&key)).filter(|it| !it.is_closed());
        let lapse = |ItemView { id, .. }| {
            Act::new(id.derive("end"), Intent::Lapse, Via::Tool, "").linked(Link::manual(id, Reason::WorkBegunAgain))
        };
        new.map(|ask| opening(&self.taken.id, &ask)).chain(outdated.map(lapse)).collect()
    }
}

impl Log<Error> for StoredLog<'_> {
    fn append(&self, event: &Event, after: &Progress<'_>) -> Result<()> {
        let acts = if matches!(event, Event::Checked { .. }) { Vec::new() } else { self.item_changes(after) };
        let command = (!acts.is_empty()).then(|| Command::by_owed(self.engine.new_id(&self.taken.id), "run", acts));
        record_event(self.engine, self.taken, event, command).map(|()| (self.on_event)(event))
    }

    fn read_if_changed(&self) -> Result<Option<Vec<Event>>> {
        let version = self.engine.version()?;
        (self.version.swap(version, Ordering::Relaxed) != version).then(|| events(self.engine, self.taken)).transpose()
    }
}

fn opening(plan: &str, ask: &Ask) -> Act {
    let (id, words) = (item_of(plan, &ask.key), clip(&ask.text, ASK_CHARS_MAX));
    let text = match (ask.kind, &ask.unit) {
        (AskKind::Question, Some(unit)) => format!("{words} (unit {unit}: `owed run answer {} WORDS`)", id.short()),
        _ => format!("{words} (`owed run answer {} yes`, or `no` and why)", id.short()),
    };
    Act::new(id, Intent::Reservation, Via::Tool, &text)
}

pub(super) fn item_of(plan: &str, ask: &str) -> ItemId {
    ActId::of(Anchor::of(&[plan]), &[ask])
}

pub(super) fn ask_item(engine: &Engine, plan: &str, ask: &str) -> Option<ItemView> {
    items::find_view(engine, &item_of(plan, ask).to_string()).ok()
}

pub(super) fn load_progress<'a>(engine: &Engine, taken: &'a Taken) -> Result<Progress<'a>> {
    Ok(Progress::replay(&taken.id, &taken.plan, events(engine, taken)?))
}

pub(super) fn events(engine: &Engine, taken: &Taken) -> Result<Vec<Event>> {
    let records = engine.store().records::<RunEvent>(&taken.conversation)?.into_iter().map(|stored| stored.record);
    Ok(records.filter(|record| record.plan == taken.id).map(|record| record.event).collect())
}

pub(super) fn record_event(engine: &Engine, taken: &Taken, event: &Event, command: Option<Command>) -> Result<()> {
    let record = RunEvent { plan: taken.id.clone(), event: event.clone() };
    let edit = |book: &mut Book<'_>| {
        book.append(&record)?;
        command.iter().try_for_each(|command| book.command(command.clone()))
    };
    let forgotten = || RunRefusal::Forgotten.into();
    engine.amend(&[taken.conversation.clone()].into(), edit, |ledgers| ledgers.first().map(drop).ok_or_else(forgotten))
}
