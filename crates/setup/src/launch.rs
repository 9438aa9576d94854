//! How a host starts owed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use owed_ledger::{Format, shell_word};
use serde::Serialize;

use crate::{Error, KeptProgram, program};

/// A host may take a shell's "not found" for a hook's refusal of the prompt.
const GUARD: &str = " 2>/dev/null || true";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Launch {
    pub program: String,
    /// Only where it is not the default.
    pub store: Option<String>,
    /// The file that `program` is to be a copy of.
    #[serde(skip)]
    pub source: Option<PathBuf>,
}

impl Launch {
    /// This very program, or `kept` if this one will not last. `store` is the one that the person named, if any.
    pub fn of_process(store: Option<&Path>, kept: &KeptProgram) -> Result<Self, Error> {
        let running = env::current_exe().map_err(Error::ProgramUnknown)?;
        // A package manager's link on the PATH outlives the versioned file that it points at.
        let is_running = |path: &PathBuf| fs::canonicalize(path).ok() == fs::canonicalize(&running).ok();
        let program = on_path().filter(is_running).unwrap_or(running);
        let (program, source) =
            if program::is_cached(&program) { (kept.path().into(), Some(program)) } else { (program, None) };
        Ok(Self { program: full_path(&program)?, store: store.map(full_path).transpose()?, source })
    }

    /// A line for a POSIX shell. A host may trust a hook by this text, so it must not change between releases.
    pub(crate) fn hook_command(&self, host: Format) -> String {
        self.bare_hook_command(host) + GUARD
    }

    pub(crate) fn bare_hook_command(&self, host: Format) -> String {
        self.hook_words(&host).into_iter().map(shell_word).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn hook_words<'a>(&'a self, host: &'a Format) -> Vec<&'a str> {
        [self.program.as_str(), "hook", host.name()].into_iter().chain(self.store_option()).collect()
    }

    /// The waiting hook's status 2 and standard error must reach the host, so the shell gives way to it.
    pub(crate) fn waiting_command(&self, host: Format) -> String {
        let words = [self.program.as_str(), "hook", host.name(), "--wait"].into_iter().chain(self.store_option());
        let words: Vec<_> = words.map(shell_word).collect();
        format!("command -v {} >/dev/null || exit 0; exec {}", words[0], words.join(" "))
    }

    pub(crate) fn watch_words(&self) -> Vec<&str> {
        [self.program.as_str(), "watch"].into_iter().chain(self.store_option()).collect()
    }

    pub(crate) fn server_arguments(&self) -> Vec<&str> {
        ["mcp"].into_iter().chain(self.store_option()).collect()
    }

    /// `None` for anybody else's command, and for a longer one that the person built around ours.
    pub(crate) fn of_hook(command: &str, host: Format) -> Option<Self> {
        let words = shlex::split(command.strip_suffix(GUARD).unwrap_or(command))?;
        Self::of_hook_words(&words, host)
    }

    /// As [`Self::of_hook`], for the waiting hook.
    pub(crate) fn of_waiting_hook(command: &str, host: Format) -> Option<Self> {
        let mut words = shlex::split(command)?;
        words.drain(..=words.iter().position(|word| word == "exec")?);
        words.retain(|word| word != "--wait");
        Self::of_hook_words(&words, host).filter(|launch| launch.waiting_command(host) == command)
    }

    pub(crate) fn of_hook_words(words: &[String], host: Format) -> Option<Self> {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words.as_slice() {
            [program, "hook", name, options @ ..] if *name == host.name() => Self::parse(program, options),
            _ => None,
        }
    }

    pub(crate) fn of_server(program: &str, arguments: &[&str]) -> Option<Self> {
        Self::parse(program, arguments.strip_prefix(&["mcp"])?)
    }

    fn parse(program: &str, options: &[&str]) -> Option<Self> {
        let store = match options {
            [] => None,
            ["--store", store] => Some((*store).to_owned()),
            _ => return None,
        };
        let name = Path::new(program).file_stem()?;
        let is_ours = name == "owed" || env::current_exe().is_ok_and(|running| running.file_stem() == Some(name));
        is_ours.then(|| Self { program: program.to_owned(), store, source: None })
    }

    fn store_option(&self) -> impl Iterator<Item = &str> {
        self.store.iter().flat_map(|store| ["--store", store])
    }
}

/// The `owed` that a shell would run.
pub fn on_path() -> Option<PathBuf> {
    find_program(format!("owed{}", env::consts::EXE_SUFFIX).as_ref())
}

/// The file that a shell would run for this name.
pub fn find_program(name: &OsStr) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

fn full_path(path: &Path) -> Result<String, Error> {
    let full = std::path::absolute(path).ok().and_then(|path| path.into_os_string().into_string().ok());
    full.filter(|path| !path.contains(char::is_control)).ok_or_else(|| Error::UnwritablePath(path.to_owned()))
}
