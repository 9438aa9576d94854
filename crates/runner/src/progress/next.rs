//! What a run should do next.

use std::collections::BTreeSet;

use owed_protocols::plan::contract::{Kind, UnitEntry};

use super::{Attempt, Check, Progress, State, checks_of, question_key};
use crate::{CommandResult, Stretch, UsageLimit};

pub(crate) enum Action<'a> {
    Check(&'a str),
    Merge(Box<Unmerged<'a>>),
    Work(&'a UnitEntry),
    /// Nothing can be done until a stretch ends.
    Await,
    WaitOut(UsageLimit),
    Close,
    Finish,
}

/// Work that waits to be brought onto the branch.
pub(crate) struct Unmerged<'a> {
    pub(crate) unit: &'a UnitEntry,
    pub(crate) attempt: usize,
    pub(crate) base: String,
    pub(crate) stretch: Stretch,
}

impl<'a> Progress<'a> {
    /// Whether a new runner would find anything to do.
    pub fn has_work_left(&self) -> bool {
        self.landing.is_none() && (self.state != State::Finished || !self.startable(self.attempts.len()).is_empty())
    }

    /// `busy` are the units that have been handed to a job, and `has_room` says that a job is free.
    pub(crate) fn next(&self, busy: &[&str], has_room: bool) -> Action<'a> {
        if let Some(command) = self.due_check() {
            return Action::Check(command);
        }
        if let Some(work) = self.unmerged() {
            return Action::Merge(Box::new(work));
        }
        // The unit tried least goes next, so that a failing one waits while the others progress.
        let waiting = self
            .startable(self.inherited)
            .into_iter()
            .filter(|unit| !busy.iter().any(|other| self.clashes(&unit.name, other)));
        let limit = self.usage_limit.as_ref().filter(|_| !self.is_waiting);
        match (waiting.min_by_key(|unit| self.attempts_of(unit).count()), limit) {
            (Some(unit), None) if has_room => {
                self.unchecked(checks_of(unit), self.commits.len()).map_or(Action::Work(unit), Action::Check)
            }
            _ if !busy.is_empty() => Action::Await,
            (Some(_), Some(limit)) => Action::WaitOut(limit.clone()),
            _ if self.closing.is_none() => Action::Close,
            _ => Action::Finish,
        }
    }

    /// Two units that are both to mend a conflict in the same file would only conflict again, so they take turns.
    fn clashes(&self, unit: &str, other: &str) -> bool {
        let conflicts = self.conflict(unit).zip(self.conflict(other));
        unit == other || conflicts.is_some_and(|((_, files), (_, others))| files.iter().any(|it| others.contains(it)))
    }

    /// Every check runs before any work, a unit's after each of its stretches, and all of them in the closing round.
    fn due_check(&self) -> Option<&'a str> {
        let after_work = |unit| {
            let (_, latest) = self.attempts_of(unit).filter(|(_, attempt)| attempt.unmerged.is_none()).last()?;
            self.unchecked(checks_of(unit), latest.commits)
        };
        let closing = || {
            let done = self.closing.as_ref()?;
            self.checks().map(|check| &check.probe.run).find(|command| !done.contains(command)).map(String::as_str)
        };
        self.unchecked(self.checks(), 1)
            .or_else(|| self.plan.emission.units.iter().find_map(after_work))
            .or_else(closing)
    }

    /// A check that has not run since the branch had this many commits.
    fn unchecked(&self, checks: impl Iterator<Item = Check<'a>>, commits: usize) -> Option<&'a str> {
        let has_run = |command| self.commits[commits - 1..].iter().any(|at| self.result_at(command, at).is_some());
        checks.map(|check| check.probe.run.as_str()).find(|command| !has_run(command))
    }

    fn unmerged(&self) -> Option<Unmerged<'a>> {
        let Attempt { stretch, unmerged, .. } = self.attempts.iter().find(|attempt| attempt.unmerged.is_some())?;
        let unit = self.plan.emission.units.iter().find(|unit| unit.name == stretch.unit)?;
        Some(Unmerged {
            unit,
            attempt: self.attempts_of(unit).count(),
            base: unmerged.clone()?,
            stretch: stretch.clone(),
        })
    }

    /// The checks that work begun at `base` must not break: the invariants, and those of the units whose work has
    /// reached the branch since, which its agent could not see.
    pub(crate) fn guards(&self, base: &str) -> Vec<Check<'a>> {
        let seen = self.commits.iter().position(|commit| commit == base).map_or(0, |at| at + 1);
        let is_unseen = |Attempt { stretch, .. }: &Attempt| {
            stretch.change.as_ref().is_some_and(|change| self.commits[seen..].contains(&change.commit))
        };
        let units = self.plan.emission.units.iter();
        let unseen = units.filter(|unit| self.attempts_of(unit).any(|(_, attempt)| is_unseen(attempt)));
        self.checks().filter(|check| check.kind == Kind::Invariant).chain(unseen.flat_map(checks_of)).collect()
    }

    fn startable(&self, inherited: usize) -> Vec<&'a UnitEntry> {
        let done = self.done_in_order();
        let is_next = |unit: &UnitEntry| self.plan.after(&unit.name).iter().all(|name| done.contains(name.as_str()));
        let units = self.plan.emission.units.iter();
        units.filter(|unit| is_next(unit) && self.may_work(unit, inherited) && self.wants_work(unit)).collect()
    }

    /// The units that are done, as are all that they come after.
    pub(crate) fn done_in_order(&self) -> BTreeSet<&'a str> {
        let units = self.plan.emission.units.iter();
        let mut done: BTreeSet<_> = units.filter(|unit| self.is_done(unit)).map(|unit| unit.name.as_str()).collect();
        while let Some(early) =
            done.iter().copied().find(|unit| self.plan.after(unit).iter().any(|name| !done.contains(name.as_str())))
        {
            done.remove(early);
        }
        done
    }

    /// Whether the run has nothing more to do for it. The person may still have to judge it.
    pub(crate) fn is_done(&self, unit: &UnitEntry) -> bool {
        let is_under_way = self.under_way.iter().any(|stretch| stretch.unit == unit.name);
        !is_under_way && !self.has_unmerged(unit) && !self.waits_on_person(unit) && !self.wants_work(unit)
    }

    pub(crate) fn has_unmerged(&self, unit: &UnitEntry) -> bool {
        self.attempts_of(unit).any(|(_, attempt)| attempt.unmerged.is_some())
    }

    pub(crate) fn wants_work(&self, unit: &UnitEntry) -> bool {
        let fails = checks_of(unit).any(|check| !self.result(&check.probe.run).is_some_and(CommandResult::succeeded));
        fails || self.lacks_a_whole_stretch(unit)
    }

    /// Whether the unit still needs a stretch that runs to its end. It needs one where no check can say that the work
    /// is done, after the agent broke off to ask, and after the person sent it back.
    pub(crate) fn lacks_a_whole_stretch(&self, unit: &UnitEntry) -> bool {
        let gaps = unit.certificate.accepted.iter().map(|gap| gap.kind);
        let is_unchecked =
            gaps.chain(unit.certificate.reserved.iter().map(|it| it.kind)).any(|it| it == Kind::Completion);
        let round = self.round(&unit.name);
        let attempts = self.attempts_of(unit).map(|(_, attempt)| attempt).filter(|attempt| attempt.round == round);
        let lacks = attempts.fold(is_unchecked || round > 0, |lacks, Attempt { stretch, .. }| {
            stretch.question.is_some() || lacks && !(stretch.agent.succeeded() && stretch.set_aside.is_none())
        });
        lacks || self.is_sent_back(&unit.name)
    }

    pub(crate) fn waits_for_answer(&self, unit: &UnitEntry) -> bool {
        let is_open = |at| !self.answers.contains_key(&question_key(at));
        self.attempts_of(unit).any(|(at, attempt)| attempt.stretch.question.is_some() && is_open(at))
    }

    fn waits_on_person(&self, unit: &UnitEntry) -> bool {
        self.waits_for_answer(unit) || self.plan.held_back.contains(&unit.reference)
    }

    /// A stretch costs no attempt if it ended with a question or at a usage limit, or if it is among the first
    /// `inherited` and misfired. A unit that is sent back starts its count again.
    pub(crate) fn may_work(&self, unit: &UnitEntry, inherited: usize) -> bool {
        let round = self.round(&unit.name) + usize::from(self.is_sent_back(&unit.name));
        let costs = |&(at, attempt): &(usize, &Attempt)| {
            let stretch = &attempt.stretch;
            let is_free = stretch.question.is_some() || stretch.usage_limit.is_some();
            attempt.round == round && !is_free && !(at < inherited && stretch.is_misfire())
        };
        let spent = self.attempts_of(unit).filter(costs).count();
        !self.waits_on_person(unit) && spent < self.plan.limits.attempts as usize && !self.time_left().is_zero()
    }
}
