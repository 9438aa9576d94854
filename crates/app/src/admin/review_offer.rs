//! The offer to have an agent's own CLI review conversations.

use std::env;
use std::path::PathBuf;

use owed_setup::HostSettings;

use crate::environment::Environment;
use crate::settings::Settings;

#[derive(Debug)]
pub struct ReviewOffer {
    /// The host whose CLI would be the model.
    pub host: HostSettings,
    pub settings: PathBuf,
}

impl ReviewOffer {
    /// `None` if a model is set already, or the settings do not load. A host whose program is on `PATH` comes first.
    pub fn new(hosts: &[HostSettings], environment: &Environment) -> Option<Self> {
        Settings::load(&environment.settings).ok().filter(|settings| settings.model.is_none())?;
        let folders = env::var_os("PATH").unwrap_or_default();
        let program = |host: &HostSettings| Some(owed_hosts::host(host.format)?.model?.program);
        let able: Vec<_> = hosts.iter().filter_map(|host| Some((host, program(host)?))).collect();
        let is_on_path = |program| env::split_paths(&folders).any(|folder| folder.join(program).is_file());
        let &(host, _) = able.iter().find(|(_, program)| is_on_path(program)).or(able.first())?;
        Some(Self { host: host.clone(), settings: environment.settings.clone() })
    }

    pub fn accept(&self) -> Result<(), owed_setup::Error> {
        owed_setup::set_review_model(&self.settings, self.host.name)
    }
}
