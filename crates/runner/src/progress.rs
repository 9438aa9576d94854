//! A run's state, folded from its events, and what it should do next. No I/O happens here.

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use owed_protocols::plan::StoredPlan;
use owed_protocols::plan::contract::{Condition, Kind, Probe, UnitEntry};
use serde::Serialize;

use crate::{CommandResult, Event, KeptFiles, Stray, Stretch};

pub struct Progress<'a> {
    pub(crate) id: &'a str,
    pub(crate) plan: &'a StoredPlan,
    /// The branch's commits, from the plan's start on.
    commits: Vec<String>,
    /// The latest result of each command at each commit.
    results: BTreeMap<(String, String), CommandResult>,
    /// The commands that the closing round has run, once it has begun.
    closing: Option<Vec<String>>,
    pub(crate) stretches: Vec<Stretch>,
    /// How many of the stretches belong to earlier runners.
    inherited: usize,
    pub(crate) answers: BTreeMap<String, PersonsAnswer>,
    pub(crate) salvaged: Vec<String>,
    pub(crate) kept_files: Vec<KeptFiles>,
    pub(crate) strays: Vec<Stray>,
    pub(crate) failed_setup: Option<CommandResult>,
    pub(crate) working_on: Option<String>,
    pub(crate) spent: Duration,
    /// `Running` until an event says otherwise; whether a runner is alive is the caller's to know.
    pub(crate) state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    NotStarted,
    Running,
    Interrupted,
    Cancelled,
    SetupFailed,
    Finished,
}

pub(crate) struct PersonsAnswer {
    pub(crate) agrees: bool,
    pub(crate) words: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub(crate) condition: &'a str,
    pub(crate) kind: Kind,
    pub(crate) probe: &'a Probe,
}

pub(crate) enum Action<'a> {
    Check(&'a str),
    Work(&'a UnitEntry),
    Close,
    Finish,
}

pub(crate) fn checks_of(unit: &UnitEntry) -> impl Iterator<Item = Check<'_>> {
    let checks = unit.certificate.checks.iter();
    checks.filter_map(|it| Some(Check { condition: &it.condition, kind: it.kind, probe: it.probe.as_ref()? }))
}

/// `None` for a condition that no command decides.
pub(crate) fn check_of(condition: &Condition) -> Option<Check<'_>> {
    Some(Check { condition: &condition.condition, kind: condition.kind, probe: condition.probe.as_ref()? })
}

/// A stretch's question is put to the person as an ask with this key.
pub(crate) fn question_key(stretch: usize) -> String {
    format!("question-{stretch}")
}

impl<'a> Progress<'a> {
    pub fn replay(id: &'a str, plan: &'a StoredPlan, events: impl IntoIterator<Item = Event>) -> Self {
        let mut progress = Self {
            id,
            plan,
            commits: vec![plan.start.commit.clone()],
            results: BTreeMap::new(),
            closing: None,
            stretches: Vec::new(),
            inherited: 0,
            answers: BTreeMap::new(),
            salvaged: Vec::new(),
            kept_files: Vec::new(),
            strays: Vec::new(),
            failed_setup: None,
            working_on: None,
            spent: Duration::ZERO,
            state: State::NotStarted,
        };
        events.into_iter().for_each(|event| progress.apply(event));
        progress
    }

    pub(crate) fn apply(&mut self, event: Event) {
        match event {
            Event::Started => {
                (self.state, self.inherited) = (State::Running, self.stretches.len());
                (self.closing, self.working_on, self.failed_setup) = (None, None, None);
            }
            Event::Salvaged { commit } => {
                self.salvaged.push(commit);
                self.working_on = None;
            }
            Event::Kept(kept) => {
                // If a runner died before it moved the files, the next one records the same folder again.
                self.kept_files.retain(|earlier| earlier.folder != kept.folder);
                self.kept_files.push(kept);
            }
            Event::Strays { strays } => {
                self.strays.retain(|earlier| strays.iter().all(|stray| stray.id != earlier.id));
                self.strays.extend(strays);
            }
            Event::Closing => self.closing = Some(Vec::new()),
            Event::Checked { command, commit, ran } => {
                self.spent += Duration::from_millis(ran.milliseconds);
                self.closing.iter_mut().for_each(|done| done.push(command.clone()));
                self.results.insert((command, commit), ran);
            }
            Event::Began { unit, .. } => (self.closing, self.working_on) = (None, Some(unit)),
            Event::Worked(stretch) => {
                self.spent += Duration::from_millis(stretch.agent.milliseconds);
                if let (Some(change), None) = (&stretch.change, &stretch.set_aside) {
                    self.commits.push(change.commit.clone());
                }
                self.stretches.push(stretch);
                self.working_on = None;
            }
            Event::Finished => self.state = State::Finished,
            Event::Cancelled => self.state = State::Cancelled,
            Event::SetupFailed { ran } => (self.state, self.failed_setup) = (State::SetupFailed, Some(ran)),
            Event::Answered { ask, agrees, words } => drop(self.answers.insert(ask, PersonsAnswer { agrees, words })),
        }
    }

    /// Whether a new runner would find anything to do.
    pub fn has_work_left(&self) -> bool {
        let has_room = |unit| self.may_work(unit, self.stretches.len()) && self.wants_work(unit);
        self.state != State::Finished || self.plan.emission.units.iter().any(has_room)
    }

    pub(crate) fn next(&self) -> Action<'a> {
        let plan = self.plan;
        let latest = self.stretches.last().and_then(|last| plan.emission.units.iter().find(|it| it.name == last.unit));
        let missing = self.unchecked(self.checks(), &plan.start.commit);
        if let Some(command) = missing.or_else(|| self.unchecked(checks_of(latest?), self.head())) {
            return Action::Check(command);
        }
        if let Some(done) = &self.closing
            && let Some(check) = self.checks().find(|check| !done.contains(&check.probe.run))
        {
            return Action::Check(&check.probe.run);
        }
        // Units have no order. The one tried least goes next, so that a failing one waits while the others progress.
        let waiting =
            plan.emission.units.iter().filter(|unit| self.may_work(unit, self.inherited) && self.wants_work(unit));
        match waiting.min_by_key(|unit| self.stretches_of(unit).count()) {
            Some(unit) => self.unchecked(checks_of(unit), self.head()).map_or(Action::Work(unit), Action::Check),
            None if self.closing.is_none() => Action::Close,
            None => Action::Finish,
        }
    }

    /// Every unit's checks, and then the whole goal's.
    pub(crate) fn checks(&self) -> impl Iterator<Item = Check<'a>> + use<'a> {
        let emission = &self.plan.emission;
        emission.units.iter().flat_map(checks_of).chain(emission.plan_conditions.iter().filter_map(check_of))
    }

    pub(crate) fn pins(&self) -> Vec<&'a str> {
        self.checks().flat_map(|check| &check.probe.pins).map(String::as_str).sorted().dedup().collect()
    }

    pub(crate) fn head(&self) -> &str {
        self.commits.last().unwrap_or(&self.plan.start.commit)
    }

    pub(crate) fn result_at(&self, command: &str, commit: &str) -> Option<&CommandResult> {
        self.results.get(&(command.to_owned(), commit.to_owned()))
    }

    /// Its result at the latest commit of the branch where it was run.
    pub(crate) fn result(&self, command: &str) -> Option<&CommandResult> {
        self.commits.iter().rev().find_map(|commit| self.result_at(command, commit))
    }

    /// The unit's stretches, each with its place among all.
    pub(crate) fn stretches_of(&self, unit: &UnitEntry) -> impl Iterator<Item = (usize, &Stretch)> {
        self.stretches.iter().enumerate().filter(|(_, stretch)| stretch.unit == unit.name)
    }

    pub(crate) fn time_left(&self) -> Duration {
        self.plan.limits.total.duration().saturating_sub(self.spent)
    }

    pub(crate) fn wants_work(&self, unit: &UnitEntry) -> bool {
        let fails = checks_of(unit).any(|check| !self.result(&check.probe.run).is_some_and(CommandResult::succeeded));
        fails || self.lacks_a_whole_stretch(unit)
    }

    /// Whether the unit still needs a stretch that runs to its end. It needs one where no check can say that the work
    /// is done, and where the agent broke off to ask.
    pub(crate) fn lacks_a_whole_stretch(&self, unit: &UnitEntry) -> bool {
        let gaps = unit.certificate.accepted.iter().map(|gap| gap.kind);
        let is_unchecked =
            gaps.chain(unit.certificate.reserved.iter().map(|it| it.kind)).any(|it| it == Kind::Completion);
        let stretches = || self.stretches_of(unit).map(|(_, stretch)| stretch);
        let is_whole =
            |stretch: &Stretch| stretch.agent.succeeded() && stretch.set_aside.is_none() && stretch.question.is_none();
        (is_unchecked || stretches().any(|stretch| stretch.question.is_some())) && !stretches().any(is_whole)
    }

    pub(crate) fn waits_for_answer(&self, unit: &UnitEntry) -> bool {
        self.stretches_of(unit).any(|(at, it)| it.question.is_some() && !self.answers.contains_key(&question_key(at)))
    }

    pub(crate) fn waits_on_person(&self, unit: &UnitEntry) -> bool {
        self.waits_for_answer(unit) || self.plan.held_back.contains(&unit.reference)
    }

    /// The first `inherited` stretches cost no attempt if they misfired, or broke off with a question.
    fn may_work(&self, unit: &UnitEntry, inherited: usize) -> bool {
        let is_free =
            |at: usize, stretch: &Stretch| at < inherited && (stretch.is_misfire() || stretch.question.is_some());
        let attempts = self.stretches_of(unit).filter(|&(at, stretch)| !is_free(at, stretch)).count();
        !self.waits_on_person(unit) && attempts < self.plan.limits.attempts as usize && !self.time_left().is_zero()
    }

    fn unchecked(&self, checks: impl Iterator<Item = Check<'a>>, commit: &str) -> Option<&'a str> {
        checks.map(|check| check.probe.run.as_str()).find(|command| self.result_at(command, commit).is_none())
    }
}
