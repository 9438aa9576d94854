//! The everyday words for views, so that the terminal and the page say the same.

mod agreement;
pub mod time;

pub use owed_ledger::count;
use owed_ledger::{Basis, Effect, Finding, Format, ItemKind, Outcome, Reason, Side, Turn, Via};
pub use owed_text::{bold_spans, unmarked};

use self::agreement::restated;
use crate::environment::Caller;
use crate::items::{EvidenceView, ItemView, Section, StateView};

pub const WENT_AHEAD: &str = "went ahead without an answer";
pub const IN_CONFLICT: &str = "your answers conflict; answer it again";
pub const LEFT_UNDONE: &str = "left undone after a reminder";

pub fn state(item: &ItemView) -> String {
    match (item.state, item.outcome, item.snoozed_until) {
        (StateView::Closed, Some(Outcome::Lapsed), _) if item.stuck => "no longer stuck".to_owned(),
        (StateView::Closed, Some(outcome), _) => {
            let chosen =
                if item.chosen.is_empty() { String::new() } else { format!(" (option {})", item.chosen.join(", ")) };
            let inferred = if item.link == Some(Basis::Inferred) { ", inferred" } else { "" };
            format!("{}{chosen}{inferred}", outcome.name())
        }
        (StateView::Superseded, ..) => "superseded".to_owned(),
        (_, _, Some(until)) => format!("snoozed until {}", time::local(until)),
        _ if item.listed => "open".to_owned(),
        _ => "open, not listed".to_owned(),
    }
}

/// `whom` is whose list it is.
pub fn heading(section: Section, whom: &str) -> String {
    match section {
        Section::Listed(Side::Person) => format!("Waiting on {whom}"),
        Section::Listed(Side::Agent) => format!("Owed to {whom}"),
        Section::Unlisted => "Not on the list".to_owned(),
    }
}

/// Where to go and answer: the project, or else the conversation's source and title.
pub fn place(item: &ItemView) -> String {
    if let Some(project) = &item.project {
        return project.clone();
    }
    let name = item.title.as_deref().unwrap_or(item.conversation.as_str());
    if item.format == Format::NATIVE {
        return name.to_owned();
    }
    format!("{} · {name}", owed_hosts::host(item.format).map_or(item.format.name(), |host| host.title))
}

pub fn project_and_branch(project: &str, branch: Option<&str>) -> String {
    branch.map_or_else(|| project.to_owned(), |branch| format!("{project} ({branch})"))
}

/// What its conversation is for, unless [`place`] has said that.
pub fn goal(item: &ItemView) -> Option<&str> {
    item.goal.as_deref().filter(|_| item.project.is_some() || item.title.is_none())
}

/// What sets the item apart and calls for care.
pub fn alarms(item: &ItemView) -> impl Iterator<Item = String> {
    let marks =
        [(item.went_ahead, WENT_AHEAD), (item.in_conflict, IN_CONFLICT), (item.escalated && item.listed, LEFT_UNDONE)];
    irreversible(item)
        .into_iter()
        .chain(marks.into_iter().filter(|(holds, _)| *holds).map(|(_, words)| words.to_owned()))
}

pub fn irreversible(item: &ItemView) -> Option<String> {
    item.irreversible.map(|action| format!("hard to undo: {action}"))
}

/// Said of what waits on the person, since they may have passed it by on purpose.
pub fn written_since(item: &ItemView) -> Option<&'static str> {
    (item.written_since && item.awaits_you()).then_some("you have written since")
}

pub fn author(evidence: &EvidenceView) -> &str {
    // A closing is its turn's author's, even where a review found it.
    if evidence.by_review && !matches!(evidence.effect, Effect::Closed(_)) {
        return "the review";
    }
    let is_unknown_caller = evidence.turn.is_none() && evidence.author == Caller::Unknown.name();
    if is_unknown_caller { "a command run outside your terminal" } else { &evidence.author }
}

/// What the evidence's author did to the item.
pub fn effect(evidence: &EvidenceView) -> String {
    match evidence.effect {
        Effect::Closed(outcome) => format!("closed it as {}", outcome.name()),
        Effect::LeftOpen => "left it open".to_owned(),
        Effect::NotTheirs => "could not close it: it is not theirs to close".to_owned(),
        Effect::ChildOpen => "could not close it: a part that was handed on is still open".to_owned(),
        Effect::Conflicted(outcome) => format!("gave a second answer ({}), so neither holds", outcome.name()),
        Effect::WentAhead => WENT_AHEAD.to_owned(),
        Effect::Superseded => "superseded it".to_owned(),
        Effect::Snoozed => "snoozed it".to_owned(),
        Effect::Reminded => "sent a reminder".to_owned(),
        Effect::Escalated => "passed it to you".to_owned(),
        Effect::Reopened => "reopened it".to_owned(),
        Effect::CheckGiven => "gave it a check".to_owned(),
        Effect::CheckProposed => "proposed a check".to_owned(),
        Effect::AwaitsCheck => "could not close it: only its check can".to_owned(),
    }
}

/// How the evidence's link is known, and why.
pub fn basis(evidence: &EvidenceView) -> String {
    let basis = match evidence.link {
        Basis::Explicit => "explicit".to_owned(),
        Basis::Inferred if evidence.by_review => "inferred".to_owned(),
        Basis::Inferred => format!("inferred, {:.0}% sure", evidence.probability * 100.0),
        Basis::Manual => "manual".to_owned(),
    };
    let is_quote = evidence.reason == Reason::Bracket.to_string();
    format!("{basis}: {}", if is_quote { "the reply quotes it" } else { &evidence.reason })
}

/// The everyday word for a kind of item.
pub fn kind(kind: ItemKind) -> &'static str {
    match kind {
        ItemKind::AskAction | ItemKind::Clarify => "question",
        ItemKind::Offer => "choice",
        ItemKind::Propose => "proposal",
        ItemKind::Delegate => "request",
        ItemKind::ReportProblem => "problem",
        ItemKind::Verify => "check",
        ItemKind::Reservation => "doubt",
        other => other.name(),
    }
}

/// The item's text, less the options that it repeats.
pub fn words(item: &ItemView) -> String {
    let start = item.options.first().and_then(|first| {
        let opening: String = first.text.chars().take(20).collect();
        item.text.rfind(&opening).and_then(|start| item.text[..start].rfind('\n'))
    });
    let own = unmarked(start.map_or(&item.text, |start| &item.text[..start]));
    if item.kind == ItemKind::Agreement { restated(&own) } else { own }
}

/// Who must act, where that is not plain from the heading: the work is between agents, or was handed on.
pub fn next_move(item: &ItemView) -> Option<&str> {
    let between_agents = item.waits_on == Side::Agent && item.kind == ItemKind::Delegate && item.author != Turn::PERSON;
    item.next_move.as_deref().filter(|&name| !item.escalated && (between_agents || name != item.holder))
}

/// "promise by builder", "request to reviewer".
pub fn parties(item: &ItemView) -> String {
    let word = if item.kind == ItemKind::Offer && item.options.is_empty() { "question" } else { kind(item.kind) };
    match item.waits_on {
        _ if item.kind == ItemKind::Pause => "reminders are off until then".to_owned(),
        _ if item.stuck => format!("{} is stuck", item.author),
        _ if item.kind == ItemKind::Reservation => "asked by a run".to_owned(),
        _ if item.finding == Some(Finding::Contradiction) => format!("{}'s calls contradict this", item.author),
        _ if item.finding == Some(Finding::Unshipped) => format!("left by {}", item.author),
        _ if item.finding == Some(Finding::Undelivered) => format!("{} may still be waiting", item.author),
        _ if item.finding == Some(Finding::Breach) => format!("done by {}", item.author),
        _ if item.kind.is_gate() => word.to_owned(),
        _ if item.kind == ItemKind::Propose && item.via == Via::Tool => format!("{}'s plan, to approve", item.author),
        _ if item.kind == ItemKind::Agreement => format!("agreed with {}", item.holder),
        _ if item.kind.is_undertaking() => format!("{word} by {}", item.holder),
        Side::Agent if item.author == Turn::PERSON => format!("your {word} to {}", item.holder),
        Side::Agent => format!("{word} from {} to {}", item.author, item.holder),
        Side::Person => format!("{word} from {}", item.author),
    }
}

/// Its check and how that stands, and any check that waits to be accepted.
pub fn checks(item: &ItemView) -> Vec<String> {
    let given = item.check.as_ref().map(|command| match &item.check_failure {
        Some(failure) => format!("check `{command}` failed: {failure}"),
        None => format!("check `{command}`"),
    });
    let accept = format!("`owed expect {} --accept` takes it", item.id.short());
    given
        .into_iter()
        .chain(item.proposed_check.as_ref().map(|command| format!("proposed check `{command}`; {accept}")))
        .collect()
}

/// A box that is ticked once the work is done, and struck if it ended otherwise.
pub fn progress_mark(item: &ItemView) -> &'static str {
    match item.outcome {
        Some(Outcome::Kept | Outcome::Answered) => "[x]",
        Some(_) => "[-]",
        None => "[ ]",
    }
}
