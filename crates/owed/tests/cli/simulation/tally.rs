//! Counts what really happened, since a fault that never strikes tests nothing.

use std::collections::BTreeMap;
use std::fmt;

use super::faults::Kind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Work {
    Sync,
    Hook,
    /// Dismissing, snoozing and undoing.
    Command,
    Answer,
    /// The waiting hook, and `watch`.
    Delivery,
    Review,
    Run,
    Exchange,
}

const ALL_WORK: [Work; 8] =
    [Work::Sync, Work::Hook, Work::Command, Work::Answer, Work::Delivery, Work::Review, Work::Run, Work::Exchange];

/// What the checks had to check.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Checked {
    Seeds,
    AcknowledgedCommands,
    AnswersHeard,
    AnswersHeardThoughInDoubt,
    AnswersLostAndReported,
    Reviews,
    Runs,
}

const ALWAYS_CHECKED: [Checked; 4] =
    [Checked::AcknowledgedCommands, Checked::AnswersHeard, Checked::Reviews, Checked::Runs];

#[derive(Debug, Default)]
pub(super) struct Tally {
    /// The processes, by their work and by the fault that struck them.
    processes: BTreeMap<(Work, Option<Kind>), usize>,
    checked: BTreeMap<Checked, usize>,
}

impl Tally {
    pub(super) fn note_process(&mut self, work: Work, struck: Option<Kind>) {
        *self.processes.entry((work, struck)).or_default() += 1;
    }

    pub(super) fn note_checked(&mut self, checked: Checked, count: usize) {
        *self.checked.entry(checked).or_default() += count;
    }

    pub(super) fn add(&mut self, other: Self) {
        other.processes.into_iter().for_each(|(key, count)| *self.processes.entry(key).or_default() += count);
        other.checked.into_iter().for_each(|(checked, count)| self.note_checked(checked, count));
    }

    pub(super) fn gaps(&self) -> Vec<String> {
        let has_struck = |work, kind| self.processes.contains_key(&(work, Some(kind)));
        let works = ALL_WORK.into_iter().filter(|&work| !Kind::ALL.into_iter().any(|kind| has_struck(work, kind)));
        let kinds = Kind::ALL.into_iter().filter(|&kind| !ALL_WORK.into_iter().any(|work| has_struck(work, kind)));
        let checked = ALWAYS_CHECKED.into_iter().filter(|checked| self.checked.get(checked).is_none_or(|&it| it == 0));
        (works.map(|work| format!("a fault in {work:?}")))
            .chain(kinds.map(|kind| format!("{kind:?}")))
            .chain(checked.map(|checked| format!("{checked:?}")))
            .collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Work | No fault | {} |", Kind::ALL.map(|kind| format!("{kind:?}")).join(" | "))?;
        for work in ALL_WORK {
            let count = |kind| self.processes.get(&(work, kind)).unwrap_or(&0).to_string();
            writeln!(f, "| {work:?} | {} | {} |", count(None), Kind::ALL.map(Some).map(count).join(" | "))?;
        }
        write!(f, "{:?}", self.checked)
    }
}
