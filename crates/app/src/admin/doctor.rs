//! What owed finds on this machine, and what to fix. It syncs nothing, and no fault keeps it from reporting the rest.

mod host;
pub(super) mod store;

use std::path::Path;

use jiff::Timestamp;
use owed_engine::is_unknown_kind;
use owed_ledger::count;
use owed_setup::{HostSettings, Service};
use owed_store::SkippedLine;
use serde::Serialize;

use crate::environment::Environment;
use crate::hook::{Fault, Trace};
use crate::settings::Settings;

const EXAMPLES_MAX: usize = 3;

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
        let skipped = store::examine(&mut report.topic("store"), store);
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
