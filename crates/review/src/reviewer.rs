//! The configured model as a reviewer, and the account of what it was sent.

use std::path::{Path, PathBuf};

use owed_engine::{Result, Review};
use owed_ledger::{Conversation, ConversationId};
use owed_models::{Backend, Error as ModelError, Model};
use serde::Serialize;

use crate::answer::{self, ReviewReply};
use crate::case::{self, Case};
use crate::check;
use crate::settings::ReviewSettings;

pub struct Reviewer {
    model: Model,
    /// Names the model without anything that could be secret.
    pub name: String,
    pub(crate) settings: ReviewSettings,
    pub(crate) data: PathBuf,
}

/// What one run of the review did.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub model: String,
    /// The conversations that got verdicts.
    pub conversations: Vec<Reviewed>,
    /// The size of all prompts, those of failed calls included.
    pub bytes: usize,
    /// An estimate, since each model counts in its own way.
    pub tokens: usize,
    /// The conversations whose call failed.
    pub failed: usize,
    /// The conversations that the day's budget had no room for.
    pub over_budget: usize,
    /// The last thing that went wrong, with the next step.
    pub warning: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Reviewed {
    pub conversation: ConversationId,
    pub project: Option<String>,
    pub bytes: usize,
    pub tokens: usize,
    /// The verdicts that passed their checks, on missed items too.
    pub verdicts: usize,
    /// The items that the instant reader had missed.
    pub missed: usize,
    /// The verdicts that failed their checks.
    pub rejected: usize,
}

impl Reviewer {
    /// `data` is owed's data folder.
    pub fn new(backend: &Backend, settings: &ReviewSettings, data: &Path) -> Result<Self> {
        let model = open_model(backend.clone().for_long_calls(), data)?;
        Ok(Self { model, name: backend.to_string(), settings: settings.clone(), data: data.to_owned() })
    }

    pub fn report(&self) -> Report {
        Report { model: self.name.clone(), ..Report::default() }
    }

    /// Makes one call, checks its answer and adds it to `report`.
    pub fn ask(&self, about: &Conversation, case: &Case, report: &mut Report) -> Result<Review, ModelError> {
        let prompt = case.prompt()?;
        let (bytes, tokens) = (prompt.len(), case::tokens(&prompt));
        report.bytes += bytes;
        report.tokens += tokens;
        let answer: ReviewReply = self.model.ask(answer::INSTRUCTIONS.trim_end(), &case.input(), &answer::schema())?;
        let check::Checked { findings, missed, rejected } = check::check(case, answer);
        report.conversations.push(Reviewed {
            conversation: about.id.clone(),
            project: about.project().map(str::to_owned),
            bytes,
            tokens,
            verdicts: findings.len(),
            missed: missed.len(),
            rejected,
        });
        let (model, turns) = (self.name.clone(), case.turns.len() as u32);
        Ok(Review { model, turns, digest: case.digest(), tokens, findings, missed })
    }
}

/// Makes the configured model ready to be asked, with the keys of this process.
pub fn open_model(backend: Backend, data: &Path) -> Result<Model> {
    Ok(Model::new(backend, data, |name| std::env::var(name).ok())?)
}
