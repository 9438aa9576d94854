//! What an item holds up, since when, and what has happened meanwhile. Each sentence states only what the record holds.

mod held_up;
mod meanwhile;

use owed_app::account::Work;
use owed_app::words::time;
use owed_ledger::{Basis, Item, ItemKind, Outcome, SaidAt, State, Weight};
use serde::{Serialize, Serializer};

use crate::observe::Subject;
use crate::words::{at, capitalised, span, sureness};

/// In JSON it is a list of all the sentences.
#[derive(Debug)]
pub struct Facts {
    /// None is empty.
    pub rows: Vec<FactRow>,
}

#[derive(Debug)]
pub struct FactRow {
    pub label: &'static str,
    pub sentences: Vec<String>,
}

impl Serialize for Facts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows.iter().flat_map(|row| &row.sentences))
    }
}

impl Facts {
    /// `others` are the open items of its conversation.
    pub(crate) fn new(subject: &Subject<'_>, others: &[Item], work: &Work) -> Self {
        let rows = match subject.item.is_open() {
            true => vec![
                ("Held up", held_up::sentences(subject, others, work)),
                ("Since", vec![opening(subject)]),
                ("Meanwhile", meanwhile::while_open(subject, work)),
                ("Status", status(subject)),
            ],
            false => vec![
                ("Opened", vec![opening(subject)]),
                ("Meanwhile", meanwhile::before_its_end(subject, work)),
                ("Ended", vec![ending(subject)]),
            ],
        };
        let row = |(label, sentences): (_, Vec<String>)| FactRow {
            label,
            sentences: sentences.iter().map(|sentence| capitalised(sentence)).collect(),
        };
        Self { rows: rows.into_iter().filter(|(_, sentences)| !sentences.is_empty()).map(row).collect() }
    }
}

fn local(said: SaidAt) -> Option<String> {
    jiff::Timestamp::from_microsecond(said.known()?.0).ok().map(time::local)
}

fn opening(subject: &Subject<'_>) -> String {
    let item = subject.item;
    let (author, holder) = (&item.author.name, &item.holder.name);
    let deed = match item.kind {
        _ if item.is_stuck() => format!("{author} got stuck"),
        _ if item.finding.is_some() => "this was found".to_owned(),
        ItemKind::AskAction | ItemKind::Clarify => format!("{author} asked {holder} this"),
        ItemKind::Offer => format!("{author} put this to {holder}"),
        ItemKind::Propose => format!("{author} proposed this"),
        ItemKind::Delegate => format!("{author} asked {holder} for this"),
        ItemKind::Promise => format!("{holder} took this on"),
        ItemKind::Agreement => format!("{author} agreed on this with {holder}"),
        ItemKind::ReportProblem | ItemKind::Verify => format!("{author} reported this"),
        ItemKind::Claim | ItemKind::Reservation => "this doubt was raised".to_owned(),
        ItemKind::Pause => "reminders were paused".to_owned(),
    };
    let ago = span(item.opened.said, subject.moment.now).map(|span| format!(" {span} ago")).unwrap_or_default();
    let date = local(item.opened.said).map(|date| format!(" ({date})")).unwrap_or_default();
    let crowd = match subject.crowd() {
        crowd @ 2.. if item.kind.is_ask() && item.weight == Weight::Needed => format!(", as one of {crowd} questions"),
        _ => String::new(),
    };
    format!("{deed}{ago}{}{date}{crowd}.", at(&item.opened))
}

/// Its deadline, and why it is on the list or not.
fn status(subject: &Subject<'_>) -> Vec<String> {
    let (item, now) = (subject.item, subject.moment.now);
    let snooze = item.snoozed_until.filter(|&end| end > now).and_then(local);
    let due = item.due.and_then(local).map(|due| match item.kind {
        _ if item.is_overdue(now) => format!("It is overdue since {due}."),
        ItemKind::Pause => format!("It ends at {due}."),
        _ => format!("It is due at {due}."),
    });
    let chance = item.chance_of_mattering();
    let is_guess = item.likelihood.is_some() && chance < 1.0;
    let odds = is_guess.then(|| format!("{:.0}% likely to matter, going by its words and place", chance * 100.0));
    let listing = match (item.asked_as, odds) {
        (Some(ask), _) => Some(format!("The list shows it as {}.", ask.short())),
        (None, odds) if item.is_worth_raising() || item.kind.is_gate() => odds.map(|odds| format!("It is {odds}.")),
        (None, Some(odds)) => Some(format!("It is only {odds}, so the list leaves it out.")),
        (None, None) if item.parent.is_some() => Some("The list shows only the work that it is part of.".to_owned()),
        (None, None) => Some("It reads as optional or unsure, so the list leaves it out.".to_owned()),
    };
    [snooze.map(|end| format!("It is snoozed until {end}.")), due, listing].into_iter().flatten().collect()
}

fn ending(subject: &Subject<'_>) -> String {
    let item = subject.item;
    let (Some(ending), false) = (subject.ending(), subject.outcome() == Some(Outcome::Lapsed)) else {
        return if item.is_stuck() { "It is no longer stuck." } else { "Its time ran out." }.to_owned();
    };
    let later = span(item.opened.said, ending.at.said).map(|span| format!(", {span} later")).unwrap_or_default();
    let (place, sure, reason) = (at(&ending.at), sureness(ending.link.probability.into()), &ending.link.reason);
    match &item.state {
        State::Closed(closing) if closing.basis == Basis::Inferred => {
            let is_unsigned = ending.at.turn.is_some() && subject.index.unsigned.count_at(ending.at.position) > 0;
            let doubt = if is_unsigned { ", in a prompt that a script may have sent" } else { "" };
            format!("It reads as {}{place}{later}{sure}: {reason}{doubt}.", closing.outcome.name())
        }
        State::Closed(closing) => format!("It was {}{place}{later}.", closing.outcome.name()),
        _ => format!(
            "It was dropped without an answer{place}{later}: {reason}{sure}. `owed reopen {}` puts it on the list.",
            item.id.short()
        ),
    }
}
