//! An interactive client under tmux. Only there does the host record a prompt as the person's own.

use std::cell::Cell;
use std::ffi::OsStr;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::client::{Client, Host};
use crate::eventually;

const BUSY: [&str; 2] = ["esc to interrupt", "esc to cancel"];
/// Codex and Gemini CLI take an Enter that follows other keys at once for part of a paste.
const PAUSE_BEFORE_ENTER: Duration = Duration::from_millis(300);
/// How long a key gets to show its effect before it counts as dropped.
const KEY_PATIENCE: Duration = Duration::from_secs(2);

pub(crate) struct Terminal<'a> {
    pub(crate) client: &'a Client,
    /// Holds the socket of a tmux server that has no other terminal.
    folder: TempDir,
}

impl<'a> Terminal<'a> {
    /// Starts the client, and waits until it takes input.
    pub(crate) fn open(client: &'a Client) -> Self {
        let (arguments, ready): (&[&str], _) = match client.host {
            Host::ClaudeCode => (&["--permission-mode", "manual"], "❯"),
            Host::Codex => (&[], "Ask Codex"),
            Host::GeminiCli => (&[], "Type your message"),
        };
        let terminal = Self::launch(client, arguments);
        if client.host == Host::Codex {
            terminal.trust_hooks();
        }
        terminal.wait_for(ready);
        terminal
    }

    /// Starts the client with these arguments, and waits for nothing.
    pub(crate) fn launch(client: &'a Client, arguments: &[&str]) -> Self {
        Self::running(client, client.program().get_program(), arguments)
    }

    /// Starts any program, with the client's environment.
    pub(crate) fn running(client: &'a Client, program: impl AsRef<OsStr>, arguments: &[&str]) -> Self {
        let terminal = Self { client, folder: tempfile::tempdir().unwrap() };
        let mut tmux = terminal.tmux();
        client.run(tmux.args(["new-session", "-d", "-x", "200", "-y", "150"]).arg(program).args(arguments));
        terminal
    }

    /// Answers the dialog with which Codex opens when it has new hooks.
    pub(crate) fn trust_hooks(&self) {
        self.wait_for("Trust all and continue");
        self.press_until("Down", "the second choice", |screen| screen.contains("› 2."));
        self.press("Enter");
    }

    /// Types one line as the person, once the client is idle, and sends it.
    pub(crate) fn submit(&self, line: &str) {
        self.draft(line);
        self.send(line);
    }

    /// Types one line, once the client is idle, and leaves it in the input box.
    pub(crate) fn draft(&self, line: &str) {
        self.wait_until_idle();
        self.client.run(self.tmux().args(["send-keys", "-l", "--", line]));
        self.wait_until("the typed line", |screen| self.is_in_input(screen, line));
    }

    pub(crate) fn wait_until_idle(&self) {
        self.wait_until("an idle client", |screen| !BUSY.iter().any(|words| screen.contains(words)));
    }

    /// Sends the line that was drafted.
    pub(crate) fn send(&self, line: &str) {
        if self.client.host != Host::ClaudeCode {
            thread::sleep(PAUSE_BEFORE_ENTER);
        }
        self.press("Enter");
        self.wait_until("the line to be sent", |screen| !self.is_in_input(screen, line));
    }

    /// The id of the process that the terminal was started with.
    pub(crate) fn process(&self) -> u64 {
        self.client.run(self.tmux().args(["display-message", "-p", "#{pane_pid}"])).trim().parse().unwrap()
    }

    /// A key by tmux's name for it: `Enter`, `Down`, `Escape`.
    pub(crate) fn press(&self, key: &str) {
        self.client.run(self.tmux().args(["send-keys", key]));
    }

    /// Presses a key until it has its effect, since clients drop the keys that come just as a dialog opens.
    #[track_caller]
    pub(crate) fn press_until(&self, key: &str, what: &str, holds: impl Fn(&str) -> bool) {
        let pressed = Cell::new(None::<Instant>);
        self.wait_until(what, |screen| {
            let has_worked = holds(screen);
            if !has_worked && pressed.get().is_none_or(|at| at.elapsed() > KEY_PATIENCE) {
                self.press(key);
                pressed.set(Some(Instant::now()));
            }
            has_worked
        });
    }

    /// The screen, once it shows `text`.
    #[track_caller]
    pub(crate) fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contains(text))
    }

    pub(crate) fn capture(&self) -> String {
        String::from_utf8_lossy(&self.tmux().args(["capture-pane", "-p", "-J"]).output().unwrap().stdout).into_owned()
    }

    #[track_caller]
    fn wait_until(&self, what: &str, holds: impl Fn(&str) -> bool) -> String {
        let screen = eventually(|| Some(self.capture()).filter(|screen| holds(screen)));
        screen.unwrap_or_else(|| panic!("waited in vain for {what}:\n{}", self.capture().trim_end()))
    }

    /// Earlier prompts are echoed with the same sign as the input box, which comes last, or in Claude Code under a rule.
    fn is_in_input(&self, screen: &str, line: &str) -> bool {
        let input = if self.client.host == Host::ClaudeCode {
            let mut pairs = screen.lines().zip(screen.lines().skip(1));
            pairs.find(|(above, line)| above.starts_with('─') && line.starts_with('❯')).map(|(_, line)| line)
        } else {
            screen.lines().rfind(|line| line.trim_start().starts_with(['›', '>']))
        };
        let start: String = line.chars().take(40).collect();
        input.is_some_and(|input| input.contains(start.trim()))
    }

    fn tmux(&self) -> Command {
        let mut command = self.client.command("tmux");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(self.folder.path().join("socket"));
        command
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        // The socket is this test's own, so nothing else ends with it.
        let _ = self.tmux().arg("kill-server").output();
    }
}
