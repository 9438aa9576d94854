//! What an agent is told for one stretch, and the one thing that it can tell the run.

use owed_protocols::plan::Authority;
use owed_protocols::plan::contract::{Kind, UnitEntry};

use crate::progress::{Attempt, Check, PersonsAnswer, checks_of, question_key};
use crate::{CommandResult, Progress, SetAside};

const QUESTION_MARK: &str = "NEEDS YOU:";

/// `left_out` is the diff of the unit's last attempt, where that conflicted.
pub(crate) fn brief(progress: &Progress<'_>, unit: &UnitEntry, left_out: Option<&str>) -> String {
    let plan = progress.plan;
    let opening = format!(
        "You are doing one unit of a plan that a person took before they left. Work in this folder, and leave your \
         changes uncommitted. The checks decide whether the unit is done; what you say does not.\n\n\
         The goal: {}\nYour unit ({}): {}\n",
        plan.goal, unit.name, unit.subject
    );

    let envelope = &plan.emission.envelope;
    let inherited = envelope.subtracted.iter().chain(envelope.out_of_scope.iter().map(|it| &it.obligation));
    let invariants = progress.checks().filter(|check| check.kind == Kind::Invariant);
    let doubts = plan.doubts.iter().filter(|doubt| doubt.unit.is_none_or(|about| about == unit.reference));
    let checks = checks_of(unit).map(|check| checked(check, progress.result(&check.probe.run)));
    let reserved = unit.certificate.reserved.iter().map(|it| format!("{}, by {}", it.obligation.statement, it.ground));
    let earlier_units = plan.emission.units.iter().filter(|other| plan.after(&unit.name).contains(&other.name));
    let sent_back =
        progress.feedback.iter().filter(|feedback| feedback.unit == unit.name && !feedback.words.is_empty());
    let left_out = left_out.map(|diff| format!("The rest of that attempt is in this folder already{}", quoted(diff)));
    let lists = [
        list("This folder has the work of", earlier_units.map(|other| format!("{}: {}", other.name, other.subject))),
        list("What must hold", unit.obligations.iter().map(|it| &it.statement)),
        list("What it calls for, and may meet", unit.capabilities.iter().chain(&unit.feasibility)),
        list("Its checks", checks),
        list("Work that breaks one of these is set aside", invariants.map(|check| checked(check, None))),
        list("Pinned: work that changes, adds or removes files here is set aside", progress.pins()),
        list("This holds for all work here", inherited.map(|it| &it.statement)),
        list("The person judges these later, so do the work and leave the verdict", reserved),
        list("Your authority, which nothing widens", plan.authority.iter().map(authority)),
        list("Withheld, so leave it undone", plan.withheld.iter().map(authority)),
        list("Doubts", doubts.map(|doubt| format!("On {}: {} Because: {}", doubt.about, doubt.text, doubt.because))),
        list("The person has answered", answered_elsewhere(progress, unit)),
        list("Earlier attempts at this unit", earlier(progress, unit)),
        list("These changes conflicted, so make them again and keep the other units' work", left_out),
        list("The person sent this unit back, whatever its checks say, and said", sent_back.map(|it| &it.words)),
    ];
    let (lists, duties) = (lists.concat(), &plan.duties);
    format!(
        "{opening}{lists}\n{duties}\n\nIf something needs the person, do all that does not, then end your reply with \
         one line that starts with `{QUESTION_MARK}` and asks them.\n"
    )
}

/// A list with no items is left out, heading and all.
fn list(heading: &str, items: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    let items: String = items.into_iter().map(|item| format!("- {item}\n")).collect();
    if items.is_empty() { items } else { format!("\n{heading}:\n{items}") }
}

/// The question with which the agent ended, if any.
pub(crate) fn question(output: &str) -> Option<String> {
    let mut lines = output.lines().rev().map(|line| line.trim_start_matches(['*', '`', ' ']));
    let question = lines.find_map(|line| line.strip_prefix(QUESTION_MARK))?.trim_matches(['*', ' ']);
    (!question.is_empty()).then(|| question.to_owned())
}

fn authority(line: &Authority) -> String {
    format!("may {} {}: {}", line.kind, line.target, line.limit)
}

fn checked(Check { condition, probe, .. }: Check<'_>, ran: Option<&CommandResult>) -> String {
    let result = match ran {
        Some(ran) if ran.succeeded() => format!(" (now {})", ran.ending),
        Some(ran) => format!(" (now {}){}", ran.ending, quoted(&ran.output)),
        None => String::new(),
    };
    format!("{condition}: `{}`{result}", probe.run)
}

fn earlier(progress: &Progress<'_>, unit: &UnitEntry) -> Vec<String> {
    let told = progress.attempts_of(unit).map(|(at, Attempt { stretch, .. })| {
        let fate = match (&stretch.set_aside, &stretch.change) {
            (Some(why @ SetAside::BrokeInvariant { ran, .. }), _) => {
                format!("Set aside, as {why}{}", quoted(&ran.output))
            }
            (Some(why), _) => format!("Set aside, as {why}"),
            (None, Some(change)) => format!("Kept in this folder: {}", change.summary),
            (None, None) => "Changed nothing".to_owned(),
        };
        match exchange(progress, at) {
            Some((question, answer)) => format!("{fate}\n  It asked: {question}\n  The person said: {answer}"),
            None => fate,
        }
    });
    told.collect()
}

/// The answers on the sheet, and those to other units' agents.
fn answered_elsewhere(progress: &Progress<'_>, unit: &UnitEntry) -> Vec<String> {
    let others = progress.attempts.iter().enumerate().filter(|(_, attempt)| attempt.stretch.unit != unit.name);
    let in_run = others.filter_map(|(at, Attempt { stretch, .. })| {
        exchange(progress, at)
            .map(|(question, answer)| format!("For unit {} only: {question} — {answer}", stretch.unit))
    });
    progress.plan.answers.iter().map(|(question, answer)| format!("{question} — {answer}")).chain(in_run).collect()
}

/// The question of the attempt at this place, and the person's answer.
fn exchange<'a>(progress: &'a Progress<'_>, at: usize) -> Option<(&'a str, String)> {
    let PersonsAnswer { agrees, words } = progress.answers.get(&question_key(at))?;
    let verdict = agrees.map_or("", |agrees| if agrees { "Yes. " } else { "No. " });
    Some((progress.attempts[at].stretch.question.as_ref()?, format!("{verdict}{words}")))
}

/// Output is marked as a quotation, so that none of it reads as ours, or as the agent's question.
fn quoted(output: &str) -> String {
    output.lines().flat_map(|line| ["\n  > ", line]).collect()
}
