//! Runs a program with the prompt on its standard input.
//!
//! Its three streams are nameless files rather than pipes, so neither side can ever block on the other.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use itertools::Itertools;
use owed_process::{End, Limits};

use crate::backend::Program;
use crate::prompt::Prompt;
use crate::{Error, INTERNAL_VARIABLE, OWN_FOLDER_PREFIX, REPLY_BYTES_MAX};

pub(crate) fn ask(program: &Program, prompt: &Prompt, scratch: &Path, timeout: Duration) -> Result<String, Error> {
    run(program, prompt, scratch, timeout)
        .unwrap_or_else(|error| Err(Error::Unreachable(format!("cannot run {}: {error}", program.path))))
}

/// The outer error is ours or the system's; the inner one is the program's.
fn run(program: &Program, prompt: &Prompt, scratch: &Path, timeout: Duration) -> io::Result<Result<String, Error>> {
    fs::create_dir_all(scratch)?;
    let folder = tempfile::Builder::new().prefix(OWN_FOLDER_PREFIX).tempdir_in(scratch)?;
    let stream = || tempfile::tempfile_in(scratch);
    let (mut input, output, errors) = (stream()?, stream()?, stream()?);
    input.write_all(prompt.text().as_bytes())?;
    input.rewind()?;

    let mut command = prepare(program, folder.path())?;
    command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let outputs = &[&output, &errors];
    let limits = Limits { time: timeout, outputs, output_bytes: REPLY_BYTES_MAX, is_cancelled: &|| false };
    Ok(match owed_process::run_tethered(command, &limits)? {
        End::Exited(status) if status.success() => Ok(contents(output)?),
        End::Exited(status) => Err(failure(program, status, [contents(output)?, contents(errors)?])),
        End::Flooded => Err(Error::Nonsense("it is too long".to_owned())),
        End::TimedOut | End::Cancelled => Err(Error::TimedOut(timeout)),
    })
}

fn prepare(program: &Program, folder: &Path) -> io::Result<Command> {
    if let Some((path, text)) = program.preset.settings {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    let mut command = Command::new(&program.path);
    command.args(&program.arguments).args(program.preset.arguments);
    command.args(program.model.iter().map(|model| format!("--model={model}")));
    command.current_dir(folder).env(INTERNAL_VARIABLE, "1").envs(program.preset.variables.iter().copied());
    Ok(command)
}

fn contents(mut stream: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.rewind()?;
    stream.take(REPLY_BYTES_MAX).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// These looser signs count only in a stream's last line, since some programs echo the prompt above it.
fn failure(program: &Program, status: ExitStatus, streams: [String; 2]) -> Error {
    const LIMIT_SIGNS: [&str; 6] = ["429", "rate limit", "rate_limit", "usage limit", "your limit", "quota"];
    let last_lines = || streams.iter().filter_map(|stream| stream.trim_end().lines().next_back());
    let loose = || last_lines().find(|line| LIMIT_SIGNS.iter().any(|sign| line.to_lowercase().contains(sign)));
    match streams.iter().find_map(|stream| owed_hosts::limit_line(stream)).or_else(loose) {
        Some(line) => Error::RateLimited(line.to_owned()),
        None => Error::Failed(format!("{} ended with {status} {}", program.path, last_lines().join(" "))),
    }
}
