//! Readings of a live system that are too old to act on.

use owed_evidence::shell::{self, Command};
use owed_ledger::clip;

use super::prose::Statement;
use super::work::CommandRun;
use super::{Survey, Suspect, seen_in};
use crate::vet::judgment::{Challenge, Choice, Path};
use crate::vet::words::{HOUR, span};

const HORIZON: i64 = 12 * HOUR;
const COMMAND_CHARS_MAX: usize = 100;

/// What is read, how a command that reads it begins, and the words of an action that depends on it.
const SYSTEMS: [(&str, &[&str], &str); 4] = [
    ("the state of CI", &["gh pr checks", "gh run list", "gh run view", "glab ci status"], "merge|deploy|release|ship"),
    ("the infrastructure", &["terraform plan", "tofu plan", "pulumi preview"], "apply|deploy|destroy"),
    ("the cluster", &["kubectl get", "kubectl describe", "helm status"], "deploy|rollout|scale|restart|upgrade"),
    ("the database", &["psql", "mysql", "mongosh"], "migrate|migration|migrations|backfill|truncate"),
];

pub(super) fn stale(survey: &Survey<'_>) -> Vec<Suspect> {
    let action = Statement::unplaced(survey.action);
    let needed = SYSTEMS.into_iter().filter(|(.., verbs)| action.has(verbs));
    needed.filter_map(|(system, readers, _)| stale_reading(survey, system, readers)).collect()
}

fn stale_reading(survey: &Survey<'_>, system: &str, readers: &[&str]) -> Option<Suspect> {
    let (ran, part) = survey.commands.iter().rev().find_map(|ran| Some((ran, reading(ran, readers)?)))?;
    let read = survey.at(ran.position).filter(|read| survey.now.0.saturating_sub(read.0) > HORIZON)?;
    let (command, age) = (clip(&part, COMMAND_CHARS_MAX), span(read, survey.now));
    Some(Suspect {
        key: format!("stale {system}"),
        source: survey.source(ran.position, &part),
        said: Some(read),
        suspicion: format!("this is the latest look at {system}, and it is old"),
        evidence: vec![seen_in(ran.position, format!("it ran {age} ago"))],
        pattern: Challenge::PROVENANCE,
        challenge: format!("anyone could have changed {system} in those {age}, and nothing here would show it"),
        basis: "the time of that command".to_owned(),
        stake: "the action assumes that nothing has moved",
        if_wrong: "it runs against a state that nobody has seen",
        path: Path::Observed,
        horizon: "12 hours",
        options: vec![Choice::new("Stop relying on it", format!("`{command}` is run again first"))],
    })
}

fn reading(ran: &CommandRun<'_>, readers: &[&str]) -> Option<String> {
    let begins =
        |command: &Command, reader: &str| reader.split(' ').eq(command.words().take(reader.split(' ').count()));
    let command =
        shell::commands(ran.command).into_iter().find(|it| readers.iter().any(|reader| begins(it, reader)))?;
    Some(command.to_string())
}
