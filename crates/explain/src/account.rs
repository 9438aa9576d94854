//! What has happened around one item, in sentences. Each states only what the record holds.

use itertools::Itertools;
use owed_app::words::count;
use owed_ledger::{Basis, Effect, Evidence, Item, ItemKind, Outcome, Side, State, Weight};

use crate::observe::Subject;
use crate::words::{at, capitalised, has, list, quoted, saying, span, sureness, times};

const NAMES_MAX: usize = 2;

/// `others` are the items of its conversation.
pub(crate) fn facts(subject: &Subject<'_>, others: &[Item]) -> Vec<String> {
    let item = subject.item;
    let mut facts = vec![Some(opening(subject))];
    if item.is_open() {
        facts.extend([waiting(subject), exchange(subject), went_ahead(subject), work_since(subject)]);
        facts.extend([compaction(subject), blocks(item, others), blocked_by(item, others), standing(subject)]);
    } else {
        facts.extend([went_ahead(subject), Some(ending(subject))]);
    }
    facts.into_iter().flatten().map(|fact| capitalised(&fact)).collect()
}

fn opening(subject: &Subject<'_>) -> String {
    let item = subject.item;
    let (author, holder) = (&item.author.name, &item.holder.name);
    let deed = match item.kind {
        ItemKind::AskAction | ItemKind::Clarify => format!("{author} asked {holder} this"),
        ItemKind::Offer => format!("{author} put this to {holder}"),
        ItemKind::Propose => format!("{author} proposed this"),
        ItemKind::Delegate => format!("{author} asked {holder} for this"),
        ItemKind::Promise => format!("{holder} took this on"),
        ItemKind::Agreement => format!("{author} agreed on this with {holder}"),
        ItemKind::ReportProblem | ItemKind::Verify => format!("{author} reported this"),
        ItemKind::Claim | ItemKind::Reservation => format!("this {} was raised", item.kind.name()),
        ItemKind::Pause => "reminders were paused on this condition".to_owned(),
    };
    let ago = span(item.opened.said, subject.moment.now).map(|span| format!(" {span} ago")).unwrap_or_default();
    let crowd = match subject.crowd() {
        crowd @ 2.. if item.kind.is_ask() && item.weight == Weight::Needed => format!(", as one of {crowd} questions"),
        _ => String::new(),
    };
    format!("{deed}{ago}{}{crowd}.", at(&item.opened))
}

/// Says what the item's holder has done since, without settling it.
fn waiting(subject: &Subject<'_>) -> Option<String> {
    let (item, index, position) = (subject.item, subject.index, subject.position());
    let (holder, prompts) = (&item.holder.name, subject.prompts_since());
    if item.kind.is_gate() {
        return (prompts > 0).then(|| format!("{} written {} since.", has(holder), times(prompts)));
    }
    if prompts == 0 && index.calls.after(position).is_empty() && index.replies.after(position).is_empty() {
        return Some(standstill(subject));
    }
    let settles = if item.kind.is_ask() { "an answer" } else { "settling it" };
    Some(match (item.holder.side, index.latest_reply.as_ref().filter(|reply| reply.position > position)) {
        (Side::Person, _) if prompts == 0 => format!("{} not written since.", has(holder)),
        (Side::Person, _) => {
            format!("{} written {} since, and none of it reads as {settles}.", has(holder), times(prompts))
        }
        (Side::Agent, Some(reply)) if reply.author == *holder => {
            let (number, words) = (reply.position + 1, saying(&reply.text));
            format!("Nothing since reads as {settles}, and {holder} last spoke at #{number}{words}")
        }
        (Side::Agent, _) => format!("Nothing from {holder} since reads as {settles}."),
    })
}

/// An ask with nothing after it blocks the work that it arose from.
fn standstill(subject: &Subject<'_>) -> String {
    let (item, holder) = (subject.item, &subject.item.holder.name);
    let blocks = item.kind.is_ask() && item.holder.side == Side::Person && item.weight == Weight::Needed;
    match subject.index.briefs.last_before(subject.position()).filter(|_| blocks) {
        Some((position, brief)) => {
            let (number, brief) = (position + 1, quoted(brief));
            format!("Nothing has happened since: the work from #{number} ({brief}) waits on {holder}.")
        }
        None => format!("Nothing has happened since, and the next move is with {holder}."),
    }
}

/// The latest time that someone took it up and left it open.
fn exchange(subject: &Subject<'_>) -> Option<String> {
    let evidence = subject.item.evidence.iter().rfind(|it| subject.asks_back(it) || subject.chases(it))?;
    let deed = if subject.asks_back(evidence) { "asked back" } else { "brought it up again" };
    Some(format!("{} {deed}{}{}", evidence.author, at(&evidence.at), saying(&evidence.text)))
}

fn went_ahead(subject: &Subject<'_>) -> Option<String> {
    let Evidence { author, at: place, text, link, .. } =
        subject.item.evidence.iter().find(|evidence| evidence.effect == Effect::WentAhead)?;
    let verb = if link.basis == Basis::Inferred { "appears to have gone" } else { "went" };
    Some(format!("{author} {verb} ahead without an answer{}{}", at(place), saying(text)))
}

fn work_since(subject: &Subject<'_>) -> Option<String> {
    let (index, position) = (subject.index, subject.position());

    let paths = index.writes.after(position).iter().map(|(_, (_, path))| path).unique();
    let files: Vec<String> = paths.map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned()).collect();
    let edits = match files.len() {
        0 => None,
        count if count > NAMES_MAX + 1 => Some(format!("edits to {} files", list(files, NAMES_MAX))),
        _ => Some(format!("edits to {}", list(files, NAMES_MAX))),
    };
    let commits = index.commits.after(position);
    let commits = commits.last().map(|(_, latest)| {
        let sha: String = latest.sha.chars().take(7).collect();
        let which = if commits.len() > 1 { "the latest " } else { "" };
        format!("{} ({which}{sha})", count(commits.len(), "commit"))
    });
    let parts: Vec<String> = commits.into_iter().chain(edits).collect();
    (!parts.is_empty()).then(|| format!("The work has gone on, with {}.", parts.join(" and ")))
}

fn compaction(subject: &Subject<'_>) -> Option<String> {
    let number = subject.compaction().filter(|_| subject.item.holder.side == Side::Agent)? + 1;
    Some(format!(
        "The host replaced the earlier turns with a summary at #{number}, so the agent may no longer know of it."
    ))
}

fn blocks(item: &Item, others: &[Item]) -> Option<String> {
    let parent = others.iter().find(|other| Some(other.id) == item.parent && other.is_open())?;
    Some(format!("It holds up {}{}", parent.id.short(), saying(&parent.text)))
}

fn blocked_by(item: &Item, others: &[Item]) -> Option<String> {
    let children = others.iter().filter(|other| other.parent == Some(item.id) && other.is_open());
    let named = |child: &Item| format!("{} ({}, with {})", child.id.short(), quoted(&child.text), child.holder.name);
    let children: Vec<String> = children.map(named).collect();
    (!children.is_empty()).then(|| format!("It cannot be done before {}.", list(children, NAMES_MAX)))
}

/// Its deadline, or why it is not on the list.
fn standing(subject: &Subject<'_>) -> Option<String> {
    let (item, until) = (subject.item, |end| span(subject.moment.now, end));
    if let Some(left) = item.snoozed_until.and_then(until) {
        return Some(format!("It is snoozed for another {left}."));
    }
    if item.is_overdue(subject.moment.now) {
        let ago = item.due.and_then(|due| span(due, subject.moment.now)).map(|span| format!(" {span} ago"));
        return Some(format!("Its time ran out{}, and it was not reported done.", ago.unwrap_or_default()));
    }
    if let Some(left) = item.due.and_then(until) {
        return Some(format!("It {} in {left}.", if item.kind == ItemKind::Pause { "ends" } else { "is due" }));
    }
    match item.asked_as {
        Some(ask) => Some(format!("The list shows it as {}.", ask.short())),
        None if item.is_worth_raising() || item.kind.is_gate() => None,
        None => Some("It reads as optional or unsure, so the list leaves it out.".to_owned()),
    }
}

fn ending(subject: &Subject<'_>) -> String {
    let item = subject.item;
    let (Some(ending), false) = (subject.ending(), subject.outcome() == Some(Outcome::Lapsed)) else {
        return "Its time ran out.".to_owned();
    };
    let later = span(item.opened.said, ending.at.said).map(|span| format!(", {span} later")).unwrap_or_default();
    let (place, sure, reason) = (at(&ending.at), sureness(ending.link.probability.into()), &ending.link.reason);
    match &item.state {
        State::Closed(closing) if closing.basis == Basis::Inferred => {
            // The kernel marks even a plain answer as inferred when it cannot tell who sent it.
            let doubt = if sure.is_empty() { ", in a prompt that a script may have sent" } else { "" };
            format!("It reads as {}{place}{later}{sure}: {reason}{doubt}.", closing.outcome.name())
        }
        State::Closed(closing) => format!("It was {}{place}{later}.", closing.outcome.name()),
        _ => format!("Nothing read as settling it, and it was superseded{place}{later}: {reason}{sure}."),
    }
}
