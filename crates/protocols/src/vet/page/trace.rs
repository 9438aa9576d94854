//! The closing trace: each challenge beside the answer that met it.

use super::{Line, TRACE_OPENING, answer, cause, challenge, destination, field, key_field, quoted};
use crate::vet::words::count;
use crate::vet::{Counts, Ending, Outcome, Run, Standing, TrackedClaim};

pub(super) fn trace(run: &Run, ending: &Ending) -> Vec<Line> {
    let mut lines = vec![Line::Title(format!("{TRACE_OPENING} {}", run.action))];
    for held in run.claims.iter().filter(|held| !held.challenges.is_empty() || !held.replies.is_empty()) {
        lines.push(Line::Gap);
        lines.extend(history(held));
    }
    let handed = run.claims.iter().filter_map(|held| match held.standing() {
        Standing::Handed(deficit) => {
            let claim = held.claim.source.attributed();
            Some(format!("{} {claim}, as {}: {}", held.id, destination(&deficit), held.certificate.fit))
        }
        _ => None,
    });
    let replies = || run.claims.iter().filter_map(|held| Some((held.id, held.reply()?)));
    let unmet = replies().filter_map(|(id, reply)| Some(format!("{id} {}", reply.condition.as_ref()?.when)));
    let dissent = replies().flat_map(|(id, reply)| reply.over.iter().map(move |text| format!("{id} {text}")));
    let sections: [(&str, Vec<String>); 3] = [
        ("Handed on without your answer:", handed.collect()),
        ("You wanted to look again. This has not happened yet, and is no longer watched:", unmet.collect()),
        ("Objections that you answered over:", dissent.collect()),
    ];
    for (heading, entries) in sections.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        lines.extend([Line::Gap, Line::Text(heading.to_owned())]);
        lines.extend(entries.into_iter().map(Line::Remark));
    }
    lines.extend([Line::Gap, Line::Text(closed(ending)), Line::Text(run.counts().sentence())]);
    lines
        .extend(run.next().map(|(target, words)| Line::Text(format!("Next is {target}: you said {}.", quoted(words)))));
    lines.push(Line::Help(Counts::CAVEAT.to_owned()));
    lines
}

fn history(held: &TrackedClaim) -> Vec<Line> {
    let mut lines = vec![Line::Claim { id: held.id, text: held.claim.source.attributed() }];
    lines.extend(answers(held, 0));
    for (posed, number) in held.challenges.iter().zip(1..) {
        lines.extend(posed.cause.as_ref().map(|why| field("reopened", format!("because {}", cause(why)))));
        if posed.wording != held.claim.source.quote {
            lines.push(field("then read", format!("\"{}\"", posed.wording)));
        }
        lines.extend(challenge(&posed.challenge));
        if posed.shown.is_empty() {
            lines.push(field("not shown", "this challenge was never put to you"));
        }
        lines.extend(answers(held, number));
    }
    lines.extend(held.is_open().then(|| key_field("open", "left unanswered")));
    lines
}

/// The answers that followed this many challenges. Each replaces the one before.
fn answers(held: &TrackedClaim, challenges: usize) -> impl Iterator<Item = Line> {
    let replies = held.replies.iter().filter(move |(before, _)| *before == challenges);
    replies.enumerate().map(|(index, (_, reply))| {
        let unchallenged = if reply.met_challenge { "" } else { ", with no challenge put" };
        key_field(if index == 0 { "you said" } else { "and later" }, format!("{}{unchallenged}", answer(reply)))
    })
}

fn closed(Ending { outcome, by, done_too_soon }: &Ending) -> String {
    let by = quoted(by);
    match outcome {
        Outcome::Vetted => format!("Vetted. Your closing words: {by}."),
        Outcome::Stopped if *done_too_soon => format!("Stopped: you said {by} while claims were still open."),
        Outcome::Stopped => format!("Stopped. Your closing words: {by}."),
        Outcome::Routed { target } => format!("Left for {target}. Your closing words: {by}."),
    }
}

impl Counts {
    /// It goes with every report of a run that has ended.
    pub const CAVEAT: &str = "This records your answers to these claims only. It does not show that they are true, or that the action is safe.";

    pub fn sentence(&self) -> String {
        let Self { claims, open, answered, handed_on, unmet, .. } = *self;
        let (claims, unmet) = (count(claims, "claim"), count(unmet, "unmet condition"));
        format!("{claims}: {answered} answered, {open} open, {handed_on} handed on; {unmet}.")
    }
}
