//! The person's settings file. Every setting is optional.

use std::path::{Path, PathBuf};

use owed_ledger::clip;
use owed_models::Backend;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::model_reader::ReaderSettings;
use crate::{Environment, Error, Result, text_file};

const FILE_BYTES_MAX: u64 = 1 << 20;
const LINE_CHARS_MAX: usize = 300;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// More folders of transcripts, beside the hosts' usual ones. Relative to the home folder.
    folders: Vec<PathBuf>,
    /// Folders of patterns, beside the bundled ones. Relative to the home folder.
    pattern_folders: Vec<PathBuf>,
    /// These two are the [`crate::Scope`]'s, and only checked here.
    #[serde(rename = "exclude")]
    _exclude: Vec<PathBuf>,
    #[serde(rename = "team")]
    _team: crate::team::TeamSettings,
    pub(crate) model: Option<Backend>,
    pub(crate) model_reader: ReaderSettings,
    pub(crate) review: crate::review::ReviewSettings,
    pub watch: crate::remind::WatchSettings,
}

impl Settings {
    pub fn load(path: &Path) -> Result<Self> {
        load(path)
    }

    pub fn has_model(&self) -> bool {
        self.model.is_some()
    }

    /// Every folder that a plain `owed sync` looks in.
    pub fn transcript_folders(&self, environment: &Environment) -> Vec<PathBuf> {
        [environment.host_folders(), under_home(&self.folders, environment)].concat()
    }

    pub fn pattern_folders(&self, environment: &Environment) -> Vec<PathBuf> {
        under_home(&self.pattern_folders, environment)
    }
}

pub(crate) fn under_home(folders: &[PathBuf], environment: &Environment) -> Vec<PathBuf> {
    folders.iter().map(|folder| environment.home.join(folder.strip_prefix("~").unwrap_or(folder))).collect()
}

pub(crate) fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    let parsed = match text_file::read(path, FILE_BYTES_MAX) {
        Ok(text) => toml::from_str(&text).map_err(|error| without_secrets(&error.to_string())),
        Err(error) if error.is_missing() => Ok(T::default()),
        Err(error) => Err(error.to_string()),
    };
    parsed.map_err(|cause| Error::Settings { path: path.to_owned(), cause })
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
