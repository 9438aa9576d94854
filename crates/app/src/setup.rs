//! Puts owed's hooks, MCP server and skills into a host's settings, and takes them out again.
//!
//! Each edit is a pure function from a file's text to its new text, so what is shown is what is written.

pub(crate) mod file;
mod host;
mod json;
mod launch;
mod skills;
mod toml;

use std::path::PathBuf;

use owed_engine::FileFailure as Failure;
use owed_files::Unreadable;
use owed_ledger::Format;
use serde::Serialize;

pub use self::host::Host;
pub use self::launch::Launch;
pub(crate) use self::launch::on_path;

/// The name of the MCP server in every host's settings.
const SERVER: &str = "owed";

/// What setup would do. Nothing is written until [`Plan::apply`].
#[derive(Debug, Serialize)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// The files that are left untouched, and why.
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Hooks,
    Server,
    HooksAndServer,
    Skill,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Create,
    Change,
    Delete,
}

/// A file that setup edits.
#[derive(Debug)]
struct Target {
    host: Host,
    path: PathBuf,
    content: Content,
}

#[derive(Debug, Clone, Copy)]
enum Content {
    Json(Part),
    Toml,
    Skill(&'static str),
}

/// Why a file is left untouched.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Obstacle {
    #[error("it does not parse: {0}")]
    Syntax(String),
    #[error("its `{0}` does not have the shape that the host documents")]
    Shape(String),
    #[error("it has an MCP server called `{SERVER}` that is not owed's")]
    OwnServer,
    #[error("it is a skill that is not owed's")]
    OwnSkill,
    #[error("it is read-only")]
    ReadOnly,
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Plan {
    pub fn install(hosts: &[Host], launch: &Launch) -> Self {
        let (by_plugin, others): (Vec<Host>, Vec<Host>) = hosts.iter().cloned().partition(Host::has_plugin);
        let mut plan = Self::new(&others, Some(launch.clone()));
        let hooked = plan.changes.iter().filter(|change| matches!(change.part, Part::Hooks | Part::HooksAndServer));
        plan.notes.extend(hooked.map(|change| change.target.host.next_step.to_owned()));
        plan.notes
            .extend(by_plugin.iter().map(|host| format!("{} has the owed plugin, which does all this.", host.title)));
        plan
    }

    pub fn remove(hosts: &[Host]) -> Self {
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

    fn new(hosts: &[Host], launch: Option<Launch>) -> Self {
        let (mut changes, mut failures, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        for target in hosts.iter().flat_map(Host::targets) {
            match target.revise(launch.as_ref()) {
                Ok(revision) => changes.extend(revision.map(|revision| Change::new(target, &revision))),
                Err(Obstacle::OwnSkill) => notes.push(format!("{} is your own, and stays.", target.path.display())),
                Err(obstacle) => failures.push(target.failure(&obstacle)),
            }
        }
        Self { changes, failures, notes, applied: false, launch }
    }
}

impl Change {
    fn new(target: Target, revision: &file::Revision) -> Self {
        let part = match target.content {
            Content::Json(part) => part,
            Content::Toml => Part::Server,
            Content::Skill(_) => Part::Skill,
        };
        let (action, diff) = (revision.action(), revision.diff());
        Self { host: target.host.format, part, path: target.path.clone(), action, diff, target }
    }
}

impl Target {
    fn revise(&self, launch: Option<&Launch>) -> Result<Option<file::Revision>, Obstacle> {
        file::revise(&self.path, |text| match self.content {
            Content::Json(part) => json::edit(text, part, &self.host, launch),
            Content::Toml => toml::edit(text, launch),
            Content::Skill(skill) => skills::edit(text, launch.map(|_| skill)),
        })
    }

    /// Reads the file afresh, since a running host may have rewritten it while the person was deciding.
    fn write(&self, launch: Option<&Launch>) -> Result<(), Obstacle> {
        let Some(revision) = self.revise(launch)? else { return Ok(()) };
        revision.write(&self.path)?;
        if let (Content::Skill(_), Action::Delete) = (self.content, revision.action()) {
            // The skill's folder and the one above go too, unless they hold something else.
            let _ = self.path.ancestors().skip(1).take(2).try_for_each(std::fs::remove_dir);
        }
        Ok(())
    }

    fn failure(&self, obstacle: &Obstacle) -> Failure {
        let path = self.path.display().to_string();
        let hint = match obstacle {
            Obstacle::ReadOnly | Obstacle::Io(_) | Obstacle::Unreadable(Unreadable::Io(_)) => {
                "check its permissions, or make the change where the file comes from"
            }
            Obstacle::Syntax(_) | Obstacle::Shape(_) | Obstacle::Unreadable(_) => {
                "mend the file, then run `owed setup` again"
            }
            Obstacle::OwnServer | Obstacle::OwnSkill => "rename or remove that one if you want owed's",
        };
        Failure { error: format!("{path} is left untouched: {obstacle}"), path, hint: hint.to_owned() }
    }
}
