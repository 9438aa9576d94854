//! What the patterns make of one item, in sentences.

use owed_ledger::{Item, State};
use owed_patterns::Library;

use crate::judge::{Finding, ProblemView};
use crate::observe;
use crate::reminders::Reminders;
use crate::words::{list, sureness};

const TITLES_MAX: usize = 3;
/// The pattern about reminders, which has a sentence of its own.
const REMINDING: &str = "owed/token-machine";

/// If a pattern is pinned, the first finding is of that one.
pub(crate) fn reasons(findings: &[Finding], is_pinned: bool, library: &Library) -> Vec<String> {
    let mut reasons = Vec::new();
    reasons.extend(findings.first().filter(|it| is_pinned && !it.unmet.is_likely()).map(|it| pinned(it, library)));
    let mut unmet = findings.iter().filter(|finding| finding.unmet.is_likely());
    let Some(first) = unmet.next() else {
        reasons.push(format!("No {}pattern appears to be unmet.", if is_pinned { "other " } else { "" }));
        return reasons;
    };
    let which = if is_pinned && std::ptr::eq(first, &findings[0]) { "your pinned" } else { "the" };
    let sure = sureness(first.unmet.probability.unwrap_or_default());
    reasons.push(format!("By the record, {which} pattern {} is unmet{sure}.", titled(&first.title)));
    reasons.extend(unanswered(first));
    reasons.extend(had_it_been_met(first, library));
    let others: Vec<String> = unmet.filter(|it| it.pattern != REMINDING).map(|it| titled(&it.title)).collect();
    reasons.extend((!others.is_empty()).then(|| format!("Also unmet: {}.", list(others, TITLES_MAX))));
    reasons
}

pub(crate) fn todo(item: &Item, findings: &[Finding], reminders: &Reminders) -> Vec<String> {
    let unknown = findings.iter().find(|finding| finding.unmet.is_undetermined() && item.is_open());
    let unmet = findings.iter().find(|finding| finding.unmet.is_likely());
    let mut todo: Vec<String> = unmet.into_iter().chain(unknown).flat_map(|finding| finding.todo.clone()).collect();
    if reminders.is_paused && findings.iter().any(|finding| finding.pattern == REMINDING) {
        todo.push("End the pause with `owed pause --end`.".to_owned());
    }
    if item.state == State::Superseded {
        todo.push(format!("If it still matters, `owed reopen {}` puts it back on the list.", item.id.short()));
    }
    todo
}

fn titled(title: &str) -> String {
    format!("“{title}”")
}

fn pinned(finding: &Finding, library: &Library) -> String {
    let title = titled(&finding.title);
    if finding.unmet.is_undetermined() {
        let missing = library.get(&finding.pattern).map(|it| observe::missing(it, true)).unwrap_or_default();
        let missing = list(missing, TITLES_MAX);
        return format!("Whether your pinned pattern {title} is met is unknown, since {missing} cannot be observed.");
    }
    match finding.applies.is_likely() {
        true => {
            let sure = sureness(1.0 - finding.unmet.probability.unwrap_or_default());
            format!("Your pinned pattern {title} is met{sure}.")
        }
        false => format!("Your pinned pattern {title} is not at stake here."),
    }
}

/// The problems that it leaves open, except those that are known not to arise here.
fn at_stake(finding: &Finding) -> Vec<&ProblemView> {
    let is_at_stake =
        |it: &&ProblemView| it.unanswered.is_likely() && (it.unmet.is_likely() || it.unmet.is_undetermined());
    finding.above.iter().filter(is_at_stake).collect()
}

fn unanswered(finding: &Finding) -> Option<String> {
    let titles: Vec<String> = at_stake(finding).iter().map(|problem| titled(&problem.title)).collect();
    let subject = if titles.len() == 1 { "problem above it goes" } else { "problems above it go" };
    (!titles.is_empty()).then(|| format!("The {subject} unanswered here: {}.", list(titles, TITLES_MAX)))
}

/// Says what meeting the pattern would have changed, in its own words if it has any, or else from its cone.
fn had_it_been_met(finding: &Finding, library: &Library) -> Option<String> {
    let problems = at_stake(finding);
    let is_answered = |problem: &&ProblemView| problem.unmet_had_it_been_met.probability == Some(0.0);
    let by_cone =
        (!problems.is_empty() && problems.iter().all(is_answered)).then_some("nothing above it would be unmet");
    let effect = library.get(&finding.pattern)?.directive("if-met").or(by_cone)?;
    Some(format!("Had it been met, {}.", effect.trim_end_matches('.')))
}
