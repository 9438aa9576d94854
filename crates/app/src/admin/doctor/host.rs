//! Whether a host is set up, and whether its hooks really fire.

use std::path::{Path, PathBuf};
use std::{fs, slice};

use jiff::{SignedDuration, Timestamp};
use owed_hosts::hook::Form;
use owed_setup::{HostSettings, Launch, Plan, is_same_program, on_path};

use super::{Status, Topic};
use crate::environment::Environment;
use crate::hook::{Fault, Trace};

/// An older fault is history.
const FAULT_AGE_MAX: SignedDuration = SignedDuration::from_hours(7 * 24);

pub(super) fn examine(
    topic: &mut Topic<'_>,
    host: &HostSettings,
    environment: &Environment,
    store: &Path,
    now: Timestamp,
) {
    if !host.is_found() {
        topic.add(Status::Note, format!("not found: there is no {}", host.files.folder.display()));
        return;
    }
    let launch = host.installed();
    let is_set_up = launch.is_some() || host.has_plugin();
    match &launch {
        _ if host.has_plugin() => plugin(topic, host, launch.is_some()),
        Some(launch) => installation(topic, host, launch),
        None => absence(topic, host),
    }
    if let Some(setting) = host.hooks_switched_off_by().filter(|_| is_set_up) {
        topic.problem(format!("hooks are switched off by `{setting}`"), "remove that setting");
    }
    if host.has_refused_comment() {
        topic.problem(format!("it ignores {}, which has a comment", host.files.hooks.display()), "remove the comments");
    }
    if let Some(advice) = host.task_list_advice() {
        topic.note("its agents keep no task list by default, so only promises in their own words are followed", advice);
    }
    // The plugin names no store, and takes the one in the host's environment, which is usually this one.
    let named = launch.map(|launch| launch.store.map_or_else(|| environment.default_store(), PathBuf::from));
    let their_store = named.unwrap_or_else(|| store.to_owned());
    if !is_same_file(&their_store, store) {
        let fix = "give `owed` and `owed setup` the same --store or OWED_STORE";
        topic.note(format!("its hooks were set up with another store, {}", their_store.display()), fix);
    }
    calls(topic, host, is_set_up, &[Trace::beside(&their_store), Trace::beside(store)], now);
}

fn absence(topic: &mut Topic<'_>, host: &HostSettings) {
    topic.note("not set up, so its agents get no reminders", setup_command(host));
    for failure in Plan::remove(slice::from_ref(host)).failures {
        topic.problem(failure.error, failure.hint);
    }
}

fn plugin(topic: &mut Topic<'_>, host: &HostSettings, is_also_set_up: bool) {
    match on_path() {
        Some(program) => drop(topic.add(Status::Ok, format!("the plugin runs {}", program.display()))),
        None => topic.problem("the plugin needs `owed` on the PATH", "add the binary's folder to the PATH"),
    }
    if is_also_set_up {
        topic.note("the settings install owed a second time", format!("run `owed setup {} --remove`", host.name));
    }
}

fn installation(topic: &mut Topic<'_>, host: &HostSettings, launch: &Launch) {
    let program = launch.program.as_str();
    let found =
        if program == "owed" { on_path() } else { Some(PathBuf::from(program)).filter(|path| is_program(path)) };
    let Some(found) = found else {
        return topic.problem(format!("set up to run {program}, which is gone or cannot be run"), setup_command(host));
    };
    let plan = Plan::install(slice::from_ref(host), launch);
    if plan.changes.is_empty() && plan.failures.is_empty() {
        let parts = match host.files.form {
            Form::Settings { .. } => "hooks, MCP server and skills are in place, and run",
            Form::Hooks(_) => "hooks are in place, and run",
            Form::Script(_) => "the plugin is in place, and runs",
        };
        topic.add(Status::Ok, format!("{parts} {program}"));
    }
    for change in plan.changes {
        if change.only_adds_live_hooks(launch) {
            topic.note(format!("its hooks work, and setup would add more, which {}", gains(host)), setup_command(host));
        } else {
            topic.problem(format!("{} is incomplete or out of date", change.path.display()), setup_command(host));
        }
    }
    for failure in plan.failures {
        topic.problem(failure.error, failure.hint);
    }
    if std::env::current_exe().is_ok_and(|running| !is_same_program(&running, &found)) {
        topic.note(format!("{program} is another copy of owed than this one"), setup_command(host));
    }
}

fn gains(host: &HostSettings) -> &'static str {
    match host.files.form {
        Form::Settings { layout, .. } if layout.waiting.is_some() => {
            "hold calls to your rules, tell at once when an agent is blocked, has failed or has ended, and let your answers wake an idle one"
        }
        _ => "hold calls to your rules, and tell at once when an agent is blocked or has ended",
    }
}

fn calls(topic: &mut Topic<'_>, host: &HostSettings, is_set_up: bool, traces: &[Trace], now: Timestamp) {
    let fired: Vec<_> = traces.iter().flat_map(Trace::fired).filter(|fired| fired.host == host.name).collect();
    let latest = fired.iter().map(|fired| fired.at).max();
    let faults = traces.iter().flat_map(Trace::faults).filter(|fault| fault.host == host.name);
    let last_fault = faults.max_by_key(|fault| fault.at);
    if latest.is_some() {
        for event in host.hooks.events {
            match fired.iter().filter(|fired| fired.event == event).map(|fired| fired.at).max() {
                Some(at) => topic.add(Status::Ok, format!("{event} last fired")).at = Some(at),
                None => drop(topic.add(Status::Note, format!("{event} has not fired yet"))),
            }
        }
    } else if is_set_up && last_fault.is_none() {
        topic.note("no hook has fired yet", host.hooks.setup.next_step);
    }
    if let Some(last_fault) = last_fault {
        fault(topic, &last_fault, latest, now);
    }
}

/// A fault is a problem until a hook of that host has gone well again, or setup has run.
pub(super) fn fault(topic: &mut Topic<'_>, fault: &Fault, last_fired: Option<Timestamp>, now: Timestamp) {
    if now.duration_since(fault.at) < FAULT_AGE_MAX {
        let status = if last_fired > Some(fault.at) { Status::Note } else { Status::Problem };
        let check = topic.add(status, format!("a hook failed: {}", fault.error));
        (check.at, check.fix) = (Some(fault.at), Some(fault.hint.clone()));
    }
}

fn setup_command(host: &HostSettings) -> String {
    format!("run `owed setup {}`", host.name)
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let real = |path: &Path| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
    real(one) == real(other)
}

fn is_program(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| {
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&file) & 0o111 == 0 {
            return false;
        }
        file.is_file()
    })
}
