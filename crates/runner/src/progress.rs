//! A run's state, folded from its events. No I/O happens here.

mod next;

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;
use owed_protocols::plan::StoredPlan;
use owed_protocols::plan::contract::{Condition, Kind, Probe, UnitEntry};
use serde::Serialize;

pub(crate) use self::next::{Action, Unmerged};
use crate::{Change, CommandResult, Event, KeptFiles, Landing, SetAside, Stray, Stretch, UsageLimit};

pub struct Progress<'a> {
    pub(crate) id: &'a str,
    pub(crate) plan: &'a StoredPlan,
    jobs: usize,
    /// The branch's commits, from the plan's start on.
    commits: Vec<String>,
    /// The latest result of each command at each commit.
    results: BTreeMap<(String, String), CommandResult>,
    /// The commands that the closing round has run, once it has begun.
    closing: Option<Vec<String>>,
    pub(crate) under_way: Vec<UnderWay>,
    /// In the order in which their agents ended.
    pub(crate) attempts: Vec<Attempt>,
    /// How many of the attempts belong to earlier runners.
    pub(crate) inherited: usize,
    pub(crate) answers: BTreeMap<String, PersonsAnswer>,
    pub(crate) feedback: Vec<Feedback>,
    pub(crate) salvaged: Vec<String>,
    pub(crate) kept_files: Vec<KeptFiles>,
    pub(crate) strays: Vec<Stray>,
    pub(crate) failed_setup: Option<CommandResult>,
    pub(crate) usage_limit: Option<UsageLimit>,
    /// The runner has begun to wait the limit out.
    is_waiting: bool,
    pub(crate) landing: Option<Landing>,
    /// The time on the clock, so stretches that overlap count once.
    pub(crate) spent: Duration,
    /// How much had been spent when the person last sent a unit back.
    forgiven: Duration,
    /// How long this runner has waited for usage limits.
    waited: Duration,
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
    UsageLimit,
    Finished,
}

pub(crate) struct UnderWay {
    pub(crate) unit: String,
    job: usize,
    base: String,
    began: Duration,
}

pub(crate) struct Attempt {
    pub(crate) stretch: Stretch,
    /// How often its unit had been sent back.
    pub(crate) round: usize,
    /// The commit that it began at, while its work waits to be brought onto the branch.
    pub(crate) unmerged: Option<String>,
    /// How many commits the branch had once it was dealt with.
    commits: usize,
}

pub(crate) struct PersonsAnswer {
    /// `None` for words alone.
    pub(crate) agrees: Option<bool>,
    pub(crate) words: String,
}

/// What the person said as they sent a unit back.
pub(crate) struct Feedback {
    pub(crate) unit: String,
    pub(crate) words: String,
    /// The ask whose answer it was.
    ask: Option<String>,
    /// The round that began with it in the brief.
    round: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Check<'a> {
    pub(crate) condition: &'a str,
    pub(crate) kind: Kind,
    pub(crate) probe: &'a Probe,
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
            jobs: plan.jobs(),
            commits: vec![plan.start.commit.clone()],
            results: BTreeMap::new(),
            closing: None,
            under_way: Vec::new(),
            attempts: Vec::new(),
            inherited: 0,
            answers: BTreeMap::new(),
            feedback: Vec::new(),
            salvaged: Vec::new(),
            kept_files: Vec::new(),
            strays: Vec::new(),
            failed_setup: None,
            usage_limit: None,
            is_waiting: false,
            landing: None,
            spent: Duration::ZERO,
            forgiven: Duration::ZERO,
            waited: Duration::ZERO,
            state: State::NotStarted,
        };
        events.into_iter().for_each(|event| progress.apply(event));
        progress
    }

    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Started => {
                (self.state, self.inherited, self.waited) = (State::Running, self.attempts.len(), Duration::ZERO);
                (self.closing, self.failed_setup, self.usage_limit) = (None, None, None);
                self.under_way.clear();
            }
            Event::Jobs { count } => self.jobs = count,
            Event::Salvaged { commit, job } => {
                self.salvaged.push(commit);
                self.under_way.retain(|stretch| stretch.job != job);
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
            Event::Closing => (self.closing, self.usage_limit) = (Some(Vec::new()), None),
            Event::Checked { command, commit, ran } => {
                self.spent += Duration::from_millis(ran.milliseconds);
                self.closing.iter_mut().for_each(|done| done.push(command.clone()));
                self.results.insert((command, commit), ran);
            }
            Event::Began { unit, job, base, .. } => self.begin(unit, job, base),
            Event::Returned(stretch) => self.end(stretch),
            Event::Worked(stretch) => self.settle(stretch),
            Event::Waiting { milliseconds, .. } => {
                self.waited += Duration::from_millis(milliseconds);
                self.is_waiting = true;
            }
            Event::LimitReached => self.state = State::UsageLimit,
            Event::Finished => self.state = State::Finished,
            Event::Cancelled => self.state = State::Cancelled,
            Event::SetupFailed { ran } => (self.state, self.failed_setup) = (State::SetupFailed, Some(ran)),
            Event::Answered { ask, agrees, words, sends_back } => {
                // An answer that is changed before any agent has heard it sends nothing back.
                self.feedback.retain(|earlier| earlier.round.is_some() || earlier.ask.as_ref() != Some(&ask));
                if let Some(unit) = sends_back {
                    self.send_back(unit, words.clone(), Some(ask.clone()));
                }
                self.answers.insert(ask, PersonsAnswer { agrees: Some(agrees), words });
            }
            Event::Replied { ask, words } => drop(self.answers.insert(ask, PersonsAnswer { agrees: None, words })),
            Event::SentBack { unit, words } => self.send_back(unit, words, None),
            Event::Landed(landing) => self.landing = Some(landing),
        }
    }

    fn begin(&mut self, unit: String, job: usize, base: Option<String>) {
        let round = self.round(&unit) + 1;
        for feedback in self.feedback.iter_mut().filter(|feedback| feedback.unit == unit) {
            feedback.round.get_or_insert(round);
        }
        self.closing = None;
        self.usage_limit.take_if(|_| self.is_waiting);
        let base = base.unwrap_or_else(|| self.head().to_owned());
        self.under_way.push(UnderWay { unit, job, base, began: self.spent });
    }

    fn end(&mut self, stretch: Stretch) {
        let begun = self.under_way.extract_if(.., |begun| begun.unit == stretch.unit).last();
        let (base, began) = begun.map_or_else(|| (self.head().to_owned(), self.spent), |it| (it.base, it.began));
        self.spent = self.spent.max(began + Duration::from_millis(stretch.agent.milliseconds));
        if stretch.usage_limit.is_some() {
            (self.usage_limit, self.is_waiting) = (stretch.usage_limit.clone(), false);
        }
        self.attempts.push(Attempt { round: self.round(&stretch.unit), stretch, unmerged: Some(base), commits: 0 });
    }

    fn settle(&mut self, stretch: Stretch) {
        let is_it = |attempt: &Attempt| attempt.unmerged.is_some() && attempt.stretch.unit == stretch.unit;
        if !self.attempts.iter().any(is_it) {
            self.end(stretch.clone());
        }
        if let (Some(change), None) = (&stretch.change, &stretch.set_aside) {
            self.commits.push(change.commit.clone());
        }
        if let Some(attempt) = self.attempts.iter_mut().find(|attempt| is_it(attempt)) {
            *attempt = Attempt { stretch, round: attempt.round, unmerged: None, commits: self.commits.len() };
        }
    }

    fn send_back(&mut self, unit: String, words: String, ask: Option<String>) {
        self.feedback.push(Feedback { unit, words, ask, round: None });
        (self.forgiven, self.waited) = (self.spent, Duration::ZERO);
    }

    /// How many units may be worked on at once.
    pub(crate) fn jobs(&self) -> usize {
        self.jobs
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

    /// The unit's attempts, each with its place among all.
    pub(crate) fn attempts_of(&self, unit: &UnitEntry) -> impl Iterator<Item = (usize, &Attempt)> {
        self.attempts.iter().enumerate().filter(|(_, attempt)| attempt.stretch.unit == unit.name)
    }

    /// How often the unit has begun again after it was sent back.
    pub(crate) fn round(&self, unit: &str) -> usize {
        self.feedback.iter().filter(|it| it.unit == unit).filter_map(|it| it.round).max().unwrap_or(0)
    }

    /// Whether the unit was sent back, and has not begun again.
    pub(crate) fn is_sent_back(&self, unit: &str) -> bool {
        self.feedback.iter().any(|feedback| feedback.unit == unit && feedback.round.is_none())
    }

    /// The commit at which the job's unfinished stretch began.
    pub(crate) fn base_under_way(&self, job: usize) -> Option<String> {
        self.under_way.iter().find(|stretch| stretch.job == job).map(|stretch| stretch.base.clone())
    }

    /// The work of the unit's latest attempt and the files, if that ended in a conflict.
    pub(crate) fn conflict(&self, unit: &str) -> Option<(&Change, &[String])> {
        match &self.attempts.iter().rfind(|attempt| attempt.stretch.unit == unit)?.stretch {
            Stretch { change: Some(change), set_aside: Some(SetAside::Conflict { files }), .. } => {
                Some((change, files))
            }
            _ => None,
        }
    }

    pub(crate) fn time_left(&self) -> Duration {
        self.plan.limits.total.duration().saturating_sub(self.spent - self.forgiven + self.waited)
    }
}
