//! What each side did while an item was open.

use itertools::Itertools;
use owed_app::account::Work;
use owed_evidence::{Action, Deed, Doer, Outcome, Shipment, Subject as Topic};
use owed_ledger::{Basis, Commit, Effect, Evidence, Reason, Side, Turn};

use crate::observe::Subject;
use crate::words::{at, count, has, list, quoted, saying, sureness, times};

const NAMES_MAX: usize = 2;
const SHA_CHARS: usize = 7;

pub(super) fn while_open(subject: &Subject<'_>, work: &Work) -> Vec<String> {
    let mut sentences: Vec<String> =
        [written(subject), exchange(subject), went_ahead(subject)].into_iter().flatten().collect();
    sentences.extend(deeds(subject, work));
    sentences.extend([last_words(subject), compaction(subject)].into_iter().flatten());
    if sentences.is_empty() {
        sentences.push("Nothing has happened in the conversation.".to_owned());
    }
    sentences
}

pub(super) fn before_its_end(subject: &Subject<'_>, work: &Work) -> Vec<String> {
    went_ahead(subject).into_iter().chain(deeds(subject, work)).collect()
}

/// Says how often the person has written.
fn written(subject: &Subject<'_>) -> Option<String> {
    let (item, prompts) = (subject.item, subject.prompts_since());
    let is_theirs = item.holder.side == Side::Person;
    if prompts == 0 {
        return (is_theirs && subject.has_gone_on()).then(|| format!("{} not written.", has(&item.holder.name)));
    }
    let may_answer = item.evidence.iter().any(|evidence| evidence.link.reason == Reason::MayAnswer);
    let without =
        if is_theirs && item.kind.is_ask() && !may_answer { ", and none of it reads as an answer" } else { "" };
    Some(format!(
        "{} written {}{without}.",
        has(if is_theirs { &item.holder.name } else { Turn::PERSON }),
        times(prompts)
    ))
}

/// The latest time that someone took it up and left it open.
fn exchange(subject: &Subject<'_>) -> Option<String> {
    let told = |evidence: &Evidence| {
        let (deed, sure) = match () {
            () if subject.asks_back(evidence) => ("asked back", String::new()),
            () if subject.chases(evidence) => ("brought it up again", String::new()),
            () if evidence.link.reason == Reason::MayAnswer => {
                ("may have answered it", sureness(evidence.link.probability.into()))
            }
            () => return None,
        };
        Some(format!("{} {deed}{}{sure}{}", evidence.author, at(&evidence.at), saying(&evidence.text)))
    };
    subject.item.evidence.iter().rev().find_map(told)
}

fn went_ahead(subject: &Subject<'_>) -> Option<String> {
    let Evidence { author, at: place, text, link, .. } =
        subject.item.evidence.iter().find(|evidence| evidence.effect == Effect::WentAhead)?;
    let verb = if link.basis == Basis::Inferred { "appears to have gone" } else { "went" };
    Some(format!("{author} {verb} ahead without an answer{}{}", at(place), saying(text)))
}

/// What the agent's calls show: its edits, what it shipped, and how its checks last ended.
fn deeds(subject: &Subject<'_>, work: &Work) -> Vec<String> {
    let span = subject.next_position()..=subject.ending().map_or(u32::MAX, |ending| ending.at.position);
    let is_agents = |deed: &&Deed| span.contains(&deed.position) && deed.doer != Doer::Person;
    let deeds: Vec<&Deed> = work.account.deeds.iter().filter(is_agents).collect();
    let shipments = [
        (Shipment::Push, "pushed"),
        (Shipment::PullRequest, "opened a pull request"),
        (Shipment::Merge, "merged"),
        (Shipment::Deploy, "deployed or published"),
    ];
    let shipped = shipments.into_iter().filter_map(|(shipment, verb)| {
        let last = deeds.iter().rfind(|it| it.action == Action::Ship(shipment) && it.outcome == Outcome::Succeeded)?;
        Some(format!("{verb} at #{}", last.position + 1))
    });
    let done: Vec<String> = edits(&deeds).into_iter().chain(commits(&deeds)).chain(shipped).collect();
    let done = (!done.is_empty()).then(|| format!("The agent {}.", done.join("; ")));
    done.into_iter().chain(checks(&deeds)).collect()
}

fn edits(deeds: &[&Deed]) -> Option<String> {
    let paths = deeds.iter().flat_map(|deed| match &deed.action {
        Action::Edit { paths, .. } => &paths[..],
        _ => &[],
    });
    let names = paths.unique().map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path).to_owned());
    let names: Vec<String> = names.collect();
    let noun = if names.len() > NAMES_MAX + 1 { " files" } else { "" };
    (!names.is_empty()).then(|| format!("edited {}{noun}", list(names, NAMES_MAX)))
}

fn commits(deeds: &[&Deed]) -> Option<String> {
    let reported = deeds.iter().filter_map(|deed| match &deed.action {
        Action::Committed(commit) => Some(commit),
        _ => None,
    });
    let reported: Vec<&Commit> = reported.collect();
    let Some(Commit { sha, subject }) = reported.last() else {
        // Git reports no id for a quiet commit.
        let is_commit = |it: &&Deed| it.action == Action::Ship(Shipment::Commit) && it.outcome == Outcome::Succeeded;
        return deeds.iter().any(is_commit).then(|| "committed".to_owned());
    };
    let sha: String = sha.chars().take(SHA_CHARS).collect();
    let words = if subject.is_empty() { String::new() } else { format!(" {}", quoted(subject)) };
    Some(match reported.len() {
        1 => format!("committed {sha}{words}"),
        several => format!("made {}, the last {sha}{words}", count(several, "commit")),
    })
}

fn checks(deeds: &[&Deed]) -> Option<String> {
    let ended = deeds.iter().rev().filter_map(|deed| match (&deed.action, deed.outcome) {
        (Action::Check(check), Outcome::Succeeded) => Some((Topic::Check(*check).name(), "passed", deed.position)),
        (Action::Check(check), Outcome::Failed) => Some((Topic::Check(*check).name(), "failed", deed.position)),
        _ => None,
    });
    let latest = ended.unique_by(|&(name, ..)| name).sorted_by_key(|&(.., position)| position);
    let results = latest.map(|(name, result, position)| format!("{name} {result} at #{}", position + 1)).join(", ");
    (!results.is_empty()).then(|| format!("Last results: {results}."))
}

fn last_words(subject: &Subject<'_>) -> Option<String> {
    let reply = subject.index.latest_reply.as_ref().filter(|reply| reply.position >= subject.next_position())?;
    let is_quoted =
        |evidence: &Evidence| evidence.effect == Effect::WentAhead && evidence.at.position == reply.position;
    (!subject.item.evidence.iter().any(is_quoted))
        .then(|| format!("{} last spoke at #{}{}", reply.author, reply.position + 1, saying(&reply.text)))
}

fn compaction(subject: &Subject<'_>) -> Option<String> {
    let number = subject.compaction().filter(|_| subject.item.holder.side == Side::Agent)? + 1;
    Some(format!("The earlier turns were replaced with a summary at #{number}, so the agent may no longer know of it."))
}
