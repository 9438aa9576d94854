//! A run's report, in words.

mod next;
mod pull_request;

use itertools::Itertools;
use owed_ledger::{ItemId, count};
use owed_protocols::plan::{Outline, Row, Tone};
use owed_runner::{
    Ask, AskKind, CheckReport, CommandResult, Ending, Report, SetAside, Stage, State, Stretch, UnitReport, Verdict,
};

use self::next::{leavings, next_steps};
pub use self::pull_request::pull_request;
use super::Change;
use crate::words::time::length;

const OUTPUT_LINES_MAX: usize = 8;
const EXPLANATION_LINES_MAX: usize = 20;
const OUTPUT_LINE_CHARS_MAX: usize = 200;
const COMMIT_DIGITS: usize = 10;

/// With `diffs`, each stretch's diff is set out; without, the command that shows it is given.
pub fn outline(report: &Report, diffs: bool) -> Outline {
    let mut outline = Outline::new(format!("Plan {}: {}", report.plan, headline(report)));
    outline.push("", Row::new("Goal", &report.goal));
    if let Some(ran) = &report.failed_setup {
        outline.push(
            "",
            with_output(Row::new("Setup", format!("It {}.", ran.ending)).toned(Tone::Bad), ran, OUTPUT_LINES_MAX),
        );
    }
    for unit in report.units.iter().filter(|_| report.state != State::NotStarted) {
        outline.extend(&format!("Unit {}: {}", unit.id, standing(unit, report)), unit_rows(unit, report, diffs));
    }
    if report.state == State::Finished {
        let waived = report.acceptance_waived.then(|| Row::new("Acceptance", "You waived it."));
        let doubts = report.doubts.iter().filter(|doubt| doubt.unit.is_none());
        let doubts = doubts.map(|doubt| Row::new("Doubt", &doubt.text).toned(Tone::Warning));
        outline.extend("The whole goal", report.conditions.iter().map(check).chain(waived).chain(doubts));
        let left = report.left_undone.iter().map(|text| Row::new("Left", text).toned(Tone::Warning));
        outline.extend("Did not proceed", left);
    }
    let asks = report.asks.iter().filter(|ask| ask.answered || ask.item.is_some());
    outline.extend("For you to settle", asks.map(ask));
    outline.extend("What now", leavings(report).into_iter().chain(next_steps(report)));
    outline
}

/// Only what the person's words changed.
pub fn change(Change { report, ask: answered, unit }: &Change) -> Outline {
    let mut outline = Outline::new(format!("Plan {}: {}", report.plan, headline(report)));
    outline.extend("", answered.iter().map(ask));
    let units = report.units.iter().filter(|known| Some(&known.id) == unit.as_ref());
    outline.extend("", units.map(|it| Row::new("Now", format!("Unit {}: {}", it.id, standing(it, report)))));
    outline.extend("", report.asks.iter().filter(|ask| ask.item.is_some() && !ask.answered).map(ask));
    outline.extend("", next_steps(report));
    outline
}

/// As [`change`], in a sentence.
pub fn consequence(Change { report, unit, .. }: &Change) -> String {
    let plan = &report.plan;
    match report.units.iter().find(|known| Some(&known.id) == unit.as_ref()) {
        Some(UnitReport { id, stage: Stage::Ready | Stage::Working, .. }) if report.state == State::Running => {
            format!("Unit {id} is ready to go on, and the run takes it up.")
        }
        Some(UnitReport { id, stage: Stage::Ready, .. }) if report.can_resume => {
            format!("Unit {id} is ready to go on, from the plan's page or with `owed run resume {plan}`.")
        }
        _ => format!("The run now reads: {}.", headline(report)),
    }
}

pub fn headline(report: &Report) -> String {
    let passed = report.units.iter().filter(|unit| unit.verdict == Verdict::Passed).count();
    let at = |stage| report.units.iter().filter(move |unit| unit.stage == stage).map(|unit| unit.id.as_str());
    let working: Vec<_> = at(Stage::Working).collect();
    let state = match (report.state, &working[..]) {
        _ if report.landed.is_some() => "landed",
        (State::NotStarted, _) if report.replaced_by.is_some() => return "replaced".to_owned(),
        (State::NotStarted, _) => return "not started".to_owned(),
        (State::Running, []) if report.usage_limit.is_some() => "waiting for a usage limit to end",
        (State::Running, []) => "running",
        (State::Running, [unit]) => &format!("running, at unit {unit}"),
        (State::Running, units) => &format!("running, at units {}", units.join(", ")),
        _ if report.replaced_by.is_some() && report.verdict != Some(Verdict::Passed) => "replaced",
        (State::Interrupted, _) => "interrupted",
        (State::Cancelled, _) => "cancelled",
        (State::SetupFailed, _) => "stopped, as its setup failed",
        (State::UsageLimit, _) => "stopped at a usage limit",
        _ if report.verdict == Some(Verdict::NeedsYou) && at(Stage::Ready).next().is_some() => "ready to go on",
        (State::Finished, _) => &report.verdict.map_or("finished".to_owned(), |verdict| verdict.to_string()),
    };
    format!("{state} ({passed} of {} passed, in {})", count(report.units.len(), "unit"), length(report.seconds as i64))
}

/// Where a unit stands, in a few words.
pub fn standing(unit: &UnitReport, report: &Report) -> String {
    let words = match unit.stage {
        _ if report.state == State::NotStarted => "not started",
        Stage::Behind if report.state == State::Finished => "held back",
        Stage::Behind => "waits its turn",
        Stage::Queued => "not done yet",
        Stage::Working => "at work",
        Stage::Merging => "being checked",
        Stage::Ready => "ready to go on",
        Stage::Ended if report.state != State::Finished && unit.verdict == Verdict::NeedsYou => "yours to judge later",
        Stage::Asking | Stage::Ended => return unit.verdict.to_string(),
    };
    words.to_owned()
}

fn unit_rows(unit: &UnitReport, report: &Report, diffs: bool) -> Vec<Row> {
    let mut rows = vec![Row::new("Does", &unit.text)];
    rows.extend((!unit.after.is_empty()).then(|| Row::new("Comes after", unit.after.join(", "))));
    if report.state == State::Finished && (unit.verdict != Verdict::Passed || unit.stretches.is_empty()) {
        rows.push(Row::new("Why", &unit.why).toned(tone(unit.verdict)));
    }
    // That a check fails says nothing while the work has not been done.
    let is_tried = !matches!(unit.stage, Stage::Behind | Stage::Asking | Stage::Ready);
    rows.extend(unit.checks.iter().filter(|check| check.ran.is_some() && is_tried).map(|it| unit_check(it, unit)));
    rows.extend(unit.gaps.iter().map(|gap| Row::new("Not checked", gap).toned(Tone::Warning)));
    let is_this_unit = |at: usize| report.units.get(at).is_some_and(|other| other.id == unit.id);
    let doubts = report.doubts.iter().filter(|doubt| doubt.unit.is_some_and(is_this_unit));
    rows.extend(doubts.map(|doubt| Row::new("Doubt", &doubt.text).toned(Tone::Warning)));
    rows.extend(unit.stretches.iter().zip(1..).map(|(it, number)| stretch(it, number, diffs)));
    // An agent that failed has its output beside its attempt already.
    let last = unit.stretches.last().map(|last| &last.agent).filter(|agent| agent.succeeded());
    let is_short = unit.stage == Stage::Ended && matches!(unit.verdict, Verdict::Failed | Verdict::CannotTell);
    let said = last.filter(|agent| is_short && !agent.output.is_empty());
    rows.extend(said.map(|agent| with_output(Row::new("The agent said", ""), agent, EXPLANATION_LINES_MAX)));
    rows.extend(
        unit.feedback.iter().map(|words| Row::new("Sent back", if words.is_empty() { "By you." } else { words })),
    );
    rows
}

/// Words that only repeat the unit's are left out.
fn unit_check(report: &CheckReport, unit: &UnitReport) -> Row {
    if report.condition == unit.text { Row { text: String::new(), ..check(report) } } else { check(report) }
}

fn check(check: &CheckReport) -> Row {
    let label = match check.verdict {
        Verdict::Passed => "Passes",
        Verdict::Failed => "Fails",
        Verdict::CannotTell | Verdict::NeedsYou => "Cannot tell",
    };
    let mut row = Row::new(label, &check.condition).running(&check.command).toned(tone(check.verdict));
    match &check.ran {
        Some(ran) if check.verdict == Verdict::CannotTell && matches!(ran.ending, Ending::Exited(1..)) => {
            return with_output(
                row.noting(format!("It {}, but not every unit's work is done.", ran.ending)),
                ran,
                OUTPUT_LINES_MAX,
            );
        }
        Some(ran) if !ran.succeeded() => {
            return with_output(row.noting(format!("It {}.", ran.ending)), ran, OUTPUT_LINES_MAX);
        }
        Some(_) if check.verdict != Verdict::Passed => row = row.noting("It passes, but not every unit's checks do."),
        _ => {}
    }
    row.notes.extend(check.passed_already.then(|| "It passed before any work was done.".to_owned()));
    row.notes.extend(check.pins.is_empty().then(|| "Nothing was pinned, so the run could have changed it.".to_owned()));
    row
}

fn stretch(stretch: &Stretch, number: usize, diffs: bool) -> Row {
    let mut row = Row::new(format!("Attempt {number}"), fate(stretch));
    row.tone = if stretch.set_aside.is_some() { Tone::Bad } else { Tone::Plain };
    if let Some(SetAside::BrokeInvariant { ran, .. }) = &stretch.set_aside {
        row = with_output(row, ran, OUTPUT_LINES_MAX);
    } else if let Some(limit) = &stretch.usage_limit {
        row.output.push(limit.message.clone());
    } else if !stretch.agent.succeeded() {
        row = with_output(row, &stretch.agent, OUTPUT_LINES_MAX);
    }
    let Some(change) = &stretch.change else { return row };
    row.output.extend(change.diff.lines().filter(|_| diffs).map(str::to_owned));
    row.running(format!("git show {}", short(&change.commit)))
}

/// What became of an agent's attempt.
pub fn fate(stretch: &Stretch) -> String {
    let agent = match stretch {
        Stretch { usage_limit: Some(_), .. } => "The agent met a usage limit, which costs no attempt. ".to_owned(),
        Stretch { agent, .. } if !agent.succeeded() => format!("The agent {}. ", agent.ending),
        Stretch { question: Some(_), .. } => "The agent asked, which costs no attempt. ".to_owned(),
        _ => String::new(),
    };
    match (&stretch.set_aside, &stretch.change) {
        (Some(why), _) => format!("{agent}Set aside, as {why}"),
        (None, Some(change)) => format!("{agent}Kept: {}", change.summary),
        (None, None) => format!("{agent}Nothing changed."),
    }
}

fn ask(ask: &Ask) -> Row {
    let text = ask.unit.as_ref().map_or_else(|| ask.text.clone(), |unit| format!("Unit {unit}: {}", ask.text));
    if ask.answered {
        let verdict = ask.agrees.map_or("", |agrees| if agrees { "Yes. " } else { "No. " });
        return Row::new("Answered", text).noting(format!("{verdict}{}", ask.words).trim_end());
    }
    let (label, reply) = if ask.kind == AskKind::Question { ("Question", "WORDS") } else { ("Yes or no", "yes") };
    let item = ask.item.as_ref().and_then(|item| item.parse::<ItemId>().ok());
    let command = item.map(|item| format!("owed run answer {} {reply}", item.short()));
    let notes = Vec::from_iter(
        ask.unit
            .as_ref()
            .filter(|_| ask.kind == AskKind::Judgment)
            .map(|_| "With `no` and your reasons in place of `yes`, the unit is tried again.".to_owned()),
    );
    Row { command, notes, ..Row::new(label, text).toned(Tone::Warning) }
}

/// The end of what it printed. A long line, as a paragraph of an agent's is, goes on in the next.
fn with_output(row: Row, ran: &CommandResult, lines_max: usize) -> Row {
    let pieces = |line: &str| {
        let characters: Vec<char> = line.chars().collect();
        characters.chunks(OUTPUT_LINE_CHARS_MAX).map(String::from_iter).collect::<Vec<_>>()
    };
    Row { output: ran.output.lines().flat_map(pieces).tail(lines_max).collect(), ..row }
}

fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Passed => Tone::Good,
        Verdict::Failed => Tone::Bad,
        Verdict::CannotTell | Verdict::NeedsYou => Tone::Warning,
    }
}

fn short(commit: &str) -> &str {
    commit.get(..COMMIT_DIGITS).unwrap_or(commit)
}
