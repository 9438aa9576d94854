//! The person's settings file. Every setting is optional.

mod agents;
mod scope;
mod watch;

use std::path::{Path, PathBuf};

use owed_engine::{Error, Result, TeamSettings, refusals};
use owed_files as text_file;
use owed_ledger::clip;
use owed_models::{Backend, Model};
use owed_review::{ReaderSettings, ReviewSettings, Reviewer, open_model};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::agents::AgentContext;
use self::agents::AgentSettings;
pub use self::scope::scope_of_process;
pub use self::watch::WatchSettings;
use crate::environment::Environment;

refusals! {
    enum SettingsRefusal {
        Unreadable { file: String, cause: String } => "cannot read the settings in {file}: {cause}",
            "mend that file; docs/commands.md lists the settings";
        NoModel { file: String } => "a review needs a model, and none is set",
            "run `owed setup` at a terminal, or add a [model] table to {file}; docs/review.md says what is sent";
    }
}

const FILE_BYTES_MAX: u64 = 1 << 20;
const LINE_CHARS_MAX: usize = 300;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// More folders of transcripts, beside the hosts' usual ones. Relative to the home folder.
    folders: Vec<PathBuf>,
    /// Folders of patterns, beside the bundled ones. Relative to the home folder.
    pattern_folders: Vec<PathBuf>,
    /// These two are the [`Scope`]'s, and only checked here.
    #[serde(rename = "exclude")]
    _exclude: Vec<PathBuf>,
    #[serde(rename = "team")]
    _team: TeamSettings,
    pub model: Option<Backend>,
    pub model_reader: ReaderSettings,
    pub review: ReviewSettings,
    agents: AgentSettings,
    pub watch: WatchSettings,
}

impl Settings {
    pub fn load(path: &Path) -> Result<Self> {
        load(path)
    }

    pub fn agent_context(&self, environment: &Environment) -> AgentContext {
        AgentContext { home: Some(environment.home.clone()), settings: self.agents.clone() }
    }

    pub fn open_model(&self, environment: &Environment) -> Result<Option<Model>> {
        self.model.clone().map(|backend| open_model(backend, &environment.data)).transpose()
    }

    pub fn reviewer(&self, environment: &Environment) -> Result<Reviewer> {
        let no_model = || SettingsRefusal::NoModel { file: environment.settings.display().to_string() };
        Reviewer::new(self.model.as_ref().ok_or_else(no_model)?, &self.review, &environment.data)
    }

    /// `None` unless a model is set and the settings allow reviews in the background.
    pub fn background_reviewer(&self, environment: &Environment) -> Result<Option<Reviewer>> {
        (self.model.is_some() && self.review.runs_in_background()).then(|| self.reviewer(environment)).transpose()
    }

    /// Every folder that a plain `owed sync` looks in.
    pub fn transcript_folders(&self, environment: &Environment) -> Vec<PathBuf> {
        [environment.host_folders(), under_home(&self.folders, environment)].concat()
    }

    pub fn pattern_folders(&self, environment: &Environment) -> Vec<PathBuf> {
        under_home(&self.pattern_folders, environment)
    }
}

fn under_home(folders: &[PathBuf], environment: &Environment) -> Vec<PathBuf> {
    folders.iter().map(|folder| environment.home.join(folder.strip_prefix("~").unwrap_or(folder))).collect()
}

fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let parsed = match text_file::read(path, FILE_BYTES_MAX) {
        Ok(text) => toml::from_str(&text).map_err(|error| without_secrets(&explained(&error, &text))),
        Err(error) if error.is_missing() => Ok(T::default()),
        Err(error) => Err(error.to_string()),
    };
    parsed.map_err(|cause| unreadable(path, cause))
}

fn explained(error: &toml::de::Error, text: &str) -> String {
    let lookalike = error.span().and_then(|span| text_file::lookalike_in(text_file::line_around(text, span.start)));
    lookalike.map_or_else(|| error.to_string(), |cause| error.to_string().replace(error.message(), &cause))
}

fn unreadable(path: &Path, cause: String) -> Error {
    SettingsRefusal::Unreadable { file: path.display().to_string(), cause }.into()
}

/// A parser's message quotes the faulty line, where someone may have put a key or a server's URL, whole or broken.
fn without_secrets(message: &str) -> String {
    let cut = |line: &str| {
        let lower = line.to_ascii_lowercase();
        let starts = ["postgres", "://", "password", "| url"].map(|sign| Some(lower.find(sign)? + sign.len()));
        starts.into_iter().flatten().min().map_or_else(|| line.to_owned(), |start| format!("{}…", &line[..start]))
    };
    let shortened = |line: String| if line.len() > LINE_CHARS_MAX { clip(&line, LINE_CHARS_MAX) } else { line };
    owed_transcripts::redact(message).lines().map(cut).map(shortened).collect::<Vec<_>>().join("\n")
}
