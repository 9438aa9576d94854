//! The working tree, as a pass sees it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use jiff::Timestamp;
use owed_engine::{Engine, Result};
use owed_ledger::{Conversation, Item, ItemKind, SaidAt, Turn};
use owed_protocols::vet::World;
use owed_runner::Repository;
use owed_transcripts::redact;

use crate::account::subagent_turns;
use crate::current::repository_of;
use crate::when::When;

const FILE_BYTES_MAX: u64 = 1 << 20;

pub(super) struct WorkingTree<'a> {
    project: PathBuf,
    /// Where the agent's commands start, and so its relative paths.
    start: PathBuf,
    /// Asks the person whether a command may run. Without it, none does.
    pub(super) confirm: Option<&'a dyn Fn(&str) -> bool>,
    tried: RefCell<BTreeSet<String>>,
    subagents: Vec<Vec<Turn>>,
    problems: Vec<Item>,
}

/// The repository that holds the folder, or else the folder itself.
pub(super) fn project_of(folder: &Path) -> &Path {
    repository_of(folder).unwrap_or(folder)
}

/// A repository inside another folder is a project of its own.
pub(super) fn is_within(folder: &Path, project: &Path) -> bool {
    repository_of(folder).map_or_else(|| folder.starts_with(project), |repository| repository == project)
}

impl WorkingTree<'_> {
    pub(super) fn new(project: &Path, start: Option<&str>) -> Self {
        let start = start.map(Path::new).filter(|start| start.starts_with(project)).unwrap_or(project);
        Self {
            project: project.to_owned(),
            start: start.to_owned(),
            confirm: None,
            tried: RefCell::default(),
            subagents: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// With what the store knows of the conversation besides its turns.
    pub(super) fn beside(self, engine: &Engine, conversation: &Conversation) -> Result<Self> {
        let mut problems = engine.listed_in(&conversation.id)?;
        problems.retain(|item| item.kind == ItemKind::ReportProblem && !item.is_stuck());
        Ok(Self { subagents: subagent_turns(engine, conversation)?, problems, ..self })
    }

    fn file(&self, path: &str) -> Option<PathBuf> {
        [&self.start, &self.project].into_iter().map(|folder| folder.join(path)).find(|file| file.is_file())
    }
}

impl World for WorkingTree<'_> {
    /// Only within the project, so that a judgment cannot be used to probe other files.
    fn text(&self, path: &str) -> Option<String> {
        let file = self.file(path)?.canonicalize().ok()?;
        let is_allowed = file.starts_with(self.project.canonicalize().ok()?) && file.is_file();
        Some(redact(&is_allowed.then(|| owed_files::read(&file, FILE_BYTES_MAX))?.ok()?).into_owned())
    }

    fn modified(&self, path: &str) -> Option<SaidAt> {
        let modified = self.file(path)?.metadata().ok()?.modified().ok()?;
        Some(SaidAt(Timestamp::try_from(modified).ok()?.as_microsecond()))
    }

    fn edited(&self, path: &str) -> Option<SaidAt> {
        let seconds = Repository::at(self.project.clone()).last_edited(&self.file(path)?);
        let committed = seconds.and_then(|seconds| Timestamp::from_second(seconds).ok());
        committed.map(|at| SaidAt(at.as_microsecond())).or_else(|| self.modified(path))
    }

    fn subagents(&self) -> &[Vec<Turn>] {
        &self.subagents
    }

    fn problems(&self) -> &[Item] {
        &self.problems
    }

    fn instant(&self, date: &str) -> Option<SaidAt> {
        let when = date.parse::<When>().ok().filter(|when| matches!(when, When::Instant(_) | When::Local(_)))?;
        Some(SaidAt(when.after(Timestamp::UNIX_EPOCH).ok()?.as_microsecond()))
    }

    /// It runs in the foreground of the person's terminal, where they can watch it and interrupt it.
    fn passes(&self, command: &str) -> bool {
        let Some(confirm) = self.confirm else { return false };
        let mut shell = owed_process::shell(command);
        shell.current_dir(&self.start).stdin(Stdio::null()).stdout(io::stderr());
        let is_first_try = self.tried.borrow_mut().insert(command.to_owned());
        is_first_try && confirm(command) && shell.status().is_ok_and(|status| status.success())
    }
}
