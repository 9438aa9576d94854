//! What owed finds on this machine, and what to fix. It syncs nothing, and no fault keeps it from reporting the rest.

mod host;

use std::path::Path;

use jiff::Timestamp;
use owed_engine::{Engine, Error, Result, is_unknown_kind};
use owed_ledger::count;
use owed_setup::{HostSettings, Service};
use owed_store::{SkippedLine, copies_beside};
use serde::Serialize;

use super::kinds::inspect;
use crate::environment::Environment;
use crate::hook::{self, Fault, Trace};
use crate::settings::Settings;

const EXAMPLES_MAX: usize = 3;
pub(super) const IF_EMPTIED: &str = "if it held a ledger, put a backup in its place, or `owed import` an export";

#[derive(Debug, Serialize)]
pub struct Report {
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    /// `settings`, `store`, `transcripts`, `service`, `hooks`, or a host's name.
    pub topic: &'static str,
    pub status: Status,
    pub text: String,
    /// When it happened, for a hook's call or fault.
    pub at: Option<Timestamp>,
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Ok,
    /// Worth knowing, and perhaps intended.
    Note,
    Problem,
}

/// Adds checks under one topic.
struct Topic<'a> {
    name: &'static str,
    checks: &'a mut Vec<Check>,
}

impl Report {
    pub fn examine(environment: &Environment, store: &Path, now: Timestamp) -> Self {
        let mut report = Self { checks: Vec::new() };
        let settings = settings(&mut report.topic("settings"), &environment.settings);
        let skipped = self::store(&mut report.topic("store"), store);
        for copy in copies_beside(store) {
            let text = format!("{} holds a copy from a recovery, which `owed forget` does not reach", copy.display());
            report.topic("store").note(text, "delete that folder once you miss nothing");
        }
        transcripts(&mut report.topic("transcripts"), &settings, environment, &skipped);
        if let Some(service) = Service::of_process(&environment.home).filter(Service::is_installed) {
            report.topic("service").add(Status::Ok, format!("{} runs `owed watch`", service.path().display()));
        }
        for host in HostSettings::all(&environment.home) {
            host::examine(&mut report.topic(host.name), &host, environment, store, now);
        }
        for fault in Trace::beside(store).faults().iter().filter(|fault| fault.host == Fault::UNKNOWN_HOST) {
            host::fault(&mut report.topic("hooks"), fault, None, now);
        }
        report
    }

    pub fn problems(&self) -> usize {
        self.checks.iter().filter(|check| check.status == Status::Problem).count()
    }

    fn topic(&mut self, name: &'static str) -> Topic<'_> {
        Topic { name, checks: &mut self.checks }
    }
}

impl Topic<'_> {
    fn add(&mut self, status: Status, text: impl Into<String>) -> &mut Check {
        self.checks.push_mut(Check { topic: self.name, status, text: text.into(), at: None, fix: None })
    }

    fn problem(&mut self, text: impl Into<String>, fix: impl Into<String>) {
        self.add(Status::Problem, text).fix = Some(fix.into());
    }

    fn note(&mut self, text: impl Into<String>, fix: impl Into<String>) {
        self.add(Status::Note, text).fix = Some(fix.into());
    }
}

fn settings(topic: &mut Topic<'_>, path: &Path) -> Settings {
    let loaded = Settings::load(path);
    match &loaded {
        Ok(_) if path.exists() => drop(topic.add(Status::Ok, path.display().to_string())),
        Ok(_) => drop(topic.add(Status::Ok, format!("the defaults, since there is no {}", path.display()))),
        Err(error) => topic.problem(error.to_string(), error.hint()),
    }
    loaded.unwrap_or_default()
}

/// Returns the lines that syncs have skipped.
fn store(topic: &mut Topic<'_>, path: &Path) -> Vec<SkippedLine> {
    let shown = path.display();
    if path.try_exists().is_ok_and(|exists| !exists) {
        topic.note(format!("{shown} does not exist yet"), "run `owed`, which creates it");
        return Vec::new();
    }
    if is_empty_file(path) {
        topic.note(format!("{shown} is empty, so the next command starts a new ledger in it"), IF_EMPTIED);
        return Vec::new();
    }
    let contents = || -> Result<_> {
        // A lock that outlasts a hook's patience is a fault.
        let engine = Engine::open(path, hook::PATIENCE)?;
        let store = engine.store();
        store.examine(inspect)?;
        Ok((store.heads()?.len(), store.skipped_lines()?))
    };
    match contents() {
        Ok((conversations, skipped)) => {
            let megabytes = path.metadata().map_or(0, |file| file.len()) as f64 / 1e6;
            topic.add(
                Status::Ok,
                format!("{shown} is sound: {}, {megabytes:.1} MB", count(conversations, "conversation")),
            );
            return skipped;
        }
        Err(ref error @ Error::Store(ref cause)) => topic.problem(format!("cannot use {shown}: {cause}"), error.hint()),
        Err(error) => topic.problem(error.to_string(), error.hint()),
    }
    Vec::new()
}

/// A new store also starts as this, so the other commands must take it.
pub(super) fn is_empty_file(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0)
}

fn transcripts(topic: &mut Topic<'_>, settings: &Settings, environment: &Environment, skipped: &[SkippedLine]) {
    let (usual, mut total) = (environment.host_folders(), 0);
    for folder in settings.transcript_folders(environment) {
        if folder.is_file() && usual.contains(&folder) {
            total += 1;
            topic.add(Status::Ok, folder.display().to_string());
        }
        if !folder.is_dir() {
            if !usual.contains(&folder) {
                topic.problem(format!("{} is not a folder", folder.display()), "mend `folders` in the settings");
            }
            continue;
        }
        let found = owed_hosts::find(&folder);
        total += found.files.len();
        topic.add(Status::Ok, format!("{} in {}", count(found.files.len(), "file"), folder.display()));
        for (path, error) in found.unreadable.iter().take(EXAMPLES_MAX) {
            topic.problem(format!("cannot read {}: {error}", path.display()), "check its permissions");
        }
    }
    if total == 0 {
        topic.note("none found", "talk to an agent first, or name a folder with `owed sync PATH`");
    }
    let (unknown, skipped): (Vec<_>, Vec<_>) = skipped.iter().partition(|line| is_unknown_kind(line));
    if !unknown.is_empty() {
        topic.add(Status::Ok, format!("passed over {} of kinds that are newer than owed", count(unknown.len(), "row")));
    }
    if !skipped.is_empty() {
        let fix = "each costs only itself; if there are many, the host's format may be newer than this owed";
        topic.note(format!("{} could not be read", count(skipped.len(), "line")), fix);
    }
    for SkippedLine { path, line, reason } in skipped.iter().take(EXAMPLES_MAX) {
        topic.add(Status::Note, format!("{path}:{line}: {reason}"));
    }
}
