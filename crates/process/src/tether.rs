//! Clearing up after this process, however it ends.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// This script reads the group's id from its first line of input, and ends the group when its input closes.
const END_GROUP: &str = r#"read -r group || exit
read -r _; kill -s TERM -- "-$group"; sleep 1; kill -s KILL -- "-$group""#;
/// This script sleeps before it removes the folder, so that the groups that write there have been ended.
const REMOVE_FOLDER: &str = r#"read -r _; sleep 2; rm -rf -- "$1""#;

/// A shell that reads a pipe which only this process holds open. When this process dies, even by `kill -9`, the read
/// returns and the shell does its job. Dropping the tether calls that off.
#[derive(Debug)]
pub struct Tether(Child);

impl Tether {
    /// Removes a temporary folder, if this process is ended before it can.
    pub fn removing(folder: &Path) -> io::Result<Self> {
        Self::spawn(REMOVE_FOLDER, Some(&std::path::absolute(folder)?))
    }

    /// Start it before the program, so that the program runs untethered for only an instant.
    pub(crate) fn for_group() -> io::Result<Self> {
        Self::spawn(END_GROUP, None)
    }

    pub(crate) fn tie(&mut self, group: u32) -> io::Result<()> {
        self.0.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(format!("{group}\n").as_bytes()))
    }

    fn spawn(script: &str, argument: Option<&Path>) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        // In a group of its own it outlives Ctrl-C.
        shell.args(["-c", script, "sh"]).args(argument).current_dir("/").process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        // These fail only if the shell has already ended.
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
