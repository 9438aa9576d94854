//! A run's report, in words.

use itertools::Itertools;
use owed_ledger::{ItemId, count, shell_word};
use owed_protocols::plan::{Outline, Row, Tone};
use owed_runner::{
    Ask, CheckReport, CommandResult, Ending, KeptFiles, Report, SetAside, State, Stray, Stretch, UnitReport, Verdict,
};

use crate::words::time::length;

const OUTPUT_LINES_MAX: usize = 8;
const OUTPUT_LINE_CHARS_MAX: usize = 200;
const COMMIT_DIGITS: usize = 10;

/// With `diffs`, each stretch's diff is set out; without, the command that shows it is given.
pub fn outline(report: &Report, diffs: bool) -> Outline {
    let mut outline = Outline::new(format!("Plan {}: {}", report.plan, headline(report)));
    outline.push("", Row::new("Goal", &report.goal));
    if let Some(ran) = &report.failed_setup {
        outline.push("", with_output(Row::new("Setup", format!("It {}.", ran.ending)).toned(Tone::Bad), ran));
    }
    for unit in report.units.iter().filter(|_| report.state != State::NotStarted) {
        let is_open = report.state != State::Finished && unit.verdict != Verdict::Passed;
        let verdict = if is_open { "not done yet" } else { &unit.verdict.to_string() };
        outline.extend(&format!("Unit {}: {verdict}", unit.id), unit_rows(unit, report, diffs));
    }
    if report.state == State::Finished {
        let waived = report.acceptance_waived.then(|| Row::new("Acceptance", "You waived it."));
        let doubts = report.doubts.iter().filter(|doubt| doubt.unit.is_none());
        let doubts = doubts.map(|doubt| Row::new("Doubt", &doubt.text).toned(Tone::Warning));
        outline.extend("The whole goal", report.conditions.iter().map(check).chain(waived).chain(doubts));
        let left = report.left_undone.iter().map(|text| Row::new("Left", text).toned(Tone::Warning));
        outline.extend("Did not proceed", left);
        outline.extend("For you to settle", report.asks.iter().map(ask));
    }
    outline.extend("What now", next_steps(report));
    outline
}

pub fn headline(report: &Report) -> String {
    let passed = report.units.iter().filter(|unit| unit.verdict == Verdict::Passed).count();
    let state = match (report.state, &report.working_on) {
        (State::NotStarted, _) => return "not started".to_owned(),
        (State::Running, Some(unit)) => &format!("running, at unit {unit}"),
        (State::Running, None) => "running",
        (State::Interrupted, _) => "interrupted",
        (State::Cancelled, _) => "cancelled",
        (State::SetupFailed, _) => "stopped, as its setup failed",
        (State::Finished, _) => &report.verdict.map_or("finished".to_owned(), |verdict| verdict.to_string()),
    };
    format!("{state} ({passed} of {} passed, in {})", count(report.units.len(), "unit"), length(report.seconds as i64))
}

fn unit_rows(unit: &UnitReport, report: &Report, diffs: bool) -> Vec<Row> {
    let mut rows = vec![Row::new("Does", &unit.text)];
    if report.state == State::Finished && (unit.verdict != Verdict::Passed || unit.stretches.is_empty()) {
        rows.push(Row::new("Why", &unit.why).toned(tone(unit.verdict)));
    }
    rows.extend(unit.checks.iter().filter(|check| check.ran.is_some()).map(check));
    rows.extend(unit.gaps.iter().map(|gap| Row::new("Not checked", gap).toned(Tone::Warning)));
    let is_this_unit = |at: usize| report.units.get(at).is_some_and(|other| other.id == unit.id);
    let doubts = report.doubts.iter().filter(|doubt| doubt.unit.is_some_and(is_this_unit));
    rows.extend(doubts.map(|doubt| Row::new("Doubt", &doubt.text).toned(Tone::Warning)));
    rows.extend(unit.stretches.iter().zip(1..).map(|(it, number)| stretch(it, number, diffs)));
    rows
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
            return with_output(row.noting(format!("It {}, but not every unit's work is done.", ran.ending)), ran);
        }
        Some(ran) if !ran.succeeded() => return with_output(row.noting(format!("It {}.", ran.ending)), ran),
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
        row = with_output(row, ran);
    } else if !stretch.agent.succeeded() {
        row = with_output(row, &stretch.agent);
    }
    let Some(change) = &stretch.change else { return row };
    row.output.extend(change.diff.lines().filter(|_| diffs).map(str::to_owned));
    row.running(format!("git show {}", short(&change.commit)))
}

/// What became of an agent's attempt.
pub fn fate(stretch: &Stretch) -> String {
    let agent = if stretch.agent.succeeded() { String::new() } else { format!("The agent {}. ", stretch.agent.ending) };
    match (&stretch.set_aside, &stretch.change) {
        (Some(why), _) => format!("{agent}Set aside, as {why}"),
        (None, Some(change)) => format!("{agent}Kept: {}", change.summary),
        (None, None) => format!("{agent}Nothing changed."),
    }
}

fn ask(ask: &Ask) -> Row {
    let text = ask.unit.as_ref().map_or_else(|| ask.text.clone(), |unit| format!("Unit {unit}: {}", ask.text));
    match (ask.agrees, &ask.item) {
        (Some(agrees), _) => {
            Row::new("Answered", text).noting(format!("{} {}", if agrees { "Yes." } else { "No." }, ask.words))
        }
        (None, item) => {
            let item = item.as_ref().and_then(|item| item.parse::<ItemId>().ok());
            let command = item.map(|item| format!("owed run answer {} yes", item.short()));
            Row { command, ..Row::new("Yes or no", text).toned(Tone::Warning) }
        }
    }
}

fn next_steps(report: &Report) -> Vec<Row> {
    let (mut rows, plan) = (Vec::new(), &report.plan);
    if report.head != report.start {
        let diff = format!("git diff {} {}", short(&report.start), report.branch);
        rows.push(Row::new("The work", format!("It is on the branch {}.", report.branch)).running(diff));
    }
    let salvaged = |commit: &String| {
        Row::new("Set aside", "Work that was interrupted.").running(format!("git show {}", short(commit)))
    };
    rows.extend(report.salvaged.iter().map(salvaged));
    rows.extend(report.kept.iter().map(kept));
    rows.extend(strays(&report.strays));
    match report.state {
        State::NotStarted => rows.push(Row::new("To start", "").running(format!("owed run {plan}"))),
        State::Running => rows.push(Row::new("To stop", "").running(format!("owed run cancel {plan}"))),
        _ if report.can_resume => rows.push(Row::new("To go on", "").running(format!("owed run resume {plan}"))),
        State::Finished if report.verdict == Some(Verdict::Failed) => {
            rows.push(Row::new("To mend it", "This run has ended. Do the rest by hand, or take a new plan."));
        }
        _ => {}
    }
    rows
}

fn kept(KeptFiles { folder, paths }: &KeptFiles) -> Row {
    Row::new("Not in git", format!("No commit could hold {}. Look, and delete it when you like.", paths.join(", ")))
        .running(format!("ls -A {}", shell_word(folder)))
}

fn strays(strays: &[Stray]) -> impl Iterator<Item = Row> {
    let kinds = [
        (true, "Ended", "These outlived the commands that started them"),
        (false, "Not ended", "These were at work in the run's folder, and may have swayed its checks"),
    ];
    kinds.into_iter().filter_map(|(ended, label, text)| {
        let of_kind = strays.iter().filter(|stray| stray.ended == ended);
        let named = of_kind.map(|stray| format!("{} (process {})", stray.name, stray.id)).join(", ");
        let tone = if ended { Tone::Plain } else { Tone::Warning };
        (!named.is_empty()).then(|| Row::new(label, format!("{text}: {named}.")).toned(tone))
    })
}

fn with_output(row: Row, ran: &CommandResult) -> Row {
    let lines = ran.output.lines().tail(OUTPUT_LINES_MAX);
    Row { output: lines.map(|line| line.chars().take(OUTPUT_LINE_CHARS_MAX).collect()).collect(), ..row }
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
