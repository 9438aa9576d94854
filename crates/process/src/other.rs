//! Processes that we did not start, such as an agent's. They are only ever looked at.

use std::iter::successors;

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// Start times are worked out from the boot time, which shifts when the clock is set.
const START_SLACK_SECONDS: u64 = 30;
const ANCESTORS_MAX: usize = 32;
const SHELLS: [&str; 9] = ["sh", "dash", "bash", "zsh", "fish", "ksh", "cmd", "powershell", "pwsh"];

/// An id alone may be given to another process later, so the start time goes with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub id: u32,
    /// In seconds since 1970.
    pub started: u64,
}

impl Process {
    pub fn with_id(id: u32) -> Option<Self> {
        look_at(id, |process| Self { id, started: process.start_time() })
    }

    /// The process that started this one, through any shells, if its program or its script has `name` in its name.
    pub fn caller_named(name: &str) -> Option<Self> {
        let is_shell = |id: &u32| name_of(*id).is_some_and(|name| SHELLS.contains(&name.trim_end_matches(".exe")));
        let id = ancestors(std::process::id()).skip(1).find(|id| !is_shell(id))?;
        let is_named = |process: &sysinfo::Process| {
            let words = process.cmd().iter().map(|word| word.to_string_lossy());
            words.filter(|word| !word.starts_with('-')).take(2).any(|word| word.contains(name))
        };
        look_at(id, is_named)?.then(|| Self::with_id(id))?
    }

    pub fn is_running(self) -> bool {
        Self::with_id(self.id).is_some_and(|now| now.started.abs_diff(self.started) <= START_SLACK_SECONDS)
    }

    pub fn has_argument(self, argument: &str) -> bool {
        look_at(self.id, |process| process.cmd().iter().any(|word| word == argument)).unwrap_or(false)
    }

    /// As after Ctrl-Z.
    pub fn is_suspended(self) -> bool {
        look_at(self.id, |process| process.status() == ProcessStatus::Stop).unwrap_or(false)
    }

    /// Whether it is the process `ancestor`, or was started under it.
    pub fn descends_from(self, ancestor: u32) -> bool {
        ancestors(self.id).any(|id| id == ancestor)
    }

    /// Whether a process under this one, started at `since` or later, has a command line that `is_meant`.
    pub fn has_started(self, since: u64, is_meant: impl Fn(&str) -> bool) -> bool {
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, with_command());
        let is_under = |process: &sysinfo::Process| {
            let parents = successors(process.parent(), |&id| system.process(id)?.parent());
            parents.take(ANCESTORS_MAX).any(|id| id.as_u32() == self.id)
        };
        // Start times are rounded down twice.
        let mut recent = system.processes().values().filter(|process| process.start_time() + 2 >= since);
        recent.any(|process| is_under(process) && is_meant(&process.cmd().join(" ".as_ref()).to_string_lossy()))
    }
}

/// The id of the process that started this one.
pub fn parent_id() -> Option<u32> {
    ancestors(std::process::id()).nth(1)
}

/// `id`, its parent, and so on.
fn ancestors(id: u32) -> impl Iterator<Item = u32> {
    successors(Some(id), |&id| look_at(id, |process| process.parent())?.map(Pid::as_u32)).take(ANCESTORS_MAX)
}

fn name_of(id: u32) -> Option<String> {
    look_at(id, |process| process.name().to_string_lossy().into_owned())
}

/// `None` if there is no such process, or it has ended and is yet to be waited for.
fn look_at<T>(id: u32, take: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let (mut system, id) = (System::new(), Pid::from_u32(id));
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, with_command());
    system.process(id).filter(|it| !matches!(it.status(), ProcessStatus::Zombie | ProcessStatus::Dead)).map(take)
}

fn with_command() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always)
}
