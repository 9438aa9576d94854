//! An interactive client under tmux. Only there does the host record a prompt as the person's own.

use std::process::Command;

use crate::client::Client;
use crate::eventually;

const PROMPT: &str = "❯";
const BUSY: &str = "esc to interrupt";

pub(crate) struct Terminal<'a> {
    client: &'a Client,
}

impl<'a> Terminal<'a> {
    /// Starts the client with these arguments, and waits until it takes input.
    pub(crate) fn open(client: &'a Client, arguments: &[&str]) -> Self {
        let terminal = Self::launch(client, &[&["--permission-mode", "manual"], arguments].concat());
        terminal.wait_for(PROMPT);
        terminal
    }

    /// Starts any host's client, and waits for nothing. Only Claude Code takes [`Self::submit`].
    pub(crate) fn launch(client: &'a Client, arguments: &[&str]) -> Self {
        let terminal = Self { client };
        let mut tmux = terminal.tmux();
        tmux.args(["new-session", "-d", "-x", "200", "-y", "150"]).arg(client.program().get_program());
        client.run(tmux.args(arguments));
        terminal
    }

    /// Types one line as the person, once the client is idle, and sends it.
    pub(crate) fn submit(&self, line: &str) {
        self.wait_until("an idle client", |screen| !screen.contains(BUSY));
        self.client.run(self.tmux().args(["send-keys", "-l", "--", line]));
        let start: String = line.chars().take(40).collect();
        let is_typed = |screen: &str| input_line(screen).contains(start.trim());
        self.wait_until("the typed line", is_typed);
        self.press("Enter");
        self.wait_until("the line to be sent", |screen| !is_typed(screen));
    }

    /// A key by tmux's name for it: `Enter`, `Down`, `Escape`.
    pub(crate) fn press(&self, key: &str) {
        self.client.run(self.tmux().args(["send-keys", key]));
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

    fn tmux(&self) -> Command {
        let mut command = self.client.command("tmux");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(self.client.home.path("tmux.socket"));
        command
    }
}

/// The line under the rule that tops the input box. Earlier prompts are echoed with the same sign.
fn input_line(screen: &str) -> &str {
    let mut pairs = screen.lines().zip(screen.lines().skip(1));
    pairs.find(|(above, line)| above.starts_with('─') && line.starts_with(PROMPT)).map_or("", |(_, line)| line)
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        // The socket is this test's own, so nothing else ends with it.
        let _ = self.tmux().arg("kill-server").output();
    }
}
