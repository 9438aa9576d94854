//! What the process's surroundings say: where things are, and who is calling.

use std::collections::BTreeSet;
use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use owed_engine::{Engine, Result, refusals};
use owed_hosts::Home;
use owed_ledger::{Origin, Turn};

refusals! {
    enum EnvironmentRefusal {
        NoHome => "cannot tell where your home folder is", "set HOME, or name a store with --store or OWED_STORE";
    }
}

#[derive(Debug, Clone)]
pub struct Environment {
    pub home: PathBuf,
    /// Where the store is unless another is named.
    pub data: PathBuf,
    pub settings: PathBuf,
}

/// Who ran a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Person,
    /// A script or an agent, for all we know.
    Unknown,
}

impl Environment {
    pub fn of_process() -> Result<Self> {
        let ours = |folder: Option<PathBuf>| folder.map(|folder| folder.join("owed")).ok_or(EnvironmentRefusal::NoHome);
        let settings = match env::var_os("OWED_SETTINGS").filter(|path| !path.is_empty()) {
            Some(path) => path.into(),
            None => ours(on_windows("APPDATA").or_else(dirs::config_dir))?.join("settings.toml"),
        };
        Ok(Self {
            home: on_windows("USERPROFILE").or_else(dirs::home_dir).ok_or(EnvironmentRefusal::NoHome)?,
            data: ours(on_windows("LOCALAPPDATA").or_else(dirs::data_local_dir))?,
            settings,
        })
    }

    pub fn default_store(&self) -> PathBuf {
        self.data.join(owed_store::FILE_NAME)
    }

    /// Where the hosts usually keep transcripts.
    pub fn host_folders(&self) -> Vec<PathBuf> {
        with_variables(&self.home, owed_hosts::transcript_folders)
    }

    /// The transcripts that lie in projects: in those of the stored conversations, and around the current folder.
    pub fn project_transcripts(&self, engine: &Engine) -> Result<BTreeSet<PathBuf>> {
        let names = with_variables(&self.home, owed_hosts::transcripts_in_projects);
        let known = if names.is_empty() { Vec::new() } else { engine.store().folders()? };
        let current = env::current_dir().unwrap_or_default();
        let folders = known.iter().map(Path::new).chain(current.ancestors()).chain([&*self.home]);
        Ok(folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).filter(|it| it.is_file()).collect())
    }
}

impl Caller {
    pub fn of_process() -> Self {
        let run_by_agent = owed_hosts::agent_variables().any(|name| env::var_os(name).is_some());
        if io::stdin().is_terminal() && !run_by_agent { Self::Person } else { Self::Unknown }
    }

    pub(crate) fn origin(self) -> Origin {
        match self {
            Self::Person => Origin::Person,
            Self::Unknown => Origin::Unknown,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Person => Turn::PERSON,
            Self::Unknown => "unknown",
        }
    }
}

/// Gives `look` a home folder together with this process's variables.
pub(crate) fn with_variables<T>(home: &Path, look: impl FnOnce(&Home) -> T) -> T {
    look(&Home { folder: home, variable: &|name| env::var_os(name) })
}

/// Windows's own answer ignores these variables, although hosts go by them and a scratch home is made with them.
fn on_windows(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| cfg!(windows) && !path.is_empty()).map(PathBuf::from)
}
