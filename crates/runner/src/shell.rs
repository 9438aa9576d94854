//! Runs one line of shell, and keeps the end of what it printed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use owed_process::{End, Limits};
use owed_transcripts::{host_variables, redact};

use crate::git::GIT_VARIABLES;
use crate::{Ending, Lock, RUN_VARIABLE, Ran};

/// A program that prints more is ended.
const OUTPUT_BYTES_MAX: u64 = 64 << 20;
const KEPT_BYTES_MAX: usize = 4000;
/// More is read than is kept, so that a secret which the cut would split is still recognised.
const READ_BYTES_MAX: u64 = 32_000;

/// Runs `$1` on the input in `$2`. Standard input is a pipe that only the runner holds open, so when the runner dies,
/// even by `kill -9`, the watcher's `read` returns and it ends the group. Standard output arrives as the lock that the
/// watcher holds until then.
const TETHER: &str = r#"exec 3<&0 <"$2" 4>&1 >&2
( (trap '' TERM; read -r _ <&3; kill -s TERM 0; sleep 1; kill -s KILL 0) >/dev/null 2>&1 & )
exec sh -c "$1" 3<&- 4>&-"#;

pub(crate) struct Shell<'a> {
    pub(crate) plan: &'a str,
    pub(crate) lock: &'a Lock,
    pub(crate) worktree: &'a Path,
}

impl Shell<'_> {
    /// `None` if the run was cancelled. `task` is an agent's unit and brief.
    pub(crate) fn run(&self, line: &str, time: Duration, task: Option<(&str, &str)>) -> io::Result<Option<Ran>> {
        let folder = &self.lock.folder;
        if folder.is_cancelled() {
            return Ok(None);
        }
        let (input, mut output) = (folder.path().join("input"), tempfile::tempfile_in(folder.path())?);
        File::create(&input)?.write_all(task.map_or("", |(_, brief)| brief).as_bytes())?;
        let (tether, _held_open) = io::pipe()?;
        let mut command = Command::new("sh");
        command.args(["-c", TETHER, "sh", line]).arg(&input).current_dir(self.worktree);
        command.stdin(tether).stdout(self.lock.programs.try_clone()?).stderr(output.try_clone()?);
        // A run may be started from inside an agent's conversation, and its own agents are no part of that one.
        for name in host_variables().chain(GIT_VARIABLES) {
            command.env_remove(name);
        }
        command.env(RUN_VARIABLE, self.plan).envs(task.map(|(unit, _)| ("OWED_UNIT", unit)));

        let (started, is_cancelled) = (Instant::now(), &|| folder.is_cancelled());
        let limits = Limits { time, outputs: &[&output], output_bytes: OUTPUT_BYTES_MAX, is_cancelled };
        let ending = match owed_process::run(command, &limits)? {
            End::Exited(status) => status.code().map_or(Ending::Killed, Ending::Exited),
            End::TimedOut => Ending::TimedOut,
            End::Flooded => Ending::Flooded,
            End::Cancelled => return Ok(None),
        };
        let milliseconds = started.elapsed().as_millis() as u64;
        Ok(Some(Ran { ending, output: tail(&mut output)?, milliseconds }))
    }
}

fn tail(output: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(READ_BYTES_MAX)))?;
    output.take(READ_BYTES_MAX).read_to_end(&mut bytes)?;
    let uncoloured = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
    let text = redact(uncoloured.trim_end());
    Ok(text[text.ceil_char_boundary(text.len().saturating_sub(KEPT_BYTES_MAX))..].to_owned())
}
