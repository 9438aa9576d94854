//! A draft as TOML, with errors that point at the line.

use std::fmt::Display;
use std::path::Path;

use owed_engine::{Error, Result};
use owed_ledger::clip;
use owed_protocols::plan::{Draft, Place};
use owed_transcripts::{redact, redact_json};
use toml::de::{DeTable, DeValue};

use super::refusal::PlanRefusal;

const TEXT_BYTES_MAX: u64 = 256 * 1024;
const LINE_CHARS_MAX: usize = 160;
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
    template.replace("{other agents}", &agents[1..].join(" or ")).replacen("goal = \"\"", &goal, 1)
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

    /// The draft, with any secret in its prose redacted.
    pub(super) fn parse(&self) -> Result<Draft> {
        let syntax = |error: toml::de::Error| self.fault_at(error.span().map_or(0, |span| span.start), error.message());
        let draft: Draft = toml::from_str(&self.text).map_err(syntax)?;
        let unsound = |error: serde_json::Error| self.fault_at(0, &error.to_string());
        let mut draft = serde_json::to_value(draft).map_err(unsound)?;
        let is_exact = |path: &Vec<String>| {
            let key = path.iter().rfind(|step| step.parse::<usize>().is_err());
            key.is_some_and(|key| EXACT_KEYS.contains(&key.as_str()))
        };
        if let Some(path) = redact_json(&mut draft).into_iter().find(is_exact) {
            return Err(self.fault_in(&Place(path), "this looks like a secret; pass it in an environment variable"));
        }
        serde_json::from_value(draft).map_err(unsound)
    }

    /// Points at the value, or at the nearest thing around it that the text has.
    pub(super) fn fault_in(&self, place: &Place, message: &str) -> Error {
        let root = DeTable::parse(&self.text).map(|table| DeValue::Table(table.into_inner()));
        let (mut value, mut offset) = (root.as_ref().ok(), 0);
        for step in &place.0 {
            let inner =
                value.and_then(|value| step.parse::<usize>().map_or_else(|_| value.get(step), |at| value.get(at)));
            offset = inner.map_or(offset, |inner| inner.span().start);
            value = inner.map(toml::Spanned::get_ref);
        }
        self.fault_at(offset, message)
    }

    fn fault_at(&self, offset: usize, message: &str) -> Error {
        let number = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        let line = redact(self.text.lines().nth(number - 1).unwrap_or_default());
        let (message, line) = (redact(message).into_owned(), clip(&line, LINE_CHARS_MAX));
        PlanRefusal::FaultyLine { file: self.name.clone(), number, message, line }.into()
    }
}

/// Reads a plan's file or a goal's.
pub fn read_text(path: &Path) -> Result<String> {
    owed_files::read(path, TEXT_BYTES_MAX).map_err(|cause| unreadable(path, &cause))
}

pub(super) fn unreadable(path: &Path, cause: &dyn Display) -> Error {
    PlanRefusal::Unreadable { file: path.display().to_string(), cause: cause.to_string() }.into()
}
