//! Finds the acts behind the ids that commands, corrections and reviews name.

use std::collections::{BTreeMap, BTreeSet};

use owed_ledger::{Basis, Entry, ItemId, ReadBy, RecordedAt};

use super::kept::KeptActs;
use crate::records::{Entries, TurnVerdict};

/// Ids, each with the time at which it was first named.
#[derive(Debug, Default)]
pub struct NamedIds(BTreeMap<ItemId, RecordedAt>);

/// The ids that a command acts on. A reminder's links are not manual, so it keeps nothing alive.
pub(crate) fn named_by(command: &Entry) -> impl Iterator<Item = ItemId> {
    let links = command.acts.iter().flat_map(|act| &act.links);
    links.filter(|link| link.basis == Basis::Manual).map(|link| link.target)
}

impl NamedIds {
    pub fn of<'a>(commands: impl Iterator<Item = &'a Entry>, verdicts: &[(TurnVerdict, RecordedAt)]) -> Self {
        let mut named = Self::default();
        for command in commands {
            named_by(command).for_each(|id| named.add(id, command.recorded));
        }
        for (correction, recorded) in verdicts.iter().filter(|(verdict, _)| verdict.reading.by == ReadBy::Person) {
            let answered = correction.reading.fragments.iter().flat_map(|fragment| &fragment.answers);
            answered.for_each(|&id| named.add(id, *recorded));
        }
        named
    }

    pub fn ids(&self) -> BTreeSet<ItemId> {
        self.0.keys().copied().collect()
    }

    pub(super) fn add(&mut self, id: ItemId, recorded: RecordedAt) {
        self.0.entry(id).and_modify(|first| *first = recorded.min(*first)).or_insert(recorded);
    }

    /// Keeps each act as it stood when it was first named, which is what the person or the model saw.
    pub(super) fn keep_in(mut self, kept: &mut KeptActs, readings: &[(Entries, RecordedAt)]) {
        let (mut reading, mut due) = (Vec::new(), BTreeSet::new());
        for (record, recorded) in readings {
            let named: BTreeSet<ItemId> = self.0.extract_if(.., |_, at| *at <= *recorded).map(|(id, _)| id).collect();
            kept.take_from(&reading, &named);
            due.extend(named);
            // The transcript's copy of a turn from a hook has the same acts under another turn's id.
            kept.take_from(&record.entries, &due);
            record.replace_in(&mut reading);
        }
        kept.take_from(&reading, &self.ids());
    }
}
