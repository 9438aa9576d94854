//! A run for those who review its branch: what was done and what shows it, with nothing of this machine.

use owed_protocols::plan::{Outline, Row};
use owed_runner::{Ask, AskKind, CheckReport, Report, Verdict};

use super::{check, headline, standing};

pub fn pull_request(report: &Report) -> Outline {
    let mut outline = Outline::new(&report.goal);
    outline.push("", Row::new("Result", format!("Written by an agent in an unattended run: {}.", headline(report))));
    let asks = |unit: Option<&String>| {
        let asks = report.asks.iter().filter(move |ask| ask.unit.as_ref() == unit);
        asks.map(asked).collect::<Vec<_>>()
    };
    for unit in &report.units {
        let heading = format!("{}: {}", unit.id, standing(unit, report));
        outline.push(&heading, Row::new("Does", &unit.text));
        outline.extend(&heading, unit.checks.iter().map(checked));
        outline.extend(&heading, unit.gaps.iter().map(|gap| Row::new("Not checked", gap)));
        outline.extend(&heading, asks(Some(&unit.id)));
    }
    let waived = report.acceptance_waived.then(|| Row::new("Acceptance", "Waived."));
    outline.extend("The whole goal", report.conditions.iter().map(checked).chain(waived).chain(asks(None)));
    let doubts = report.doubts.iter().map(|doubt| Row::new("Doubt", &doubt.text));
    outline.extend("To mind", doubts.chain(report.left_undone.iter().map(|text| Row::new("Left", text))));
    outline
}

fn checked(report: &CheckReport) -> Row {
    let row = Row { output: Vec::new(), ..check(report) };
    if report.verdict == Verdict::Passed { row } else { Row { notes: Vec::new(), ..row } }
}

fn asked(ask: &Ask) -> Row {
    let verdict = match ask.agrees {
        Some(true) => "Yes. ",
        Some(false) => "No. ",
        None if ask.answered => "",
        None => "No answer yet.",
    };
    let label = if ask.kind == AskKind::Question { "Asked" } else { "Judged by a person" };
    Row::new(label, &ask.text).noting(format!("{verdict}{}", ask.words))
}
