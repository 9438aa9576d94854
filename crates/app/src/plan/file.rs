//! A draft as TOML, with errors that point at the line.

use std::fmt::Display;
use std::path::Path;

use itertools::Itertools;
use owed_engine::{Error, Result};
use owed_ledger::clip;
use owed_protocols::plan::{Draft, Place, Refusal};
use owed_transcripts::{redact, redact_json};
use toml::de::{DeTable, DeValue};

use super::faults::read_past_faults;
use super::refusal::PlanRefusal;

const TEXT_BYTES_MAX: u64 = 256 * 1024;
const LINE_CHARS_MAX: usize = 160;
const FAULTS_SHOWN_MAX: usize = 30;
/// The values that are executed or matched, and so cannot be stored in redacted form.
const EXACT_KEYS: [&str; 5] = ["run", "command", "setup", "target", "pins"];

/// The JSON Schema of a plan file.
pub fn schema() -> schemars::Schema {
    let mut schema = schemars::schema_for!(Draft);
    if let Some(preset) = schema.pointer_mut("/$defs/Preset") {
        preset["enum"] = agent_names().into();
    }
    schema
}

pub(super) fn agent_names() -> Vec<&'static str> {
    owed_hosts::plan_agents().iter().map(|(host, _)| host.name()).collect()
}

/// A commented plan file, with blanks to fill in.
pub fn template(goal: &str) -> String {
    let agents: Vec<_> = agent_names().iter().map(|name| format!("\"{name}\"")).collect();
    let template = include_str!("template.toml").replace("{agent}", &agents[0]);
    let goal = format!("goal = {}", toml::Value::from(goal));
    template.replace("{other agents}", &agents[1..].join(", ")).replacen("goal = \"\"", &goal, 1)
}

pub(super) struct DraftText {
    name: String,
    text: String,
}

impl DraftText {
    pub(super) fn new(name: String, text: &str) -> Result<Self> {
        let unreadable = |cause: owed_files::Unreadable| PlanRefusal::UnreadableText {
            name: name.clone(),
            cause: cause.to_string(),
        };
        Ok(Self { text: owed_files::read_from(text.as_bytes(), TEXT_BYTES_MAX).map_err(unreadable)?, name })
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        Ok(Self { name: path.display().to_string(), text: read_text(path)? })
    }

    /// The draft, with any secret in its prose redacted. The error has all of its faults.
    pub(super) fn parse(&self) -> Result<Draft> {
        let value = toml::from_str(&self.text).map_err(|first| {
            let errors = [first].into_iter().chain(DeTable::parse_recoverable(&self.text).1);
            let faults = errors.map(|error| {
                let offset = error.span().map_or(0, |it| it.start);
                let lookalike = owed_files::lookalike_in(owed_files::line_around(&self.text, offset));
                (self.line_at(offset), lookalike.unwrap_or_else(|| error.message().into()))
            });
            // One slip often upsets the rest of its line.
            self.error(faults.unique_by(|(line, _)| *line))
        })?;
        let (draft, mut faults) = read_past_faults(value);
        let Some(draft) = draft else { return Err(self.error_for(&faults)) };
        let is_near = |one: &Place, other: &Place| one.0.iter().zip(&other.0).all(|(one, other)| one == other);
        let mut further = draft.faults(&agent_names());
        further.retain(|later| !faults.iter().any(|fault| is_near(&fault.place, &later.place)));
        faults.extend(further);

        let unsound = |error: serde_json::Error| self.error([(1, error.to_string())]);
        let mut draft = serde_json::to_value(draft).map_err(unsound)?;
        let is_exact = |path: &Vec<String>| {
            let key = path.iter().rfind(|step| step.parse::<usize>().is_err());
            key.is_some_and(|key| EXACT_KEYS.contains(&key.as_str()))
        };
        let message = "this looks like a secret; pass it in an environment variable";
        let secrets = redact_json(&mut draft).into_iter().filter(is_exact);
        faults.extend(secrets.map(|path| Refusal { place: Place(path), message: message.to_owned() }));
        if faults.is_empty() { serde_json::from_value(draft).map_err(unsound) } else { Err(self.error_for(&faults)) }
    }

    /// Points at each value, or at the nearest thing around it that the text has.
    pub(super) fn error_for(&self, faults: &[Refusal]) -> Error {
        let root = DeTable::parse(&self.text).map(|table| DeValue::Table(table.into_inner()));
        self.error(faults.iter().map(|Refusal { place, message }| {
            let (mut value, mut offset) = (root.as_ref().ok(), 0);
            for step in &place.0 {
                let inner =
                    value.and_then(|value| step.parse::<usize>().map_or_else(|_| value.get(step), |at| value.get(at)));
                offset = inner.map_or(offset, |inner| inner.span().start);
                value = inner.map(toml::Spanned::get_ref);
            }
            (self.line_at(offset), message.clone())
        }))
    }

    fn line_at(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
    }

    /// Each fault is a line's number and a message.
    fn error(&self, faults: impl IntoIterator<Item = (usize, String)>) -> Error {
        let faults = faults.into_iter().take(FAULTS_SHOWN_MAX).sorted_by_key(|(number, _)| *number);
        let mut shown = faults.map(|(number, message)| {
            let line = clip(&redact(self.text.lines().nth(number - 1).unwrap_or_default()), LINE_CHARS_MAX);
            format!("{}:{number}: {}\n{number:>5} | {line}", self.name, redact(&message))
        });
        PlanRefusal::Faulty { faults: shown.join("\n") }.into()
    }
}

/// Reads a plan's file or a goal's.
pub fn read_text(path: &Path) -> Result<String> {
    owed_files::read(path, TEXT_BYTES_MAX).map_err(|cause| unreadable(path, &cause))
}

pub(super) fn unreadable(path: &Path, cause: &dyn Display) -> Error {
    PlanRefusal::Unreadable { file: path.display().to_string(), cause: cause.to_string() }.into()
}
