//! An agent's tmux pane.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io, thread};

use owed_process::Process;
use serde::{Deserialize, Serialize};

/// Hosts take an Enter that follows other keys at once for part of a paste.
const PAUSE_BEFORE_ENTER: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pane {
    socket: String,
    pub(crate) id: String,
}

impl Pane {
    pub(super) fn of_process() -> Option<Self> {
        Some(Self { socket: own_socket()?, id: env::var("TMUX_PANE").ok().filter(|id| id.starts_with('%'))? })
    }

    /// Whether the process runs in it. A new tmux server gives out the same pane ids again.
    pub(crate) fn holds(&self, process: Process) -> bool {
        let shell = self.describe("#{pane_pid}").ok().and_then(|id| id.parse().ok());
        process.is_running() && shell.is_some_and(|shell| process.descends_from(shell))
    }

    /// Whether keys would reach the process, and not the shell or tmux's own copy mode.
    pub(crate) fn passes_keys_to(&self, process: Process) -> bool {
        let modes = self.describe("#{pane_in_mode}#{pane_synchronized}#{pane_input_off}");
        self.holds(process) && !process.is_suspended() && modes.is_ok_and(|modes| !modes.contains('1'))
    }

    pub(crate) fn title(&self) -> io::Result<String> {
        self.describe("#{pane_title}")
    }

    pub(crate) fn screen(&self) -> io::Result<String> {
        self.ask(&["capture-pane", "-p", "-t", &self.id])
    }

    /// Types one line, and presses Enter only if `may_send` still holds after the pause.
    pub(crate) fn type_line(&self, line: &str, may_send: impl Fn() -> bool) -> io::Result<()> {
        self.ask(&["send-keys", "-t", &self.id, "-l", "--", line])?;
        thread::sleep(PAUSE_BEFORE_ENTER);
        if !may_send() {
            return Err(io::Error::other("the agent stopped being idle"));
        }
        self.ask(&["send-keys", "-t", &self.id, "Enter"]).map(drop)
    }

    /// Makes it its session's current pane. At a terminal, it also shows that session there.
    pub(crate) fn show(&self, is_at_terminal: bool) -> io::Result<()> {
        self.ask(&["select-window", "-t", &self.id, ";", "select-pane", "-t", &self.id])?;
        if !is_at_terminal {
            return Ok(());
        }
        if own_socket().is_some_and(|own| own == self.socket) {
            return self.ask(&["switch-client", "-t", &self.id]).map(drop);
        }
        let status = self.tmux().args(["attach-session", "-t", &self.id]).env_remove("TMUX").status()?;
        if status.success() { Ok(()) } else { Err(io::Error::other(format!("tmux ended with {status}"))) }
    }

    fn describe(&self, format: &str) -> io::Result<String> {
        self.ask(&["display-message", "-p", "-t", &self.id, format])
    }

    fn ask(&self, arguments: &[&str]) -> io::Result<String> {
        let output = self.tmux().args(arguments).stdin(Stdio::null()).output()?;
        let said = |bytes| owed_files::text(bytes).text.trim_end().to_owned();
        if output.status.success() { Ok(said(&output.stdout)) } else { Err(io::Error::other(said(&output.stderr))) }
    }

    fn tmux(&self) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.args(["-u", "-S", &self.socket]);
        tmux
    }
}

/// `TMUX` holds the socket, the server's process id and the session, with commas between them.
fn own_socket() -> Option<String> {
    env::var("TMUX").ok()?.rsplitn(3, ',').last().map(str::to_owned)
}
