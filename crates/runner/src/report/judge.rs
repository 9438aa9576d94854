//! Works out the verdicts. Nothing that the agent said enters into a pass.

use std::collections::BTreeSet;

use itertools::Itertools;
use owed_protocols::plan::contract::{Kind, Predicate, UnitEntry};

use super::{Ask, CheckReport, Report, Stage, UnitReport, Verdict};
use crate::progress::{Check, check_of, checks_of};
use crate::{CommandResult, Ending, Progress, State, Stretch, branch};

impl Progress<'_> {
    pub fn report(&self, has_runner: bool) -> Report {
        let plan = self.plan;
        let state = if self.state == State::Running && !has_runner { State::Interrupted } else { self.state };
        let (judgments, done) = (self.judgments(), self.done_in_order());
        let units = plan.emission.units.iter().map(|unit| self.unit(unit, self.stage(unit, state, &done), &judgments));
        let units: Vec<_> = units.collect();
        let (conditions, left_undone) = (self.conditions(&units), self.left_undone(&units, &done));
        let verdicts = units.iter().map(|unit| unit.verdict).chain(conditions.iter().map(|check| check.verdict));
        let verdicts = verdicts
            .chain(judgments.iter().map(|ask| self.judged(ask)))
            .chain(plan.withheld.iter().map(|_| Verdict::NeedsYou));
        Report {
            plan: self.id.to_owned(),
            goal: plan.goal.clone(),
            state,
            verdict: verdicts.max().filter(|_| state == State::Finished),
            can_resume: self.has_work_left(),
            repository: plan.start.repository.clone(),
            branch: branch(self.id),
            start: plan.start.commit.clone(),
            head: self.head().to_owned(),
            seconds: self.spent.as_secs(),
            jobs: self.jobs(),
            working_on: self.under_way.first().map(|it| it.unit.clone()).filter(|_| state == State::Running),
            units,
            conditions,
            acceptance_waived: plan.emission.envelope.waived,
            asks: [self.questions(), judgments].concat(),
            left_undone,
            doubts: plan.doubts.clone(),
            salvaged: self.salvaged.clone(),
            kept: self.kept_files.clone(),
            strays: self.strays.clone(),
            failed_setup: self.failed_setup.clone(),
            usage_limit: self.usage_limit.clone().filter(|_| matches!(state, State::Running | State::UsageLimit)),
            landed: self.landing.clone(),
            replaced_by: None,
        }
    }

    /// `done` are the units that others may follow.
    fn stage(&self, unit: &UnitEntry, state: State, done: &BTreeSet<&str>) -> Stage {
        let is_live = state == State::Running;
        let latest = self.attempts_of(unit).last().map(|(_, attempt)| attempt);
        let was_held_up = latest.map_or(state == State::Finished, |latest| {
            let Stretch { question, usage_limit, .. } = &latest.stretch;
            question.is_some() || usage_limit.is_some() || latest.round < self.round(&unit.name)
        });
        match () {
            () if is_live && self.under_way.iter().any(|stretch| stretch.unit == unit.name) => Stage::Working,
            () if self.waits_for_answer(unit) => Stage::Asking,
            () if self.has_unmerged(unit) && is_live => Stage::Merging,
            () if self.has_unmerged(unit) => Stage::Ready,
            () if !self.wants_work(unit) => Stage::Ended,
            () if !self.may_work(unit, if is_live { self.inherited } else { self.attempts.len() }) => Stage::Ended,
            () if self.plan.after(&unit.name).iter().any(|name| !done.contains(name.as_str())) => Stage::Behind,
            () if was_held_up || self.is_sent_back(&unit.name) => Stage::Ready,
            () if state == State::Finished => Stage::Ended,
            () => Stage::Queued,
        }
    }

    fn unit(&self, unit: &UnitEntry, stage: Stage, judgments: &[Ask]) -> UnitReport {
        let checks: Vec<_> = checks_of(unit).map(|check| self.check(check)).collect();
        let settled = self.attempts_of(unit).filter(|(_, attempt)| attempt.unmerged.is_none());
        let stretches: Vec<_> = settled.map(|(_, attempt)| attempt.stretch.clone()).collect();
        let is_ours = |ask: &&Ask| ask.unit.as_ref() == Some(&unit.name);
        let by_checks = checks.iter().map(|check| check.verdict).max();
        let by_person = judgments.iter().filter(is_ours).map(|ask| self.judged(ask)).max();
        let completes = |kind| kind == Kind::Completion;
        let is_judged_done = unit.certificate.reserved.iter().any(|it| completes(it.kind));
        let (verdict, why) = match (by_checks, by_person) {
            _ if self.plan.held_back.contains(&unit.reference) => (Verdict::NeedsYou, "It was not started."),
            _ if stage == Stage::Asking => (Verdict::NeedsYou, "The agent has a question."),
            _ if stage == Stage::Ready => (Verdict::NeedsYou, "It is ready to go on."),
            _ if stage == Stage::Behind => (Verdict::CannotTell, "It comes after work that is not done."),
            (_, Some(Verdict::Failed)) => (Verdict::Failed, "You judged it not good enough."),
            (Some(Verdict::Failed), _) if stretches.is_empty() => (Verdict::Failed, "No work was done on it."),
            (Some(Verdict::Failed), _) if stretches.iter().all(Stretch::is_misfire) => {
                (Verdict::Failed, "The agent failed before it did anything.")
            }
            (Some(Verdict::Failed), _) => (Verdict::Failed, "A check fails."),
            (Some(Verdict::CannotTell), _) => (Verdict::CannotTell, "A check gave no result."),
            (_, None | Some(Verdict::CannotTell)) if self.lacks_a_whole_stretch(unit) => {
                (Verdict::CannotTell, "The agent did not finish its work.")
            }
            (_, Some(Verdict::NeedsYou | Verdict::CannotTell)) => {
                (Verdict::NeedsYou, "It is not done until you have judged it.")
            }
            _ if is_judged_done => (Verdict::Passed, "You judged it done."),
            _ if !checks_of(unit).any(|check| completes(check.kind)) => {
                (Verdict::CannotTell, "No check says when it is done.")
            }
            _ if stretches.is_empty() => (Verdict::Passed, "Its checks passed without any work on it."),
            _ => (Verdict::Passed, "Its checks pass."),
        };
        let gaps = unit.certificate.accepted.iter().map(|gap| gap.obligation.statement.clone()).collect();
        let (id, text) = (unit.name.clone(), unit.subject.clone());
        let after = self.plan.after(&id).to_vec();
        let feedback = self.feedback.iter().filter(|it| it.unit == id).map(|it| it.words.clone()).collect();
        UnitReport { id, text, after, stage, verdict, why: why.into(), checks, gaps, stretches, feedback }
    }

    /// A no counts only until the work that it is about has been sent back.
    fn judged(&self, ask: &Ask) -> Verdict {
        let mut units = self.plan.emission.units.iter().map(|unit| &unit.name);
        let is_sent_back = units.any(|name| ask.unit.as_ref().is_none_or(|its| its == name) && self.is_sent_back(name));
        match ask.agrees {
            Some(true) => Verdict::Passed,
            Some(false) if !is_sent_back => Verdict::Failed,
            None if ask.due => Verdict::NeedsYou,
            _ => Verdict::CannotTell,
        }
    }

    fn check(&self, Check { condition, kind, probe }: Check<'_>) -> CheckReport {
        let ran = self.result(&probe.run).cloned();
        let verdict = match ran.as_ref().map(|ran| ran.ending) {
            Some(Ending::Exited(0)) => Verdict::Passed,
            Some(Ending::Exited(_) | Ending::Killed) => Verdict::Failed,
            Some(Ending::TimedOut | Ending::Flooded) | None => Verdict::CannotTell,
        };
        let passed_at_start = self.result_at(&probe.run, &self.plan.start.commit).is_some_and(CommandResult::succeeded);
        let (command, pins) = (probe.run.clone(), probe.pins.clone());
        let passed_already = kind == Kind::Completion && passed_at_start;
        CheckReport { condition: condition.to_owned(), command, pins, verdict, passed_already, ran }
    }

    /// Acceptance counts only once the checks of every unit pass. While work waits on the person, a condition that
    /// fails is only undecided.
    fn conditions(&self, units: &[UnitReport]) -> Vec<CheckReport> {
        let holding = units.iter().filter(|unit| unit.checks.iter().all(|it| it.verdict == Verdict::Passed)).count();
        let work_waits = !self.plan.held_back.is_empty()
            || units.iter().any(|unit| matches!(unit.stage, Stage::Asking | Stage::Ready));
        let reports = self.plan.emission.plan_conditions.iter().filter_map(|it| {
            let mut report = self.check(check_of(it)?);
            let is_early =
                matches!(it.dischargeable_when.predicate, Predicate::PlanTerminal { units } if units != holding);
            if is_early || (work_waits && it.kind == Kind::Completion && report.verdict == Verdict::Failed) {
                report.verdict = Verdict::CannotTell;
            }
            Some(report)
        });
        reports.collect()
    }

    fn left_undone(&self, reports: &[UnitReport], done: &BTreeSet<&str>) -> Vec<String> {
        let plan = self.plan;
        let in_doubt = "it cannot be undone, and it is in doubt. Settle the doubt in the plan, or do it yourself.";
        let units = plan.emission.units.iter().zip(reports).filter_map(|(unit, report)| {
            let why = match () {
                () if plan.held_back.contains(&unit.reference) => in_doubt.to_owned(),
                () if self.waits_for_answer(unit) => "the rest of it waits for your answer.".to_owned(),
                () if report.stage == Stage::Behind => {
                    let undone = report.after.iter().filter(|name| !done.contains(name.as_str())).join(", ");
                    format!("it comes after work that is not done: {undone}.")
                }
                () if self.time_left().is_zero() && self.wants_work(unit) => {
                    format!("the run's {} were used up.", plan.limits.total)
                }
                () => return None,
            };
            Some(format!("Unit {}: {why}", unit.name))
        });
        let withheld = plan.withheld.iter().map(|line| format!("{}: {in_doubt}", line.target));
        let unguarded = plan.emission.envelope.out_of_scope.iter().map(|declared| {
            format!("\"{}\" was out of scope, for {} to guard.", declared.obligation.statement, declared.substrate)
        });
        units.chain(withheld).chain(unguarded).collect()
    }
}
