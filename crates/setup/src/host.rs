//! One host's settings on this machine, and what they say of owed.

use std::env;
use std::path::Path;

use owed_hosts::Home;
use owed_hosts::hook::{Form, Hooks, Layout, Servers, SettingsFiles};
use owed_ledger::Format;

use crate::{Launch, json, script, toml};

#[derive(Debug, Clone)]
pub struct HostSettings {
    pub format: Format,
    pub name: &'static str,
    pub title: &'static str,
    pub hooks: &'static Hooks,
    pub files: SettingsFiles,
}

impl HostSettings {
    /// Those of every host that can be set up, installed or not.
    pub fn all(home: &Path) -> Vec<Self> {
        Self::all_in(&Home { folder: home, variable: &|name| env::var_os(name) })
    }

    pub fn all_in(home: &Home) -> Vec<Self> {
        let all = owed_hosts::with_hooks();
        all.map(|(host, hooks)| Self {
            format: host.format,
            name: host.format.name(),
            title: host.title,
            hooks,
            files: (hooks.setup.files)(home),
        })
        .collect()
    }

    pub fn is_found(&self) -> bool {
        self.files.folder.is_dir()
    }

    /// Whether owed is enabled as a plugin, which brings its own hooks, server and skills.
    pub fn has_plugin(&self) -> bool {
        let Form::Settings { layout: Layout { plugins: Some(list), .. }, .. } = self.files.form else { return false };
        let settings = json::read(&self.files.hooks);
        let mut plugins = settings[list].as_object().into_iter().flatten();
        plugins.any(|(name, enabled)| name.starts_with("owed@") && enabled == true)
    }

    /// How the settings start owed, if they do.
    pub fn installed(&self) -> Option<Launch> {
        let Form::Settings { layout, servers } = &self.files.form else {
            return script::installed(&self.files.hooks, self.format);
        };
        json::installed_hook(&self.files.hooks, self.format).or_else(|| match layout.servers {
            Servers::Json => json::installed_server(servers),
            Servers::Toml { .. } => toml::installed_server(servers),
        })
    }

    /// The setting with which the person has switched off every hook.
    pub fn hooks_switched_off_by(&self) -> Option<&'static str> {
        let Form::Settings { layout, servers } = &self.files.form else { return None };
        let (setting, off) = layout.off_switch;
        let value = match layout.servers {
            Servers::Json => json::switch(&self.files.hooks, setting),
            Servers::Toml { .. } => toml::switch(servers, setting),
        };
        (value == Some(off)).then_some(setting)
    }
}
