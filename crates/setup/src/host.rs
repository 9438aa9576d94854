//! One host's settings on this machine, and what they say of owed.

use std::env;
use std::path::Path;

use owed_hosts::Home;
use owed_hosts::hook::{Form, Hooks, Layout, Servers, SettingsFiles, TaskLists};
use owed_ledger::Format;
use serde_json::Value;

use crate::{Launch, SERVER, json, script, toml};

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
        let Some(layout) = self.files.form.layout() else { return script::installed(&self.files.hooks, self.format) };
        json::installed_hook(&self.files.hooks, self.format, layout).or_else(|| match &self.files.form {
            Form::Settings { layout: Layout { servers: Servers::Json, .. }, servers } => {
                json::installed_server(servers)
            }
            Form::Settings { servers, .. } => toml::installed_server(servers),
            Form::Hooks(_) | Form::Script(_) => None,
        })
    }

    /// The setting with which the person has switched off every hook, or ours.
    pub fn hooks_switched_off_by(&self) -> Option<&'static str> {
        let layout = self.files.form.layout()?;
        let by_switch = layout.off_switch.filter(|&(setting, off)| self.setting(setting) == off);
        let lists_ours =
            |setting: &&str| self.setting(setting).as_array().is_some_and(|off| off.contains(&SERVER.into()));
        by_switch.map(|(setting, _)| setting).or(layout.off_list.filter(lists_ours))
    }

    /// Whether the file of hooks has a comment, for which the host drops all of it.
    pub fn has_refused_comment(&self) -> bool {
        self.files.form.layout().is_some_and(|layout| layout.refuses_comments) && json::has_comment(&self.files.hooks)
    }

    /// How to get the agent to keep task lists, unless it does.
    pub fn task_list_advice(&self) -> Option<&'static str> {
        let TaskLists { switch, advice } = self.files.form.layout()?.task_lists?;
        let is_on = |setting: &str| {
            let variable = setting.strip_prefix("env.").and_then(|name| env::var(name).ok());
            let value = variable.map_or_else(|| self.setting(setting), Value::String);
            value == true || value == 1 || ["1", "true", "yes", "on"].iter().any(|&word| value == word)
        };
        (!switch.is_some_and(is_on)).then_some(advice)
    }

    /// The value at a dotted path. Of a TOML file only switches are read.
    fn setting(&self, path: &str) -> Value {
        match &self.files.form {
            Form::Settings { layout: Layout { servers: Servers::Toml { .. }, .. }, servers } => {
                toml::switch(servers, path).into()
            }
            _ => path.split('.').fold(&json::read(&self.files.hooks), |value, key| &value[key]).clone(),
        }
    }
}
