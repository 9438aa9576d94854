//! The person's settings file. Every setting is optional.

use std::path::{Path, PathBuf};
use std::{fs, io};

use owed_models::Backend;
use serde::Deserialize;

use crate::model_reader::ReaderSettings;
use crate::{Environment, Error, Result};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// More folders of transcripts, beside the hosts' usual ones. Relative to the home folder.
    folders: Vec<PathBuf>,
    /// Folders of patterns, beside the bundled ones. Relative to the home folder.
    pattern_folders: Vec<PathBuf>,
    pub(crate) model: Option<Backend>,
    pub(crate) model_reader: ReaderSettings,
    pub watch: crate::remind::WatchSettings,
}

impl Settings {
    pub fn load(path: &Path) -> Result<Self> {
        let parsed = match fs::read_to_string(path) {
            // The message quotes the faulty line, where someone may have put a key.
            Ok(text) => {
                toml::from_str(&text).map_err(|error| owed_transcripts::redact(&error.to_string()).into_owned())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(error.to_string()),
        };
        parsed.map_err(|cause| Error::Settings { path: path.to_owned(), cause })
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
