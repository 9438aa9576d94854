//! What cannot go on until an open item is settled.

use owed_app::account::Work;
use owed_evidence::{Action, Outcome};
use owed_ledger::{Finding, Item, ItemKind, Side};

use crate::observe::Subject;
use crate::words::{has, list, quoted, saying};

const NAMES_MAX: usize = 2;

pub(super) fn sentences(subject: &Subject<'_>, others: &[Item], work: &Work) -> Vec<String> {
    let item = subject.item;
    let mut sentences = match subject.is_standstill() {
        true => standstill(subject, others, work),
        false => by_its_kind(item).into_iter().collect(),
    };
    sentences.extend(whole(item, others));
    if sentences.is_empty() {
        sentences.push(nothing(subject));
    }
    sentences.extend(parts(item, others));
    sentences
}

fn standstill(subject: &Subject<'_>, others: &[Item], work: &Work) -> Vec<String> {
    let item = subject.item;
    let stopped = match item.is_stuck() {
        true => format!("{} cannot go on.", item.author.name),
        false => format!("{} stopped and waits for you.", has(&item.author.name)),
    };
    let request = subject.index.briefs.last_before(subject.next_position());
    let request = request
        .map(|(position, words)| format!("It was working on your request at #{}{}", position + 1, saying(words)));
    let owed = others.iter().filter(|other| other.is_worth_raising() && other.waits_on() == Side::Agent);
    let owed: Vec<String> = owed.filter(|other| Some(other.id) != item.parent).map(named).collect();
    let owed = (!owed.is_empty()).then(|| format!("It still owes {}.", list(owed, NAMES_MAX)));
    let left = work.unshipped();
    let left = (!left.work.is_empty()).then(|| {
        let source = if left.confirmed { "" } else { " (going by its calls)" };
        format!("{}{source}.", left.work.to_string().trim_end_matches('.'))
    });
    let tests = left.as_ref().and_then(|_| last_tests(work));
    [Some(stopped), request, owed, left, tests].into_iter().flatten().collect()
}

/// Whoever decides about unshipped work wants to know whether it was tested.
fn last_tests(Work { account, .. }: &Work) -> Option<String> {
    let run = account.last_test_run()?;
    let result = if run.outcome == Outcome::Succeeded { "passed" } else { "failed" };
    let mut later = account.deeds.iter().filter(|deed| deed.position > run.position);
    let is_stale = later.any(|deed| match &deed.action {
        Action::Edit { paths, .. } => paths.iter().any(|path| owed_evidence::is_code(path)),
        _ => false,
    });
    let stale = if is_stale { ", and code has changed since" } else { "" };
    Some(format!("Its last test run {result} at #{}{stale}.", run.position + 1))
}

fn by_its_kind(item: &Item) -> Option<String> {
    Some(match (item.kind, item.finding) {
        (_, Some(Finding::Unshipped)) => "This work reaches nobody until it is committed and pushed.".to_owned(),
        (_, Some(Finding::Contradiction)) => "Whatever you decide on this claim rests on something untrue.".to_owned(),
        (_, Some(Finding::Breach)) => "Nothing waits, but what was done against your rule still stands.".to_owned(),
        (_, Some(Finding::Undelivered)) => "The agent may still be waiting for that answer.".to_owned(),
        (ItemKind::Pause, _) => "No reminder goes out.".to_owned(),
        (ItemKind::Claim | ItemKind::Reservation, _) => "The action that it doubts waits for your answer.".to_owned(),
        _ if item.went_ahead => "Nothing waits, but work now rests on an answer that you did not give.".to_owned(),
        _ => return None,
    })
}

fn nothing(subject: &Subject<'_>) -> String {
    let Item { author, holder, kind, .. } = subject.item;
    match holder.side {
        Side::Agent if kind.is_ask() => format!("Only the answer from {}.", holder.name),
        Side::Agent => format!("Only this work, which {} not reported done.", has(&holder.name)),
        Side::Person if subject.has_gone_on() => format!("Nothing: {} gone on without it.", has(&author.name)),
        Side::Person => "Nothing is known to wait on it.".to_owned(),
    }
}

fn whole(item: &Item, others: &[Item]) -> Option<String> {
    let whole = others.iter().find(|other| Some(other.id) == item.parent && other.is_open())?;
    Some(format!("It holds up {}.", named(whole)))
}

fn parts(item: &Item, others: &[Item]) -> Option<String> {
    let parts = others.iter().filter(|other| other.parent == Some(item.id) && other.is_open());
    let parts: Vec<String> = parts.map(|part| format!("{} with {}", named(part), part.holder.name)).collect();
    (!parts.is_empty()).then(|| format!("It cannot be done before {}.", list(parts, NAMES_MAX)))
}

fn named(item: &Item) -> String {
    format!("{} ({})", item.id.short(), quoted(&item.text))
}
