//! Works out the verdicts. Nothing that the agent said enters into a pass.

use owed_protocols::plan::contract::{Kind, Predicate, ReservedSubject, UnitEntry};

use super::{Ask, CheckReport, Report, UnitReport, Verdict};
use crate::progress::{Check, check_of, checks_of, question_key};
use crate::{CommandResult, Ending, Progress, State, Stretch, branch};

impl Progress<'_> {
    pub fn report(&self, has_runner: bool) -> Report {
        let plan = self.plan;
        let state = if self.state == State::Running && !has_runner { State::Interrupted } else { self.state };
        let judgments = self.judgments();
        let units: Vec<_> = plan.emission.units.iter().map(|unit| self.unit(unit, &judgments)).collect();
        let conditions = self.conditions(&units);
        let verdicts = units.iter().map(|unit| unit.verdict).chain(conditions.iter().map(|check| check.verdict));
        let verdicts =
            verdicts.chain(judgments.iter().map(judged)).chain(plan.withheld.iter().map(|_| Verdict::NeedsYou));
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
            working_on: self.working_on.clone().filter(|_| state == State::Running),
            units,
            conditions,
            acceptance_waived: plan.emission.envelope.waived,
            asks: [self.questions(), judgments].concat(),
            left_undone: self.left_undone(),
            doubts: plan.doubts.clone(),
            salvaged: self.salvaged.clone(),
            kept: self.kept_files.clone(),
            strays: self.strays.clone(),
            failed_setup: self.failed_setup.clone(),
        }
    }

    fn unit(&self, unit: &UnitEntry, judgments: &[Ask]) -> UnitReport {
        let checks: Vec<_> = checks_of(unit).map(|check| self.check(check)).collect();
        let stretches: Vec<_> = self.stretches_of(unit).map(|(_, stretch)| stretch.clone()).collect();
        let is_ours = |ask: &&Ask| ask.unit.as_ref() == Some(&unit.name);
        let by_checks = checks.iter().map(|check| check.verdict).max();
        let by_person = judgments.iter().filter(is_ours).map(judged).max();
        let completes = |kind| kind == Kind::Completion;
        let is_judged_done = unit.certificate.reserved.iter().any(|it| completes(it.kind));
        let (verdict, why) = match (by_checks, by_person) {
            _ if self.plan.held_back.contains(&unit.reference) => (Verdict::NeedsYou, "It was not started."),
            _ if self.waits_for_answer(unit) => (Verdict::NeedsYou, "The agent has a question."),
            (_, Some(Verdict::Failed)) => (Verdict::Failed, "You judged it not good enough."),
            (Some(Verdict::Failed), _) if stretches.is_empty() => (Verdict::Failed, "No work was done on it."),
            (Some(Verdict::Failed), _) if stretches.iter().all(Stretch::is_misfire) => {
                (Verdict::Failed, "The agent failed before it did anything.")
            }
            (Some(Verdict::Failed), _) => (Verdict::Failed, "A check fails."),
            (Some(Verdict::CannotTell), _) => (Verdict::CannotTell, "A check gave no result."),
            (_, None | Some(Verdict::NeedsYou)) if self.lacks_a_whole_stretch(unit) => {
                (Verdict::CannotTell, "The agent did not finish its work.")
            }
            (_, Some(Verdict::NeedsYou)) => (Verdict::NeedsYou, "It is not done until you have judged it."),
            _ if is_judged_done => (Verdict::Passed, "You judged it done."),
            _ if !checks_of(unit).any(|check| completes(check.kind)) => {
                (Verdict::CannotTell, "No check says when it is done.")
            }
            _ if stretches.is_empty() => (Verdict::Passed, "Its checks passed without any work on it."),
            _ => (Verdict::Passed, "Its checks pass."),
        };
        let gaps = unit.certificate.accepted.iter().map(|gap| gap.obligation.statement.clone()).collect();
        let (id, text) = (unit.name.clone(), unit.subject.clone());
        UnitReport { id, text, verdict, why: why.into(), checks, gaps, stretches }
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
        let work_waits = self.plan.emission.units.iter().any(|unit| self.waits_on_person(unit));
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

    /// The reservations, and a criterion that no command decides.
    fn judgments(&self) -> Vec<Ask> {
        let emission = &self.plan.emission;
        let reserved = emission.envelope.reserved.iter().enumerate().map(|(at, reserved)| {
            let unit = reserved.unit.and_then(|unit| emission.units.get(unit)).map(|unit| unit.name.clone());
            let subject = match &reserved.subject {
                ReservedSubject::Obligation { obligation } => format!("Does this hold: \"{}\"?", obligation.statement),
                ReservedSubject::Acceptance => format!("Do you accept the work on \"{}\"?", self.plan.goal),
            };
            let text = format!("{subject} Judge by {}.", reserved.ground.trim_end_matches('.'));
            self.ask(format!("reservation-{at}"), unit, text)
        });
        let unchecked = emission.plan_conditions.iter().filter(|condition| condition.probe.is_none());
        let criteria =
            unchecked.map(|it| self.ask("acceptance".into(), None, format!("Does this hold: \"{}\"?", it.condition)));
        reserved.chain(criteria).collect()
    }

    fn questions(&self) -> Vec<Ask> {
        let asks = self.stretches.iter().enumerate().filter_map(|(at, stretch)| {
            Some(self.ask(question_key(at), Some(stretch.unit.clone()), stretch.question.clone()?))
        });
        asks.collect()
    }

    fn ask(&self, key: String, unit: Option<String>, text: String) -> Ask {
        let (agrees, words) = self.answers.get(&key).map(|answer| (answer.agrees, answer.words.clone())).unzip();
        Ask { key, item: None, unit, text, agrees, words: words.unwrap_or_default() }
    }

    fn left_undone(&self) -> Vec<String> {
        let plan = self.plan;
        let in_doubt = "it cannot be undone, and it is in doubt. Settle the doubt in the plan, or do it yourself.";
        let units = plan.emission.units.iter().filter_map(|unit| {
            let why = match () {
                () if plan.held_back.contains(&unit.reference) => in_doubt.to_owned(),
                () if self.waits_for_answer(unit) => "the rest of it waits for your answer.".to_owned(),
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

fn judged(ask: &Ask) -> Verdict {
    ask.agrees.map_or(Verdict::NeedsYou, |agrees| if agrees { Verdict::Passed } else { Verdict::Failed })
}
