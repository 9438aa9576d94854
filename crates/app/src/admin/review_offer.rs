//! The offer to have an agent's own CLI review conversations, and the settings that a yes writes.

use std::env;
use std::path::PathBuf;

use owed_engine::{Result, refusals};
use toml_edit::{DocumentMut, table, value};

use crate::environment::Environment;
use crate::settings::Settings;
use crate::setup::{Host, Obstacle, file};

refusals! {
    enum OfferRefusal {
        Unwritable { file: String, cause: String } => "{file} is left untouched: {cause}",
            "add a [model] table to it yourself, as docs/models.md shows";
    }
}

#[derive(Debug)]
pub struct ReviewOffer {
    /// The host whose CLI would be the model.
    pub host: Host,
    pub settings: PathBuf,
}

impl ReviewOffer {
    /// `None` if a model is set already, or the settings do not load. A host whose program is on `PATH` comes first.
    pub fn new(hosts: &[Host], environment: &Environment) -> Option<Self> {
        Settings::load(&environment.settings).ok().filter(|settings| settings.model.is_none())?;
        let folders = env::var_os("PATH").unwrap_or_default();
        let is_on_path = |host: &&Host| env::split_paths(&folders).any(|it| it.join(host.format.agent()).is_file());
        let host = hosts.iter().find(is_on_path).or(hosts.first())?;
        Some(Self { host: host.clone(), settings: environment.settings.clone() })
    }

    pub fn accept(&self) -> Result<()> {
        let write = || {
            let revision = file::revise(&self.settings, |text| with_model(text, self.host.format.name()))?;
            revision.map_or(Ok(()), |revision| Ok::<_, Obstacle>(revision.write(&self.settings)?))
        };
        write().map_err(|obstacle| {
            OfferRefusal::Unwritable { file: self.settings.display().to_string(), cause: obstacle.to_string() }.into()
        })
    }
}

fn with_model(text: &str, backend: &str) -> Result<String, Obstacle> {
    let mut document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| Obstacle::Syntax(error.message().to_owned()))?;
    document["model"] = table();
    document["model"]["backend"] = value(backend);
    // The person agreed to reviews, and not to a call for each of their turns as well.
    if !document.contains_key("model_reader") {
        document["model_reader"] = table();
        document["model_reader"]["turns_per_sync"] = value(0);
    }
    Ok(document.to_string())
}
