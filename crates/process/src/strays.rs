//! Finds and ends the processes that have left a program's process group, as a daemon does. It reads `/proc`, so on
//! other systems than Linux it finds none.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, process, thread};

use crate::{GRACE, POLL};

/// A process bears a mark if this variable holds the mark's path, or if it has that file open for writing as
/// [`MARK_DESCRIPTOR`]. Both are inherited, and a daemon that drops one seldom drops the other.
pub const MARK_VARIABLE: &str = "OWED_RUN_MARK";
pub const MARK_DESCRIPTOR: u8 = 9;

const KILL_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    pub group: u32,
    pub name: String,
}

/// Ends the processes that bear `mark`, an absolute path without links. Returns each, and whether it has ended.
pub fn end_marked(mark: &Path) -> Vec<(Process, bool)> {
    let (mut seen, started) = (Vec::<Process>::new(), Instant::now());
    loop {
        // A process may start another as it ends, so each round looks again.
        let alive = processes(|entry| bears(entry, mark));
        let is_overdue = started.elapsed() > GRACE;
        for process in &alive {
            let is_new = seen.iter().all(|known| known.id != process.id);
            if is_new || is_overdue {
                signal(process.id, is_overdue);
            }
            seen.extend(is_new.then(|| process.clone()));
        }
        if alive.is_empty() || started.elapsed() > GRACE + KILL_PATIENCE {
            let has_ended = |process: &Process| alive.iter().all(|left| left.id != process.id);
            return seen.iter().map(|process| (process.clone(), has_ended(process))).collect();
        }
        thread::sleep(POLL);
    }
}

/// The processes whose current folder is in `folder`. That does not show who started them.
pub fn working_in(folder: &Path) -> Vec<Process> {
    let Ok(folder) = folder.canonicalize() else { return Vec::new() };
    processes(|entry| fs::read_link(entry.join("cwd")).is_ok_and(|current| current.starts_with(&folder)))
}

/// The other processes whose entry in `/proc` passes the test.
fn processes(is_wanted: impl Fn(&Path) -> bool) -> Vec<Process> {
    let read = |entry: PathBuf| {
        let id = entry.file_name().and_then(OsStr::to_str)?.parse().ok()?;
        if id == process::id() || !is_wanted(&entry) {
            return None;
        }
        // "ID (NAME) STATE PARENT GROUP …", where the name may have brackets of its own.
        let status = String::from_utf8_lossy(&fs::read(entry.join("stat")).ok()?).into_owned();
        let (name, rest) = status.split_once('(')?.1.rsplit_once(')')?;
        Some(Process { id, group: rest.split_whitespace().nth(2)?.parse().ok()?, name: name.to_owned() })
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| read(entry.path())).collect()
}

fn bears(entry: &Path, mark: &Path) -> bool {
    let variable = [MARK_VARIABLE.as_bytes(), b"=", mark.as_os_str().as_encoded_bytes()].concat();
    let descriptor = entry.join(format!("fd/{MARK_DESCRIPTOR}"));
    // A backup or a search may come to read the file, but only a process that inherited it has it open for writing.
    let holds_it = fs::read_link(&descriptor).is_ok_and(|file| file == mark)
        && fs::symlink_metadata(&descriptor).is_ok_and(|link| !link.permissions().readonly());
    holds_it || fs::read(entry.join("environ")).is_ok_and(|all| all.split(|&byte| byte == 0).any(|it| it == variable))
}

#[cfg(target_os = "linux")]
fn signal(id: u32, by_force: bool) {
    use nix::sys::signal::{Signal, kill};
    let signal = if by_force { Signal::SIGKILL } else { Signal::SIGTERM };
    // If this fails, the process has ended or the next look finds it.
    kill(nix::unistd::Pid::from_raw(id.cast_signed()), signal).ok();
}

#[cfg(not(target_os = "linux"))]
fn signal(_: u32, _: bool) {}
