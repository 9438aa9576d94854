//! Keeps a project's rules as one marked block in the file that instructs its agents.

use std::fs;
use std::path::{Path, PathBuf};

use owed_engine::{Engine, Result, refusals};
use owed_ledger::one_line;
use owed_setup::Obstacle;
use serde::Serialize;

use super::in_force::{self, Rule};
use super::project::Project;
use super::view::distinct;
use crate::current::repository_of;
use crate::quote::printable;

const USUAL_FILE: &str = "AGENTS.md";
const OPENING: &str = "<!-- owed:rules: `owed rule export` rewrites this block -->";
const CLOSING: &str = "<!-- /owed:rules -->";
const HEADING: &str = "## Standing rules";

refusals! {
    enum ExportRefusal {
        Unwritable { file: String, cause: Obstacle } => "cannot change {file}: {cause}",
            "mend that, or name another file";
    }
}

#[derive(Debug, Serialize)]
pub struct Exported {
    pub file: PathBuf,
    pub rules: usize,
    #[serde(rename = "changed")]
    pub is_changed: bool,
}

/// Rules for every project are the person's own, and stay out of a file that a team shares.
pub fn export(engine: &Engine, folder: &Path, file: Option<PathBuf>) -> Result<Exported> {
    let project = Project::at(folder);
    let mut rules = in_force::all(engine)?;
    rules.retain(|rule| rule.is_first_hand && rule.holds_in(&project));
    let lines: Vec<String> = distinct(rules).iter().rev().map(line).collect();
    let file = file.unwrap_or_else(|| instructions_in(repository_of(folder).unwrap_or(folder)));
    let is_changed = write_block(&file, &lines)
        .map_err(|cause| ExportRefusal::Unwritable { file: file.display().to_string(), cause })?;
    Ok(Exported { file, rules: lines.len(), is_changed })
}

fn write_block(file: &Path, lines: &[String]) -> Result<bool, Obstacle> {
    // A file that `rewrite` makes is private, as settings are, and this one is for the whole team.
    if !lines.is_empty() && !file.exists() {
        fs::write(file, "")?;
    }
    let unpaired = || Obstacle::Syntax(format!("one `<!-- owed:rules` line must come before one `{CLOSING}`"));
    owed_setup::rewrite(file, |text| with_block(text, lines).ok_or_else(unpaired))
}

/// The file that has the block already, or else the usual one, unless there is only a host's own.
fn instructions_in(folder: &Path) -> PathBuf {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let of_hosts =
        entries.filter(|entry| owed_hosts::is_instructions(&entry.file_name().to_string_lossy().to_lowercase()));
    let mut files: Vec<PathBuf> = of_hosts.map(|entry| entry.path()).collect();
    files.sort();
    files.insert(0, folder.join(USUAL_FILE));
    let has_block = |file: &&PathBuf| fs::read_to_string(file).is_ok_and(|text| text.contains(CLOSING));
    files.iter().find(has_block).or_else(|| files.iter().find(|file| file.exists())).unwrap_or(&files[0]).clone()
}

/// A rule's words must not open a comment, which would hide the rest of the file.
fn line(rule: &Rule) -> String {
    format!("- {}", printable(&one_line(&rule.standing.text)).replace("<!--", r"\<!--"))
}

/// With no lines, the block goes. `None` if its marks do not pair up.
fn with_block(text: &str, lines: &[String]) -> Option<String> {
    let (mark, text) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let old: Vec<&str> = text.split_inclusive('\n').collect();
    let places =
        |opening: &str| (0..old.len()).filter(|&at| old[at].trim_start().starts_with(opening)).collect::<Vec<_>>();
    let (before, after) = match (&places("<!-- owed:rules")[..], &places(CLOSING)[..]) {
        (&[first], &[last]) if first < last => (old[..first].concat(), old[last + 1..].concat()),
        ([], []) if lines.is_empty() || text.is_empty() => (text.to_owned(), String::new()),
        ([], []) => (format!("{text}{}", newline.repeat(1 + usize::from(!text.ends_with('\n')))), String::new()),
        _ => return None,
    };
    if lines.is_empty() {
        // The blank line that came with the block goes with it.
        let had_block = before.len() + after.len() < text.len();
        let shorter = before.strip_suffix(newline).filter(|rest| had_block && rest.ends_with('\n'));
        return Some(format!("{mark}{}{after}", shorter.unwrap_or(&before)));
    }
    let block = [OPENING, HEADING, "", &lines.join(newline), CLOSING, ""].join(newline);
    Some(format!("{mark}{before}{block}{after}"))
}
