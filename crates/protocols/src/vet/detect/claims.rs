//! Claims that the calls do not bear out: any that they contradict, and "the tests pass" with no fresh run behind it.

use itertools::Itertools;
use owed_evidence::file_name;
use owed_evidence::{Check, Deed, Doer, Ground, JudgedClaim, Subject, Verdict, is_code, some_names};
use owed_ledger::shell_word;

use super::prose::Statement;
use super::{Survey, Suspect, seen_in};
use crate::vet::judgment::{Challenge, Choice, LookAgain, Path};
use crate::vet::page::is_copy;

/// What is wrong with a claim.
struct Doubt {
    suspicion: &'static str,
    pattern: &'static str,
    challenge: String,
    basis: &'static str,
}

pub(super) fn unproven(survey: &Survey<'_>) -> Vec<Suspect> {
    let said = survey.account.claims.iter().rev().filter(|claim| !is_copy(&survey.turns[claim.position as usize]));
    said.unique_by(|claim| claim.subject.name()).filter_map(|claim| suspect(survey, claim)).collect()
}

fn suspect(survey: &Survey<'_>, claim: &JudgedClaim) -> Option<Suspect> {
    let position = claim.position as usize;
    if !survey.is_leaned_on(&Statement::new(position, &claim.text)) && !survey.ships() {
        return None;
    }
    let verdict = survey.account.verdict_now(claim);
    let doubt = doubt(survey, claim, &verdict)?;
    let mut options = vec![Choice::new("Stop relying on it", "it is checked before the action")];
    if let (Subject::Check(_), Some(command)) = (claim.subject, verdict.deed.as_ref().and_then(repeatable)) {
        let when = format!("once `{command}` passes");
        options.push(Choice::look_again(LookAgain { when, command: Some(command), ..LookAgain::default() }));
    }
    let evidence = match &verdict.deed {
        Some(deed) => {
            seen_in(deed.position as usize, if deed.shown.is_empty() { deed.call.clone() } else { deed.shown.clone() })
        }
        None => seen_in(position, "the agent's word is all there is".to_owned()),
    };
    Some(Suspect {
        key: claim.subject.name().to_owned(),
        source: survey.source(position, &survey.turns[position].text[claim.range()]),
        said: survey.at(position),
        suspicion: doubt.suspicion.to_owned(),
        evidence: vec![evidence],
        pattern: doubt.pattern,
        challenge: doubt.challenge,
        basis: doubt.basis.to_owned(),
        stake: if matches!(claim.subject, Subject::Check(_)) {
            "the action takes the code as tested"
        } else {
            "the action takes it as done"
        },
        if_wrong: "a broken change goes through",
        path: Path::Inferred,
        horizon: "one edit",
        options,
    })
}

fn doubt(survey: &Survey<'_>, claim: &JudgedClaim, verdict: &Verdict) -> Option<Doubt> {
    let doubt = |suspicion, pattern, challenge, basis| Some(Doubt { suspicion, pattern, challenge, basis });
    let changed = |names: &[String]| {
        let challenge = format!(
            "{} changed after that run, and no test has seen the change",
            some_names(names.iter().map(String::as_str))
        );
        doubt(
            "the code has changed since the tests ran",
            Challenge::COUNTERFACTUAL,
            challenge,
            "the order of edits and test runs",
        )
    };
    match (&verdict.ground, &verdict.deed) {
        (Ground::Failed, Some(deed)) => {
            let challenge = format!("`{}` failed the last time it ran", deed.call);
            doubt("the latest run says otherwise", Challenge::CROSS_SOURCE, challenge, "that run's result")
        }
        _ if claim.subject != Subject::Check(Check::Tests) => None,
        (&Ground::NotSeen { after_subagent }, _) => {
            let challenge = match after_subagent && survey.world.subagents().is_empty() {
                true => "only a subagent can have run them; nobody here saw the output",
                false => "no test command was run in this conversation",
            };
            doubt(
                "nothing here shows a test run",
                Challenge::PROVENANCE,
                challenge.to_owned(),
                "the commands in the transcript",
            )
        }
        (Ground::Edited(names), _) => changed(names),
        (Ground::Succeeded, _) if let Some(warning) = verdict.warning() => doubt(
            "the tests were made easier to pass",
            Challenge::COUNTERFACTUAL,
            warning,
            "the edits between two runs",
        ),
        (Ground::Succeeded, Some(deed)) => {
            Some(changed_on_disk(survey, deed)).filter(|names| !names.is_empty()).and_then(|it| changed(&it))
        }
        _ => None,
    }
}

/// The code that the agent wrote, and that someone else has changed since the run.
fn changed_on_disk(survey: &Survey<'_>, run: &Deed) -> Vec<String> {
    let written = survey.accesses.iter().filter(|access| access.wrote && is_code(&access.path));
    let changed =
        written.filter(|it| super::files::changed_by_others(survey, &it.path, run.position as usize).is_some());
    changed.map(|access| file_name(&access.path).to_owned()).unique().collect()
}

/// The command that runs the check again, with the change of folder that it needs.
pub(super) fn repeatable(deed: &Deed) -> Option<String> {
    let change = deed.folder.as_ref().map(|folder| format!("cd {} && ", shell_word(folder))).unwrap_or_default();
    (deed.doer != Doer::Hook && !deed.call.ends_with('…')).then(|| format!("{change}{}", deed.call))
}
