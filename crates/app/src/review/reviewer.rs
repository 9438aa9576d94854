//! The configured model as a reviewer, and the account of what it was sent.

use std::path::PathBuf;

use owed_ledger::{Conversation, ConversationId};
use owed_models::{Error as ModelError, Model};
use serde::Serialize;

use super::answer::{self, Answer};
use super::case::{self, Case};
use super::{ReviewSettings, check};
use crate::records::Review;
use crate::{Environment, Error, Result, Settings};

pub struct Reviewer {
    model: Model,
    pub(super) name: String,
    pub(super) settings: ReviewSettings,
    pub(super) data: PathBuf,
}

/// What one run of the review did.
#[derive(Debug, Serialize)]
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
    pub fn new(settings: &Settings, environment: &Environment) -> Result<Self> {
        let Some(backend) = &settings.model else {
            let hint = format!(
                "run `owed setup` at a terminal, or add a [model] table to {}; docs/review.md says what is sent",
                environment.settings.display()
            );
            return Err(Error::refused("a review needs a model, and none is set", hint));
        };
        let model = crate::model::open(&backend.clone().for_long_calls(), environment)?;
        Ok(Self { model, name: backend.to_string(), settings: settings.review.clone(), data: environment.data.clone() })
    }

    /// `None` unless a model is set and the settings allow reviews in the background.
    pub fn for_background(settings: &Settings, environment: &Environment) -> Result<Option<Self>> {
        let is_on = settings.model.is_some() && settings.review.background && settings.review.tokens_per_day > 0;
        is_on.then(|| Self::new(settings, environment)).transpose()
    }

    /// Names the model without anything that could be secret.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn report(&self) -> Report {
        let (model, conversations) = (self.name.clone(), Vec::new());
        Report { model, conversations, bytes: 0, tokens: 0, failed: 0, over_budget: 0, warning: None }
    }

    /// Makes one call, checks its answer and adds it to `report`.
    pub(crate) fn ask(&self, about: &Conversation, case: &Case, report: &mut Report) -> Result<Review, ModelError> {
        let prompt = case.prompt()?;
        let (bytes, tokens) = (prompt.len(), case::tokens(&prompt));
        report.bytes += bytes;
        report.tokens += tokens;
        let answer: Answer = self.model.ask(answer::INSTRUCTIONS.trim_end(), &case.input(), &answer::schema())?;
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
