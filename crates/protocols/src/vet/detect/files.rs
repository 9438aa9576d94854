//! Files that changed after the agent read them, and documents that nobody has touched for long.

use itertools::Itertools;
use owed_evidence::file_name;
use owed_evidence::is_document;
use owed_ledger::SaidAt;

use super::prose::Statement;
use super::work::FileAccess;
use super::{Survey, Suspect, seen_in};
use crate::vet::judgment::{Challenge, Choice, Evidence, LookAgain, Path};
use crate::vet::words::{DAY, span};
use crate::vet::{Place, Source};

const DOCUMENT_HORIZON: i64 = 180 * DAY;
/// A host may stamp a result a little before the disk stamps the file.
const CLOCK_SLACK: i64 = 2_000_000;

pub(super) fn changed(survey: &Survey<'_>) -> Vec<Suspect> {
    latest_accesses(survey).filter_map(|access| changed_file(survey, access)).collect()
}

fn changed_file(survey: &Survey<'_>, access: &FileAccess<'_>) -> Option<Suspect> {
    let mention = mention(survey, access);
    let is_leaned_on = is_named(survey, &access.path) || mention.is_some() || access.position >= survey.recent;
    if !is_leaned_on {
        return None;
    }
    let modified = changed_by_others(survey, &access.path, access.position)?;
    let (name, verb) = (file_name(&access.path), if access.wrote { "wrote" } else { "read" });
    Some(Suspect {
        key: format!("changed {}", access.path),
        source: mention.map_or_else(|| whole(&access.path, None), |said| survey.source(said.position, said.text)),
        said: survey.at(access.position),
        suspicion: format!("the agent's picture of {name} is out of date"),
        evidence: vec![seen_in(access.position, format!("the agent last {verb} it"))],
        pattern: Challenge::CROSS_SOURCE,
        challenge: format!("{name} changed {} ago, after the agent last saw it", span(modified, survey.now)),
        basis: "the file's time on disk".to_owned(),
        stake: "the action assumes the file is as it was read",
        if_wrong: "that change is missed or overwritten",
        path: Path::Observed,
        horizon: "one edit",
        options: vec![Choice::new("Stop relying on it", format!("{name} is read again before the action"))],
    })
}

pub(super) fn aged(survey: &Survey<'_>) -> Vec<Suspect> {
    let read = latest_accesses(survey).filter(|access| !access.wrote && is_document(&access.path));
    let read = read.map(|access| (&*access.path, mention(survey, access)));
    let read = read.filter(|(path, mention)| is_named(survey, path) || mention.is_some());
    let words = survey.action.split_whitespace();
    let named = words.map(|word| word.trim_matches(['`', '"', '\'', ',', '(', ')']).trim_end_matches('.'));
    let documents = read.chain(named.filter(|word| is_document(word)).map(|path| (path, None)));
    let distinct = documents.unique_by(|&(path, _)| file_name(path));
    distinct.filter_map(|(path, mention)| aged_document(survey, path, mention)).collect()
}

fn aged_document(survey: &Survey<'_>, path: &str, mention: Option<&Statement<'_>>) -> Option<Suspect> {
    let edited = survey.world.edited(path).filter(|edited| survey.now.0.saturating_sub(edited.0) > DOCUMENT_HORIZON)?;
    let (name, age) = (file_name(path), span(edited, survey.now));
    let when = format!("once {name} changes");
    Some(Suspect {
        key: format!("aged {name}"),
        source: mention.map_or_else(|| whole(path, Some(age.clone())), |said| survey.source(said.position, said.text)),
        said: Some(edited),
        suspicion: format!("it rests on {name}, which is old"),
        evidence: vec![Evidence { channel: "the working tree".to_owned(), content: format!("last edited {age} ago") }],
        pattern: Challenge::PROVENANCE,
        challenge: format!(
            "{name} describes things as they were {age} ago, and would read the same if they had changed"
        ),
        basis: "the date of its last edit".to_owned(),
        stake: "the action follows the document",
        if_wrong: "it follows a setup that is gone",
        path: Path::Cited,
        horizon: "6 months",
        options: vec![
            Choice::new(format!("Stop relying on {name} for this"), "the real thing is checked first"),
            Choice::look_again(LookAgain { when, file: Some(path.to_owned()), ..LookAgain::default() }),
        ],
    })
}

/// When the file changed after this position, unless one of the agent's own commands was running then.
pub(super) fn changed_by_others(survey: &Survey<'_>, path: &str, position: usize) -> Option<SaidAt> {
    let (seen, modified) = (survey.at(position)?, survey.world.modified(path)?);
    let is_after = |at: SaidAt| modified.0 > at.0.saturating_add(CLOCK_SLACK);
    let was_running = survey.commands.iter().any(|ran| {
        let (began, ended) = (survey.at(ran.position), ran.result.and_then(|(position, _)| survey.at(position)));
        began.zip(ended).is_some_and(|(began, ended)| modified >= began && !is_after(ended))
    });
    (is_after(seen) && !was_running).then_some(modified)
}

/// The last time that each file was read or written, newest first.
fn latest_accesses<'a>(survey: &'a Survey<'a>) -> impl Iterator<Item = &'a FileAccess<'a>> {
    // One file may be named by its full path and by a relative one.
    survey.accesses.iter().rev().unique_by(|access| file_name(&access.path))
}

fn is_named(survey: &Survey<'_>, path: &str) -> bool {
    survey.action.contains(file_name(path))
}

/// What the agent went on to say of the file, by its name or as "the runbook".
fn mention<'a>(survey: &'a Survey<'a>, access: &FileAccess<'_>) -> Option<&'a Statement<'a>> {
    let name = file_name(&access.path);
    let title =
        name.rsplit_once('.').filter(|_| is_document(name)).map(|(stem, _)| format!("the {}", stem.to_lowercase()));
    let names_it =
        |said: &Statement<'_>| said.text.contains(name) || title.as_ref().is_some_and(|title| said.has(title));
    let mut later = survey.statements.iter().rev().take_while(|said| said.position > access.position);
    later.find(|said| names_it(said) && said.is_asserted() && survey.is_leaned_on(said))
}

/// The source of a doubt about a file as a whole.
fn whole(path: &str, age: Option<String>) -> Source {
    Source { quote: file_name(path).to_owned(), place: Place::File { path: path.to_owned(), age } }
}
