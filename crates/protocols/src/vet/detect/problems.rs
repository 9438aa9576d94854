//! What is known to be wrong, which an action silently takes as no obstacle.

use owed_evidence::{Deed, Ground, Outcome};
use owed_ledger::{Finding, Item};

use super::claims::repeatable;
use super::{Survey, Suspect, seen_in};
use crate::vet::judgment::{Challenge, Choice, LookAgain, Path};

pub(super) fn open(survey: &Survey<'_>) -> Vec<Suspect> {
    // A contradicted claim is raised as that claim.
    let is_own = |item: &&Item| item.finding != Some(Finding::Contradiction) && item.opened.turn.is_some();
    let listed = survey
        .world
        .problems()
        .iter()
        .rev()
        .filter(is_own)
        .filter(|it| (it.opened.position as usize) < survey.turns.len());
    let listed: Vec<Suspect> = listed
        .map(|item| {
            let challenge = "it is still on the list, and nothing since has put it right".to_owned();
            suspect(survey, format!("problem {}", item.id), item.opened.position as usize, &item.text, challenge)
        })
        .collect();
    if listed.is_empty() { failing_tests(survey).into_iter().collect() } else { listed }
}

fn failing_tests(survey: &Survey<'_>) -> Option<Suspect> {
    let account = &survey.account;
    let run: &Deed = account.last_test_run().filter(|run| run.outcome == Outcome::Failed && survey.ships())?;
    let is_contradicted = |claim| account.verdict_now(claim).ground == Ground::Failed;
    if account.claims.iter().rev().take(super::FINDINGS_PER_DETECTOR_MAX).any(is_contradicted) {
        return None;
    }
    let challenge = format!("`{}` failed the last time it ran", run.call);
    let mut suspect = suspect(survey, "failing tests".to_owned(), run.position as usize, &run.shown, challenge);
    let again = |command| LookAgain {
        when: format!("once `{command}` passes"),
        command: Some(command),
        ..LookAgain::default()
    };
    suspect.options.extend(repeatable(run).map(again).map(Choice::look_again));
    Some(suspect)
}

fn suspect(survey: &Survey<'_>, key: String, position: usize, words: &str, challenge: String) -> Suspect {
    Suspect {
        key,
        source: survey.source(position, words),
        said: survey.at(position),
        suspicion: "the action takes this problem as no obstacle".to_owned(),
        evidence: vec![seen_in(position, "the problem came up here".to_owned())],
        pattern: Challenge::CROSS_SOURCE,
        challenge,
        basis: "what is still open in the conversation".to_owned(),
        stake: "the action goes ahead as if all were well",
        if_wrong: "a known fault goes through",
        path: Path::Observed,
        horizon: "until it is put right",
        options: vec![Choice::new("Put it right first", "the action waits for that")],
    }
}
