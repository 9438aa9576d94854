//! Works out which files to change, and changes them.

use std::path::{Path, PathBuf};

use owed_hosts::hook::{Form, Layout, Servers, SettingsFiles};
use owed_ledger::Format;
use serde::Serialize;

use crate::{Action, HostSettings, KeptProgram, Launch, Obstacle, Part, Service, file, json, script, skills, toml};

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
    /// It is the native format for a file that belongs to no host.
    pub host: Format,
    pub part: Part,
    pub path: PathBuf,
    pub action: Action,
    /// The changed lines, each after `+` or `-`, with secrets redacted.
    pub diff: Vec<String>,
    #[serde(skip)]
    subject: Subject,
}

#[derive(Debug)]
enum Subject {
    Settings(Target),
    Service(Service),
    Program(KeptProgram),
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
        let has_hooks = |change: &&Change| matches!(change.part, Part::Hooks | Part::HooksAndServer | Part::Plugin);
        let hooked =
            others.iter().filter(|host| plan.changes.iter().filter(has_hooks).any(|it| it.host == host.format));
        plan.notes.extend(hooked.map(|host| host.hooks.setup.next_step.to_owned()));
        plan.notes.extend(others.iter().filter(|host| host.has_refused_comment()).map(|host| {
            format!("{} ignores {} until you remove its comments.", host.title, host.files.hooks.display())
        }));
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

    /// Also installs or removes the service.
    pub fn add_service(&mut self, service: &Service) {
        match service.revise(self.launch.as_ref()) {
            Ok(revision) => self.changes.extend(revision.map(|revision| {
                Change::own(
                    Part::Service,
                    service.path(),
                    revision.action(),
                    revision.diff(),
                    Subject::Service(service.clone()),
                )
            })),
            Err(obstacle) => self.failures.push(Failure::new(service.path(), &obstacle)),
        }
    }

    /// Also makes the copy of owed that the other changes call, if they call one, or removes it.
    pub fn add_program(&mut self, kept: &KeptProgram) {
        let source = self.launch.as_ref().map(|launch| launch.source.as_deref());
        if let Some(action) = kept.action(source.flatten()).filter(|_| source != Some(None)) {
            let change = Change::own(Part::Program, kept.path(), action, Vec::new(), Subject::Program(kept.clone()));
            // It must be there before anything calls it, and stay until nothing does.
            self.changes.insert(if source.is_some() { 0 } else { self.changes.len() }, change);
        }
    }

    /// Makes the changes. One that fails moves to the failures and costs no other.
    pub fn apply(&mut self) {
        self.changes.retain(|change| {
            let launch = self.launch.as_ref();
            let written = match &change.subject {
                Subject::Settings(target) => target.write(launch),
                Subject::Service(service) => service.write(launch),
                Subject::Program(kept) => kept.write(launch.and_then(|it| it.source.as_deref())).map_err(Obstacle::Io),
            };
            written.map_err(|obstacle| self.failures.push(Failure::new(&change.path, &obstacle))).is_ok()
        });
        self.applied = true;
    }

    fn new(hosts: &[HostSettings], launch: Option<Launch>) -> Self {
        let (mut changes, mut failures, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for target in hosts.iter().flat_map(Target::all) {
            match target.revise(launch.as_ref()) {
                Ok(revision) => changes.extend(revision.map(|revision| Change::new(target, &revision))),
                Err(Obstacle::ForeignSkill) => notes.push(format!("{} is your own, and stays.", target.path.display())),
                Err(obstacle) => failures.push(Failure::new(&target.path, &obstacle)),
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
        Self {
            host: target.host.format,
            part,
            path: target.path.clone(),
            action,
            diff,
            subject: Subject::Settings(target),
        }
    }

    fn own(part: Part, path: &Path, action: Action, diff: Vec<String>, subject: Subject) -> Self {
        Self { host: Format::NATIVE, part, path: path.to_owned(), action, diff, subject }
    }

    /// Whether the file has all but the hooks that show an agent's state, wake it and guard its calls, which an older
    /// owed left out.
    pub fn only_adds_live_hooks(&self, launch: &Launch) -> bool {
        let Subject::Settings(Target { host, path, content: Content::Json(part, layout) }) = &self.subject else {
            return false;
        };
        let older = Layout { state_events: &[], waiting: None, ..**layout };
        let edit = |text: &str| json::edit(text, *part, host.format, &host.hooks.events, None, &older, Some(launch));
        matches!(file::revise(path, edit), Ok(None))
    }
}

impl Target {
    fn all(host: &HostSettings) -> Vec<Self> {
        let SettingsFiles { folder, hooks, form } = host.files.clone();
        let (layout, servers) = match form {
            Form::Settings { layout, servers } => (layout, servers),
            Form::Hooks(layout) => {
                return vec![Self { host: host.clone(), path: hooks, content: Content::Json(Part::Hooks, layout) }];
            }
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
}

impl Failure {
    fn new(path: &Path, obstacle: &Obstacle) -> Self {
        let path = path.display().to_string();
        let error = match obstacle {
            Obstacle::NotStarted(cause) => format!("the service is not installed: {cause}"),
            _ => format!("{path} is left untouched: {obstacle}"),
        };
        Self { error, path, hint: obstacle.hint() }
    }
}
