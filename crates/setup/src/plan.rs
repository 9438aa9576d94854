//! Works out which files to change, and changes them.

use std::path::PathBuf;

use owed_hosts::hook::{Form, Layout, Servers, SettingsFiles};
use owed_ledger::Format;
use serde::Serialize;

use crate::{Action, HostSettings, Launch, Obstacle, Part, file, json, script, skills, toml};

/// What setup would do. Nothing is written until [`Plan::apply`].
#[derive(Debug, Serialize)]
pub struct Plan {
    pub changes: Vec<Change>,
    pub failures: Vec<Failure>,
    /// What is left for the person to do or know.
    pub notes: Vec<String>,
    pub applied: bool,
    /// `None` removes.
    #[serde(skip)]
    launch: Option<Launch>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub host: Format,
    pub part: Part,
    pub path: PathBuf,
    pub action: Action,
    /// The changed lines, each after `+` or `-`, with secrets redacted.
    pub diff: Vec<String>,
    #[serde(skip)]
    target: Target,
}

/// A file that is left untouched.
#[derive(Debug, Serialize)]
pub struct Failure {
    pub path: String,
    pub error: String,
    pub hint: &'static str,
}

/// A file that setup edits.
#[derive(Debug)]
struct Target {
    host: HostSettings,
    path: PathBuf,
    content: Content,
}

#[derive(Debug, Clone, Copy)]
enum Content {
    Json(Part, &'static Layout),
    /// With the host's variables that the server needs.
    Toml(&'static [&'static str]),
    Skill(&'static str),
    Script(&'static str),
}

impl Plan {
    pub fn install(hosts: &[HostSettings], launch: &Launch) -> Self {
        let (by_plugin, others): (Vec<HostSettings>, Vec<HostSettings>) =
            hosts.iter().cloned().partition(HostSettings::has_plugin);
        let mut plan = Self::new(&others, Some(launch.clone()));
        let hooked = plan
            .changes
            .iter()
            .filter(|change| matches!(change.part, Part::Hooks | Part::HooksAndServer | Part::Plugin));
        plan.notes.extend(hooked.map(|change| change.target.host.hooks.setup.next_step.to_owned()));
        plan.notes
            .extend(by_plugin.iter().map(|host| format!("{} has the owed plugin, which does all this.", host.title)));
        plan
    }

    pub fn remove(hosts: &[HostSettings]) -> Self {
        let mut plan = Self::new(hosts, None);
        let by_plugin = hosts.iter().filter(|host| host.has_plugin());
        plan.notes.extend(by_plugin.map(|host| format!("{} still has the plugin: /plugin uninstalls it.", host.title)));
        plan
    }

    /// Makes the changes. One that fails moves to the failures and costs no other.
    pub fn apply(&mut self) {
        self.changes.retain(|change| {
            let written = change.target.write(self.launch.as_ref());
            written.map_err(|obstacle| self.failures.push(change.target.failure(&obstacle))).is_ok()
        });
        self.applied = true;
    }

    fn new(hosts: &[HostSettings], launch: Option<Launch>) -> Self {
        let (mut changes, mut failures, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for target in hosts.iter().flat_map(Target::all) {
            match target.revise(launch.as_ref()) {
                Ok(revision) => changes.extend(revision.map(|revision| Change::new(target, &revision))),
                Err(Obstacle::ForeignSkill) => notes.push(format!("{} is your own, and stays.", target.path.display())),
                Err(obstacle) => failures.push(target.failure(&obstacle)),
            }
        }
        Self { changes, failures, notes, applied: false, launch }
    }
}

impl Change {
    fn new(target: Target, revision: &file::Revision) -> Self {
        let part = match target.content {
            Content::Json(part, _) => part,
            Content::Script(_) => Part::Plugin,
            Content::Toml(_) => Part::Server,
            Content::Skill(_) => Part::Skill,
        };
        let (action, diff) = (revision.action(), revision.diff());
        Self { host: target.host.format, part, path: target.path.clone(), action, diff, target }
    }

    /// Whether the file has all but the hooks that show an agent's state, wake it and guard its calls, which an older
    /// owed left out.
    pub fn only_adds_live_hooks(&self, launch: &Launch) -> bool {
        let (Target { host, path, .. }, Content::Json(part, layout)) = (&self.target, self.target.content) else {
            return false;
        };
        let older = Layout { state_events: &[], waiting: None, ..*layout };
        let edit = |text: &str| json::edit(text, part, host.format, &host.hooks.events, None, &older, Some(launch));
        matches!(file::revise(path, edit), Ok(None))
    }
}

impl Target {
    fn all(host: &HostSettings) -> Vec<Self> {
        let SettingsFiles { folder, hooks, form } = host.files.clone();
        let (layout, servers) = match form {
            Form::Settings { layout, servers } => (layout, servers),
            Form::Script(script) => {
                return vec![Self { host: host.clone(), path: hooks, content: Content::Script(script) }];
            }
        };
        let json = |part| Content::Json(part, layout);
        let settings = match layout.servers {
            Servers::Toml { variables } => vec![(hooks, json(Part::Hooks)), (servers, Content::Toml(variables))],
            Servers::Json if hooks == servers => vec![(hooks, json(Part::HooksAndServer))],
            Servers::Json => vec![(hooks, json(Part::Hooks)), (servers, json(Part::Server))],
        };
        let skills = skills::SKILLS
            .iter()
            .map(|&(name, text)| (folder.join("skills").join(name).join("SKILL.md"), Content::Skill(text)));
        settings.into_iter().chain(skills).map(|(path, content)| Self { host: host.clone(), path, content }).collect()
    }

    fn revise(&self, launch: Option<&Launch>) -> Result<Option<file::Revision>, Obstacle> {
        file::revise(&self.path, |text| match self.content {
            Content::Json(part, layout) => {
                let hooks = self.host.hooks;
                json::edit(text, part, self.host.format, &hooks.events, hooks.before_tool.as_ref(), layout, launch)
            }
            Content::Script(script) => script::edit(text, script, self.host.format, launch),
            Content::Toml(variables) => toml::edit(text, variables, launch),
            Content::Skill(skill) => skills::edit(text, launch.map(|_| skill)),
        })
    }

    /// Reads the file afresh, since a running host may have rewritten it while the person was deciding.
    fn write(&self, launch: Option<&Launch>) -> Result<(), Obstacle> {
        let Some(revision) = self.revise(launch)? else { return Ok(()) };
        revision.write(&self.path)?;
        if let (Content::Skill(_) | Content::Script(_), Action::Delete) = (self.content, revision.action()) {
            // The folders between it and the host's own go too, unless they hold something else.
            let folders = self.path.ancestors().skip(1);
            let _ = folders.take_while(|folder| *folder != self.host.files.folder).try_for_each(std::fs::remove_dir);
        }
        Ok(())
    }

    fn failure(&self, obstacle: &Obstacle) -> Failure {
        let path = self.path.display().to_string();
        Failure { error: format!("{path} is left untouched: {obstacle}"), path, hint: obstacle.hint() }
    }
}
