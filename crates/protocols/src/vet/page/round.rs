//! A round: the list, what changed, then a few challenges.

use itertools::Itertools;

use super::{Line, ROUND_OPENING, answer, cause, challenge, destination, field, key_field, method, quoted};
use crate::vet::contract::{Whose, whose};
use crate::vet::judgment::{Path, Tags};
use crate::vet::log::Fact;
use crate::vet::words::count;
use crate::vet::{ClaimAnswer, Deficit, Run, Standing, TrackedClaim};

pub(super) fn round(run: &Run) -> Vec<Line> {
    let mut lines = vec![Line::Title(format!("{ROUND_OPENING} {}", run.action))];
    let leans_on = run.leans_on.iter().map(|source| format!("It leans on {}", source.listed()));
    lines.extend(leans_on.map(Line::Text));
    let detailed: Vec<&TrackedClaim> = run.detailed().collect();
    // A lone open claim is shown in full, so a list would only repeat it.
    let is_alone = run.claims.len() == 1 && detailed.len() == 1;
    let list = run.claims.iter().filter(|_| !is_alone).flat_map(listed).collect();
    let changes = changes(run).into_iter().map(Line::Text).collect();
    let details = detailed.iter().map(|held| detail(held, detailed.len() == 1));
    for block in [list, changes].into_iter().chain(details).chain([question(run, &detailed)]) {
        lines.extend(block.first().map(|_| Line::Gap));
        lines.extend(block);
    }
    lines
}

fn listed(held: &TrackedClaim) -> Vec<Line> {
    let said = held.reply().map(|reply| format!("you said {}", answer(reply)));
    let (state, remark) = match held.standing() {
        Standing::Open => ("waiting", None),
        Standing::Answered(ClaimAnswer::Synthesis { .. }) => ("answered", said),
        Standing::Answered(ClaimAnswer::Elsewhere { .. }) => ("handed on", said),
        Standing::Handed(deficit) => {
            ("handed on", Some(format!("as {}: {}", destination(&deficit), held.certificate.fit)))
        }
    };
    // A claim that its certificate hands on is never put in full, so the list has to do that.
    let source = &held.claim.source;
    let text = if held.is_handed() { source.attributed() } else { source.listed() };
    let line = Line::Listed { id: held.id, state, text };
    [line].into_iter().chain(remark.map(Line::Remark)).collect()
}

fn changes(run: &Run) -> Vec<String> {
    let is_first = matches!(run.latest.first(), Some(Fact::Aimed { by: None, .. }));
    let change = |fact: &Fact| match fact {
        Fact::Chained { target, words } => Some(format!("Once vetted, {target} follows: you said {}.", quoted(words))),
        _ if is_first => None,
        Fact::Aimed { by: Some(words), .. } => Some(format!("The action changed: you said {}.", quoted(words))),
        Fact::Heard { words, problem: Some(problem) } => {
            let is_answer =
                |fact: &Fact| matches!(fact, Fact::Answered { reply, .. } if reply.words.turn == words.turn);
            let part = if run.latest.iter().any(is_answer) { "Part of " } else { "" };
            Some(format!("{part}{} was not taken: {problem}.", quoted(words)))
        }
        Fact::Selected { id, claim, .. } => Some(match claim.split_from {
            Some(parent) => format!("{id} is new, split from {parent}."),
            None => format!("{id} is new."),
        }),
        Fact::Reworded { id, .. } => Some(format!("{id} was reworded.")),
        Fact::Certified { id, certificate } => {
            Some(format!("Where {id} belongs was judged again: {}.", certificate.fit))
        }
        Fact::KeptHere { id, words } => Some(format!("{id} stays here: you said {}.", quoted(words))),
        Fact::Challenged { id, cause: Some(why), .. } => {
            Some(format!("{id} is challenged afresh, because {}.", cause(why)))
        }
        Fact::Dissented { id, .. } => Some(format!("{id} has a further objection.")),
        Fact::Answered { id, .. } => Some(format!("You answered {id}.")),
        _ => None,
    };
    let mut changes: Vec<String> = run.latest.iter().filter_map(change).collect();
    if changes.is_empty() && run.latest.iter().any(|fact| matches!(fact, Fact::Heard { .. })) {
        changes.push("Your last reply changed nothing.".to_owned());
        if run.counts().open > 0 {
            changes.push("A bare yes or a question answers no claim: give an option's number, or a reason.".to_owned());
        }
    }
    changes
}

fn detail(held: &TrackedClaim, is_alone: bool) -> Vec<Line> {
    let Some(current) = held.challenge() else { return Vec::new() };
    let claim = &held.claim;
    let mut lines = vec![Line::Claim { id: held.id, text: claim.source.attributed() }];
    lines.extend(claim.about.as_ref().map(|about| field("about", about)));
    lines.push(key_field("suspect", &claim.suspicion));
    lines.extend(claim.evidence.iter().map(|seen| field("evidence", format!("{} ({})", seen.content, seen.channel))));
    lines.extend(challenge(current));
    lines.extend(held.dissent.iter().map(|(text, _)| key_field("objection", text)));
    lines.push(field("at stake", format!("{}; if it is wrong, {}", current.stake, current.if_wrong)));
    lines.push(field("source", tags(&current.tags)));
    lines.push(field("raised by", format!("{}, {}: {}", claim.raised_by, method(current), held.certificate.fit)));
    lines.extend(unclear(held).map(|text| key_field("unclear", text)));
    lines.extend(current.options.iter().zip(1..).map(|(option, number)| Line::Option {
        name: if is_alone { format!("{number}") } else { format!("{}{number}", held.id) },
        text: format!("{} — {}", option.does, option.consequence),
    }));
    lines
}

fn tags(Tags { path, confidence, age, horizon, branches }: &Tags) -> String {
    let path = match path {
        Path::Observed => "seen directly",
        Path::Inferred => "inferred",
        Path::Cited => "second-hand",
        Path::Assumed => "assumed",
    };
    let branches =
        if branches.is_empty() { String::new() } else { format!(" · also affects {}", branches.join(", ")) };
    format!("{path} · confidence {confidence} · age {age} · good for {horizon}{branches}")
}

fn unclear(held: &TrackedClaim) -> Option<String> {
    let owners = &held.certificate.claimed_by;
    let others = owners.iter().filter(|owner| **owner != Deficit::Suspect).map(destination).join(", or ");
    let doubt = if others.is_empty() { "it may not belong here" } else { &format!("it may be {others}") };
    (whose(owners) == Whose::Unclear).then(|| format!("{doubt}, so the challenge is provisional"))
}

fn question(run: &Run, detailed: &[&TrackedClaim]) -> Vec<Line> {
    let (question, help) = match detailed {
        [] => return nothing_open(run),
        [_] => ("What do you make of it?".to_owned(), "Reply with a number, or in your own words.".to_owned()),
        [first, second, ..] => {
            let later = run.counts().open - detailed.len();
            let later = if later == 0 { String::new() } else { format!(" {later} more will follow.") };
            let (first, second) = (first.id, second.id);
            let help = format!("Reply like \"{first}1 {second}2\", or in your own words (\"{second}: …\").");
            (format!("What do you make of them?{later}"), help)
        }
    };
    vec![Line::Text(question), Line::Help(format!("{help} \"stop\" ends the vetting."))]
}

fn nothing_open(run: &Run) -> Vec<Line> {
    let found = match run.claims.len() {
        0 => "Found nothing to challenge, which does not show that the action is safe.".to_owned(),
        found => format!("Found {}, and none waits on you.", count(found, "claim")),
    };
    vec![
        Line::Text(format!("Searched {}.", run.searched.join("; "))),
        Line::Text(format!("{found} Is the vetting done?")),
        Line::Help("Reply \"done\" or \"stop\".".to_owned()),
    ]
}
