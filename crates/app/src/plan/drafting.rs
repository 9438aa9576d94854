//! The first plan file for a goal: a model's draft, an earlier plan drawn again, or a template.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use owed_engine::{Engine, Result};
use owed_ledger::clip;
use owed_models::Model;
use owed_protocols::plan::Draft;
use owed_protocols::plan::contract::Locator;
use owed_runner::Repository;
use serde::Serialize;

use super::file::{agent_names, schema, template};
use super::refusal::PlanRefusal;
use super::taken::find_taken;
use crate::environment::Environment;
use crate::settings::Settings;

const HEADER: &str = "# A draft for `owed plan`. Edit it freely; `owed plan --schema` describes every field.\n\n";
const FILES_LISTED_MAX: usize = 600;
const EXCERPTS_MAX: usize = 16;
const EXCERPT_BYTES_MAX: u64 = 6000;
const GOAL_CHARS_MAX: usize = 30_000;
/// The files at a repository's root that say how it is built and tested.
const TELLING_FILES: [&str; 11] = [
    "readme.md",
    "readme",
    "agents.md",
    "contributing.md",
    "makefile",
    "justfile",
    "cargo.toml",
    "package.json",
    "pyproject.toml",
    "go.mod",
    "pom.xml",
];

#[derive(Debug, Serialize)]
pub struct Drafted {
    pub file: PathBuf,
    /// It has blanks that the person must fill in.
    pub template: bool,
}

#[derive(Serialize)]
struct ModelInput {
    goal: String,
    files: Vec<String>,
    excerpts: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    earlier: Option<Draft>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<String>,
}

/// Writes a new plan file in `folder`. `on_call` runs before a model is asked.
///
/// A goal that holds a navigation block is drawn from that plan, and never afresh.
pub fn draft_plan(
    engine: &Engine,
    goal: &str,
    folder: &Path,
    environment: &Environment,
    on_call: &dyn Fn(),
) -> Result<Drafted> {
    let (repository, goal) = (Repository::around(folder)?, goal.trim());
    if goal.is_empty() {
        return Err(PlanRefusal::EmptyGoal.into());
    }
    let draft = if Locator::find(goal).is_some() {
        let mut taken = find_taken(engine, goal)?;
        taken.plan.draft.replaces = Some(taken.id);
        taken.plan.draft
    } else if let Some(fault) = as_path(goal, folder) {
        return Err(PlanRefusal::GoalIsAPath { fault }.into());
    } else if let Some(model) = Settings::load(&environment.settings)?.open_model(environment)? {
        on_call();
        ask(&model, ModelInput::of(goal, &repository)?)?
    } else {
        return Ok(Drafted { file: create(folder, &template(goal))?, template: true });
    };
    let text = toml::to_string(&draft).map_err(|cause| PlanRefusal::NotToml { cause })?;
    Ok(Drafted { file: create(folder, &format!("{HEADER}{text}"))?, template: false })
}

/// A malformed draft goes back once. If it is still malformed, the person gets the file and the faulty line.
fn ask(model: &Model, input: ModelInput) -> Result<Draft, owed_models::Error> {
    let agents = agent_names();
    let instructions = include_str!("drafting.md").replace("{agent}", agents[0]);
    let ask = |input: &ModelInput| model.ask::<Draft>(&instructions, input, &schema());
    let draft = ask(&input)?;
    let faults = draft.faults(&agents);
    if faults.is_empty() {
        return Ok(draft);
    }
    let fault = faults.iter().map(|fault| format!("{}: {fault}", fault.place.0.join("."))).join("\n");
    ask(&ModelInput { earlier: Some(draft), fault: Some(fault), ..input })
}

impl ModelInput {
    fn of(goal: &str, repository: &Repository) -> Result<Self> {
        let mut files = repository.files(".")?;
        let is_telling = |path: &&String| {
            let name = path.to_lowercase();
            TELLING_FILES.contains(&name.as_str()) || owed_hosts::is_instructions(&name) || goal.contains(*path)
        };
        let with_excerpt = |path: &String| Some((path.clone(), excerpt(&repository.root.join(path))?));
        let excerpts = files.iter().filter(is_telling).filter_map(with_excerpt).take(EXCERPTS_MAX).collect();
        files.sort_by_key(|path| path.matches('/').count());
        files.truncate(FILES_LISTED_MAX);
        Ok(Self { goal: clip(goal, GOAL_CHARS_MAX), files, excerpts, earlier: None, fault: None })
    }
}

/// A link may lead out of the repository, so none is followed.
fn excerpt(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    path.symlink_metadata().ok().filter(|metadata| metadata.is_file())?;
    owed_files::decoded(File::open(path).ok()?).take(EXCERPT_BYTES_MAX).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Writes the text under the first name that is free, so that no file is overwritten.
fn create(folder: &Path, text: &str) -> Result<PathBuf> {
    let mut number = 1;
    loop {
        let path =
            folder.join(if number == 1 { "owed-plan.toml".to_owned() } else { format!("owed-plan-{number}.toml") });
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(cause) => return Err(PlanRefusal::Unwritable { file: path.display().to_string(), cause }.into()),
        }
    }
}

/// What is wrong with a goal that is only a path. One that names a file has been read before it gets here.
fn as_path(goal: &str, folder: &Path) -> Option<String> {
    let is_one_word = !goal.contains(char::is_whitespace) && !goal.contains("://");
    let has_extension =
        Path::new(goal).extension().is_some_and(|extension| !extension.is_empty() && extension.is_ascii());
    match folder.join(goal) {
        path if path.is_dir() => Some(format!("{goal} is a folder, not a goal")),
        path if is_one_word && !path.exists() && (has_extension || goal.contains(['/', '\\'])) => {
            Some(format!("there is no file {goal}"))
        }
        _ => None,
    }
}
