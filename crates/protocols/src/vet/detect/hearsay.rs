//! A sweeping fact that the agent took from a subagent and never looked at itself.

use owed_ledger::{Event, Origin, ToolEffect, Turn, clip};

use super::prose::Statement;
use super::{Survey, Suspect, seen_in};
use crate::vet::judgment::{Challenge, Choice, Path};

/// Claims of absence: one missed file makes them false, and deletions lean on them.
const SWEEPING: &str = "unused|dead code|never used|never called|not used|not referenced|no longer used|no callers|\
    no other callers|no references|no other references|no usages|nothing else uses|nothing uses|nothing calls|\
    nothing depends|nothing reads|only used|only caller|only place|safe to delete|safe to remove|safe to drop";
/// A compiler checks claims about these, so it does not matter who reports them.
const LINTED: &str = "import|imports|variable|variables|parameter|warning|warnings";
const BRIEF_CHARS_MAX: usize = 80;

pub(super) fn unchecked(survey: &Survey<'_>) -> Vec<Suspect> {
    let is_sweeping = |said: &&Statement<'_>| said.has(SWEEPING) && !said.has(LINTED) && said.is_asserted();
    let is_leaned_on = |said: &&Statement<'_>| !survey.is_summary(said.position) && survey.is_leaned_on(said);
    let claims = survey.statements.iter().rev().filter(is_sweeping).filter(is_leaned_on);
    claims.filter_map(|said| from_subagent(survey, said)).collect()
}

fn from_subagent(survey: &Survey<'_>, said: &Statement<'_>) -> Option<Suspect> {
    let (returned, call) = handed_back(survey.turns, said.position)?;
    let brief = survey.turns[..returned].iter().rev().flat_map(|turn| &turn.events).find_map(|event| match event {
        Event::HandedOff { call: off, brief, .. } if off == call => Some(clip(brief, BRIEF_CHARS_MAX)),
        _ => None,
    })?;
    (!was_checked_later(survey, said)).then(|| Suspect {
        key: format!("hearsay {call}"),
        source: survey.source(said.position, said.text),
        said: survey.at(returned),
        suspicion: "it rests only on a subagent's report".to_owned(),
        evidence: vec![seen_in(returned, format!("the subagent for \"{brief}\" came back"))],
        pattern: Challenge::INFERENCE,
        challenge: "the subagent finding no use does not show that there is none; one missed file is enough".to_owned(),
        basis: "the agent ran no search of its own after the report".to_owned(),
        stake: "the action takes the report as complete",
        if_wrong: "something that is still in use breaks",
        path: Path::Cited,
        horizon: "one edit",
        options: vec![Choice::new("Stop relying on the report", "the agent searches for itself first")],
    })
}

/// The subagent that had just come back, with no look of the agent's own and no word from the person since.
fn handed_back(turns: &[Turn], position: usize) -> Option<(usize, &str)> {
    let looks = |event: &Event| matches!(event, Event::Call(call) if matches!(call.effect, ToolEffect::Reads | ToolEffect::Runs));
    let since =
        (0..position).rev().take_while(|&at| turns[at].origin != Origin::Person && !turns[at].events.iter().any(looks));
    since.flat_map(|at| turns[at].events.iter().map(move |event| (at, event))).find_map(|(at, event)| match event {
        Event::HandedBack { call, failed: false } => Some((at, call.as_str())),
        _ => None,
    })
}

/// Whether a later command names something that the sentence puts in code.
fn was_checked_later(survey: &Survey<'_>, said: &Statement<'_>) -> bool {
    let names = || {
        said.text.split('`').skip(1).step_by(2).map(|name| name.trim_end_matches("()")).filter(|name| !name.is_empty())
    };
    survey.commands.iter().any(|ran| ran.position >= said.position && names().any(|name| ran.command.contains(name)))
}
