//! The end of a report: what the run left, and what the person can do now.

use itertools::Itertools;
use owed_ledger::shell_word;
use owed_protocols::plan::{Row, Tone};
use owed_runner::{KeptFiles, Report, Stage, State, Stray, UsageLimit, Verdict};

use super::short;
use crate::words::time::local;

pub(super) fn leavings(report: &Report) -> Vec<Row> {
    let mut rows = Vec::new();
    if let Some(landing) = &report.landed {
        let text = format!("It was landed on {}.", landing.branch);
        rows.push(Row::new("The work", text).running(format!("git show {}", short(&landing.commit))));
    } else if report.head != report.start {
        let diff = format!("git diff {} {}", short(&report.start), report.branch);
        rows.push(Row::new("The work", format!("It is on the branch {}.", report.branch)).running(diff));
    }
    let salvaged = |commit: &String| {
        Row::new("Set aside", "Work that was interrupted.").running(format!("git show {}", short(commit)))
    };
    rows.extend(report.salvaged.iter().filter(|_| report.landed.is_none()).map(salvaged));
    rows.extend(report.kept.iter().map(kept));
    rows.extend(strays(&report.strays));
    rows
}

pub(super) fn next_steps(report: &Report) -> Vec<Row> {
    let plan = &report.plan;
    let step = |label: &str, text: &str, command: String| Row::new(label, text).running(command);
    let mut rows = Vec::from_iter(report.usage_limit.iter().map(|limit| usage_limit(limit, report.state)));
    match (report.state, &report.replaced_by) {
        _ if report.landed.is_some() => {}
        (State::Running, _) => rows.push(step("To stop", "", format!("owed run cancel {plan}"))),
        _ if report.verdict == Some(Verdict::Passed) => rows.extend([
            step("To land it", "", format!("owed run land {plan}")),
            step("Pull request", "", format!("owed run status {plan} --pull-request")),
        ]),
        (_, Some(later)) => {
            rows.push(step("Replaced", "A later plan took its place.", format!("owed run status {later}")));
        }
        (State::NotStarted, _) => rows.push(step("To start", "", format!("owed run {plan}"))),
        _ if report.can_resume => rows.push(step("To go on", "", format!("owed run resume {plan}"))),
        _ => {
            let ended = report.units.iter().filter(|unit| unit.stage == Stage::Ended);
            let short = ended.filter(|unit| matches!(unit.verdict, Verdict::Failed | Verdict::CannotTell));
            let mut units: Vec<_> = short.map(|unit| unit.id.as_str()).collect();
            units.extend((units.is_empty() && report.verdict == Some(Verdict::Failed)).then_some("UNIT"));
            let retry = |unit| format!("owed run retry {unit} --plan {plan} \"what to do differently\"");
            rows.extend(units.into_iter().map(|unit| step("To try again", "", retry(unit))));
        }
    }
    rows
}

fn usage_limit(UsageLimit { message, resets_at }: &UsageLimit, state: State) -> Row {
    let text = match (resets_at.map(local), state) {
        (Some(end), State::Running) => format!("No attempt starts until it ends, at {end}."),
        (Some(end), _) => format!("It ends at {end}, which is beyond the run's total time. Go on after that."),
        (None, _) => "The agent did not say when it ends, so the run cannot wait for it.".to_owned(),
    };
    Row { output: vec![message.clone()], ..Row::new("Usage limit", text).toned(Tone::Warning) }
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
