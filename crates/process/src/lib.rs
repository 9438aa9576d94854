//! Runs a program within limits of time and output, and leaves nothing of its process group behind.
//!
//! Give it files rather than pipes for its streams, so that neither side can ever block on the other.

mod other;
pub mod strays;
#[cfg(unix)]
mod tether;

use std::fs::File;
use std::io;
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

pub use self::other::{Process, parent_id};
#[cfg(unix)]
pub use self::tether::Tether;

const POLL: Duration = Duration::from_millis(10);
/// How long a program has to end by itself once it is asked to.
const GRACE: Duration = Duration::from_secs(2);

pub struct Limits<'a> {
    pub time: Duration,
    /// The files that it writes to, none of which may outgrow `output_bytes`.
    pub outputs: &'a [&'a File],
    pub output_bytes: u64,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Exited(ExitStatus),
    TimedOut,
    Flooded,
    Cancelled,
}

/// As [`run`], and the group also ends if this process is interrupted or killed.
pub fn run_tethered(command: Command, limits: &Limits<'_>) -> io::Result<End> {
    #[cfg(unix)]
    {
        let mut tether = Tether::for_group()?;
        run_reporting_group(command, limits, |group| tether.tie(group))
    }
    #[cfg(not(unix))]
    run(command, limits)
}

pub fn run(command: Command, limits: &Limits<'_>) -> io::Result<End> {
    run_reporting_group(command, limits, |_| Ok(()))
}

/// As [`run`], and `started` gets the group's id.
pub fn run_reporting_group(
    command: Command,
    limits: &Limits<'_>,
    started: impl FnOnce(u32) -> io::Result<()>,
) -> io::Result<End> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    let mut child = command.spawn()?;
    let end = started(child.id()).and_then(|()| watch(child.as_mut(), limits));
    #[cfg(unix)]
    if !matches!(end, Ok(End::Exited(_))) {
        ask_to_end(child.as_mut());
    }
    // This fails only if the group has already ended.
    child.kill().ok();
    end
}

fn watch(child: &mut dyn ChildWrapper, limits: &Limits<'_>) -> io::Result<End> {
    let started = Instant::now();
    loop {
        let status = child.try_wait()?;
        for output in limits.outputs {
            if output.metadata()?.len() > limits.output_bytes {
                return Ok(End::Flooded);
            }
        }
        match status {
            Some(status) => return Ok(End::Exited(status)),
            None if started.elapsed() > limits.time => return Ok(End::TimedOut),
            None if (limits.is_cancelled)() => return Ok(End::Cancelled),
            None => thread::sleep(POLL),
        }
    }
}

/// Sends SIGTERM and waits a little, since an agent's commands have their own groups, which only the agent can end.
#[cfg(unix)]
fn ask_to_end(child: &mut dyn ChildWrapper) {
    const SIGTERM: i32 = 15;
    let asked = Instant::now();
    child.signal(SIGTERM).ok();
    while matches!(child.try_wait(), Ok(None)) && asked.elapsed() < GRACE {
        thread::sleep(POLL);
    }
}

/// Runs a line as the system's shell would.
pub fn shell(line: &str) -> Command {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, line]);
    command
}
