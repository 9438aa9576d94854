//! `owed inbox` on a real terminal. `.ci/run` installs tmux, and runs the tests that need it.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use crate::harness::{Home, OWED};
use crate::project::wait_until;
use crate::script::{Host, Script};

/// A shell on an 80 by 24 terminal, under a tmux server that has no other.
struct Terminal<'a>(&'a Home);

impl<'a> Terminal<'a> {
    /// The shell notes the terminal's settings before and after, and the inbox's process id.
    fn with_inbox(home: &'a Home, variables: &str) -> Self {
        let inbox = format!("{variables} sh -c 'echo $$ > pid; exec {OWED} inbox'");
        let line = format!("stty -g > before; echo Underneath; {inbox}; stty -g > after; exec sleep 600");
        let terminal = Self(home);
        terminal.tmux(&["new-session", "-d", "-x", "80", "-y", "24", &line]);
        terminal.wait_for("q quit");
        terminal
    }

    fn tmux(&self, args: &[&str]) -> String {
        let mut tmux = self.0.command("tmux");
        self.0.finish(tmux.env("LANG", "C.UTF-8").arg("-S").arg(self.0.path("socket")).args(args), "").stdout
    }

    fn wait_for(&self, words: &str) {
        wait_until(|| self.tmux(&["capture-pane", "-p"]).contains(words));
    }

    fn press(&self, key: &str) {
        // An answer is taken only once its item could have been read.
        sleep(Duration::from_millis(600));
        self.tmux(&["send-keys", key]);
    }

    fn assert_is_restored(&self) {
        let read = |name| fs::read_to_string(self.0.path(name)).unwrap_or_default();
        wait_until(|| !read("after").is_empty());
        assert_eq!(read("after"), read("before"));
        assert_eq!(self.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]).trim(), "0 1");
        self.wait_for("Underneath");
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

fn asking(home: &Home, id: &str, words: &str) {
    Script::new(Host::ClaudeCode, id).minutes_ago(1).person("Tidy up the repository.").agent(words).save(home);
}

#[test]
fn it_is_refused_without_the_persons_terminal() {
    let ran = Home::new().run(&["inbox"]);
    assert_eq!((ran.status, ran.stderr.contains("needs your terminal")), (1, true));
}

#[test]
#[ignore = "needs tmux"]
fn under_tmux_an_item_is_answered_a_new_one_arrives_and_the_terminal_is_given_back() {
    let home = Home::new();
    asking(&home, "one", "I found **three** stale branches. Want me to delete them?");
    let terminal = Terminal::with_inbox(&home, "");
    terminal.wait_for("I found three stale branches.");
    assert!(terminal.tmux(&["capture-pane", "-pe"]).contains("38;5;"), "it has no colour");
    terminal.press("n");
    terminal.wait_for("All clear");
    assert_eq!(home.item("delete them")["outcome"], "declined");

    asking(&home, "two", "The lock file is out of date. Shall I refresh it?");
    terminal.wait_for("Shall I refresh it?");
    terminal.press("Tab");
    terminal.wait_for("needs you");
    terminal.press("q");
    terminal.assert_is_restored();
}

#[test]
#[ignore = "needs tmux"]
fn under_tmux_it_honours_no_color_and_a_signal_gives_the_terminal_back() {
    let home = Home::new();
    asking(&home, "one", "Want me to force-push it?");
    let terminal = Terminal::with_inbox(&home, "NO_COLOR=1");
    assert!(!terminal.tmux(&["capture-pane", "-pe"]).contains("38;5;"));
    assert_eq!(home.finish(home.command("sh").args(["-c", "kill -TERM $(cat pid)"]), "").status, 0);
    terminal.assert_is_restored();
}

#[test]
#[ignore = "needs tmux"]
fn under_tmux_it_ends_when_its_terminal_is_closed() {
    let home = Home::new();
    asking(&home, "one", "Want me to force-push it?");
    drop(Terminal::with_inbox(&home, ""));
    let program = format!("/proc/{}/exe", fs::read_to_string(home.path("pid")).unwrap().trim());
    wait_until(|| fs::read_link(&program).is_err());
}
