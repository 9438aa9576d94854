//! Runs one line of shell, and keeps the end of what it printed.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use itertools::Itertools;
use owed_hosts::{SCRATCH_VARIABLE, host_variables};
use owed_process::strays::{MARK_DESCRIPTOR, MARK_VARIABLE, Process, end_marked, working_in};
use owed_process::{End, Limits};
use owed_transcripts::redact;

use crate::folder::JobFolder;
use crate::git::GIT_VARIABLES;
use crate::{CommandResult, Ending, Lock, RUN_VARIABLE, Stray};

/// A program that prints more is ended.
const OUTPUT_BYTES_MAX: u64 = 64 << 20;
const KEPT_BYTES_MAX: usize = 4000;
/// More is read than is kept, so that a secret which the cut would split is still recognised.
const READ_BYTES_MAX: u64 = 32_000;

/// Runs `$1` on the input in `$2`, with the mark `$3`. Standard input is a pipe that only the runner holds open, so when
/// the runner dies, even by `kill -9`, the watcher's `read` returns. It then ends the group, and the daemons whose
/// environment has that mark or `$4`. Standard output arrives as the lock that the watcher holds until then.
fn tether() -> String {
    format!(
        r#"exec 3<&0 <"$2" 4>&1 >&2 {MARK_DESCRIPTOR}>>"$3"
( (trap '' TERM; read -r _ <&3; kill -s TERM 0; sleep 1
   for it in $(grep -lzxF -e "{MARK_VARIABLE}=$3" -e "{MARK_VARIABLE}=$4" /proc/[0-9]*/environ); do
     it=${{it%/*}}; kill -s KILL "${{it##*/}}"
   done
   kill -s KILL 0) >/dev/null 2>&1 & )
export {MARK_VARIABLE}="$3"
exec sh -c "$1" 3<&- 4>&-"#
    )
}

/// Who a line is run for.
#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    /// Its daemons may serve the checks, so they live as long as the worktree.
    Setup,
    Check,
    Agent {
        unit: &'a str,
        brief: &'a str,
    },
}

pub(crate) struct Shell<'a> {
    pub(crate) plan: &'a str,
    pub(crate) lock: &'a Lock,
    pub(crate) folder: &'a JobFolder,
    pub(crate) worktree: &'a Path,
    pub(crate) is_cancelled: &'a dyn Fn() -> bool,
}

impl Shell<'_> {
    /// The result, or `None` if the run was cancelled; and the processes that had left the line's group.
    pub(crate) fn run(
        &self,
        line: &str,
        time: Duration,
        role: Role<'_>,
    ) -> io::Result<(Option<CommandResult>, Vec<Stray>)> {
        let Self { folder, is_cancelled, .. } = *self;
        if is_cancelled() {
            return Ok((None, Vec::new()));
        }
        let (unit, brief) = if let Role::Agent { unit, brief } = role { (Some(unit), brief) } else { (None, "") };
        let (input, mut output) = (folder.path().join("input"), tempfile::tempfile_in(folder.path())?);
        fs::write(&input, brief)?;
        let (pipe, _held_open) = io::pipe()?;
        let mark = self.mark(role)?;
        let mut command = Command::new("sh");
        command.args(["-c", &tether(), "sh", line]).args([&input, &mark, &self.mark(Role::Setup)?]);
        command.current_dir(self.worktree);
        command.stdin(pipe).stdout(self.lock.programs.try_clone()?).stderr(output.try_clone()?);
        // A run may be started from inside an agent's conversation, and its own agents are no part of that one.
        for name in host_variables().chain(GIT_VARIABLES) {
            command.env_remove(name);
        }
        command.env(RUN_VARIABLE, self.plan).envs(unit.map(|unit| ("OWED_UNIT", unit)));
        let scratch = dunce::canonicalize(folder.path())?.join("scratch");
        fs::create_dir_all(&scratch)?;
        command.env(SCRATCH_VARIABLE, scratch);

        let (started, mut group) = (Instant::now(), None);
        let limits = Limits { time, outputs: &[&output], output_bytes: OUTPUT_BYTES_MAX, is_cancelled };
        let end = owed_process::run_reporting_group(command, &limits, |id| {
            group = Some(id);
            Ok(())
        });
        let milliseconds = started.elapsed().as_millis() as u64;
        let mut strays = if matches!(role, Role::Setup) { Vec::new() } else { end_marked(&mark) };
        // The group was killed just now, and some of it may not be gone yet.
        strays.retain(|(process, _)| Some(process.group) != group);
        let strays = strays.into_iter().map(stray).collect();
        let ending = match end? {
            End::Exited(status) => status.code().map_or(Ending::Killed, Ending::Exited),
            End::TimedOut => Ending::TimedOut,
            End::Flooded => Ending::Flooded,
            End::Cancelled => return Ok((None, strays)),
        };
        Ok((Some(CommandResult { ending, output: tail(&mut output)?, milliseconds }), strays))
    }

    /// Ends all that the job's lines have left running. Whatever else is at work in the worktree may be the person's,
    /// so it is only named.
    pub(crate) fn end_strays(&self) -> io::Result<Vec<Stray>> {
        let mut strays = end_marked(&self.mark(Role::Check)?);
        strays.extend(end_marked(&self.mark(Role::Setup)?).into_iter().filter(|(_, has_ended)| !has_ended));
        strays.extend(working_in(self.worktree).into_iter().map(|process| (process, false)));
        Ok(strays.into_iter().map(stray).unique_by(|stray| stray.id).sorted_by_key(|stray| stray.id).collect())
    }

    /// The path that marks the processes of this role. It lies in the job's folder, so no other job's processes bear it.
    fn mark(&self, role: Role<'_>) -> io::Result<PathBuf> {
        let name = if matches!(role, Role::Setup) { "setup-mark" } else { "mark" };
        Ok(dunce::canonicalize(self.folder.path())?.join(name))
    }
}

fn stray((Process { id, name, .. }, ended): (Process, bool)) -> Stray {
    Stray { id, name, ended }
}

fn tail(output: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(READ_BYTES_MAX)))?;
    output.take(READ_BYTES_MAX).read_to_end(&mut bytes)?;
    let uncoloured = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
    let text = redact(uncoloured.trim_end());
    Ok(text[text.ceil_char_boundary(text.len().saturating_sub(KEPT_BYTES_MAX))..].to_owned())
}
