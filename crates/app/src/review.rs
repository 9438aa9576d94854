//! Has the person's own model read whole conversations and judge their items. docs/review.md gives the rules.

mod answer;
mod candidates;
mod case;
mod check;
mod dialogue;
mod quotes;
mod reviewer;
mod schedule;
mod settings;

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};

use owed_ledger::{AsOf, Conversation, ConversationId, Ledger, ReadBy};
use owed_models::Error as ModelError;
use owed_store::Head;
use serde::Serialize;

pub(crate) use self::case::Case;
pub use self::reviewer::{Report, Reviewed, Reviewer};
pub(crate) use self::schedule::FailedReview;
pub(crate) use self::settings::ReviewSettings;
use crate::overlay::{ItemVerdict, Named};
use crate::records::Review;
use crate::{App, Error, Result};

/// Held during a call, so that `watch`, `serve` and `review` never pay for the same turns.
const LOCK_FILE: &str = "review.lock";
const ANNOUNCED_NOTE: &str = "review-announced";

/// Which conversations to review.
#[derive(Debug, Clone, Copy)]
pub enum Which<'a> {
    /// The recently active ones.
    Recent,
    /// This one, whatever its age.
    Only(&'a Conversation),
}

#[derive(Debug, Clone, Copy)]
pub enum Step<'a> {
    /// Another process is in the middle of a call.
    Waiting,
    Sending {
        conversation: &'a Conversation,
        tokens: usize,
    },
}

/// What a review would send for one conversation.
#[derive(Debug, Serialize)]
pub struct Preview {
    pub conversation: ConversationId,
    pub tokens: usize,
    pub prompt: String,
}

/// What a background review remembers between its rounds: the revision at which each conversation had nothing new.
#[derive(Debug, Default)]
pub struct Settled(HashMap<ConversationId, i64>);

impl App {
    /// Sync first. A model's failure is reported and is no error.
    pub fn review(&self, reviewer: &Reviewer, which: Which<'_>, on_step: &dyn Fn(Step<'_>)) -> Result<Report> {
        let mut report = reviewer.report();
        let heads = self.recent(&reviewer.settings, which)?;
        let lock = lock_file(reviewer)?;
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            on_step(Step::Waiting);
            lock.lock().map_err(|error| cannot_lock(&error))?;
        }
        for head in heads {
            let Some(case) = self.case(&head, true)? else { continue };
            if !self.send(reviewer, &head.conversation, &case, &mut report, on_step)? {
                break;
            }
        }
        Ok(report)
    }

    /// As [`Self::review`], for the conversations whose agent is at rest. It leaves alone what has just failed, and
    /// does nothing while another process reviews.
    pub fn review_at_rest(&self, reviewer: &Reviewer, settled: &mut Settled) -> Result<Report> {
        let mut report = reviewer.report();
        let lock = lock_file(reviewer)?;
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(report);
        }
        for head in self.recent(&reviewer.settings, Which::Recent)? {
            let id = &head.conversation.id;
            if settled.0.get(id) == Some(&head.revision) || !self.is_quiet(&head, reviewer.settings.idle) {
                continue;
            }
            let Some(case) = self.case(&head, true)? else {
                settled.0.insert(id.clone(), head.revision);
                continue;
            };
            let is_due = self.is_at_rest(&head, &case) && self.may_try(id, &case, reviewer)?;
            if is_due && !self.send(reviewer, &head.conversation, &case, &mut report, &|_| {})? {
                break;
            }
        }
        Ok(report)
    }

    /// The prompts that [`Self::review`] would send. Nothing is sent or stored.
    pub fn preview_review(&self, settings: &crate::Settings, which: Which<'_>) -> Result<Vec<Preview>> {
        let mut previews = Vec::new();
        for head in self.recent(&settings.review, which)? {
            if let Some(case) = self.case(&head, false)? {
                let prompt = case.prompt()?;
                previews.push(Preview { conversation: head.conversation.id, tokens: case::tokens(&prompt), prompt });
            }
        }
        Ok(previews)
    }

    /// True once for each store, so that the person is told before the first background review.
    pub fn announce_review(&self) -> Result<bool> {
        let is_first = self.store().note::<bool>(ANNOUNCED_NOTE)?.is_none();
        if is_first {
            self.store().set_note(ANNOUNCED_NOTE, &true)?;
        }
        Ok(is_first)
    }

    /// Whether a review took an item with this start of an id out of the ledger.
    pub fn was_removed_by_review(&self, prefix: &str) -> Result<bool> {
        let (prefix, reviews) = (crate::show::id_prefix(prefix)?, self.store().all_records::<Review>()?);
        let mut findings = reviews.iter().flat_map(|stored| &stored.record.findings);
        Ok(findings.any(|it| it.verdict == ItemVerdict::Mistaken && it.item.to_string().starts_with(&prefix)))
    }

    /// What there is to ask about the conversation, if anything. With `inherits`, the reviews of a conversation that
    /// it resumes or forks are first copied to it.
    fn case(&self, head: &Head, inherits: bool) -> Result<Option<Case>> {
        let id = &head.conversation.id;
        let history = self.history(id, AsOf::LATEST);
        let turns: Vec<_> = history.turns()?.into_iter().map(|(turn, _)| turn).collect();
        let mut reviews: Vec<_> = history.reviews()?.into_iter().map(|(review, _)| review).collect();
        if inherits && reviews.is_empty() {
            reviews = self.inherit_reviews(id, &turns)?;
        }
        let undone = owed_ledger::undone_positions(&turns);
        reviews.retain(|review| review.is_of_live_branch(turns.iter(), &undone));
        let (entries, verdicts) = (history.entries_with_commands()?, history.verdicts()?);
        let named = Named::of(entries.iter().filter(|entry| entry.turn.is_none()), &verdicts).ids();
        let corrections = verdicts.into_iter().filter(|(verdict, _)| verdict.reading.by == ReadBy::Person);
        let corrected = corrections.map(|(verdict, _)| verdict.turn).collect();
        let ledger = Ledger::replay(&entries, AsOf::LATEST);
        Ok(Case::new(turns, entries, ledger, &reviews, candidates::Decided { named, corrected }))
    }

    /// Makes the call if the budget allows, and stores its outcome. Says whether to go on to other conversations.
    fn send(
        &self,
        reviewer: &Reviewer,
        conversation: &Conversation,
        case: &Case,
        report: &mut Report,
        on_step: &dyn Fn(Step<'_>),
    ) -> Result<bool> {
        let tokens = case::tokens(&case.prompt()?);
        if self.tokens_spent()? + tokens > reviewer.settings.tokens_per_day {
            report.over_budget += 1;
            return Ok(true);
        }
        on_step(Step::Sending { conversation, tokens });
        let error = match reviewer.ask(conversation, case, report) {
            Ok(review) => return self.amend_one(&conversation.id, |book| book.review(review.clone())).map(|()| true),
            Err(error) => error,
        };
        let failed = FailedReview::new(case, reviewer, &error, tokens);
        self.amend_one(&conversation.id, |book| book.append(&failed))?;
        let lies_with_conversation = matches!(error, ModelError::Refused | ModelError::Nonsense(_));
        report.failed += 1;
        report.warning = Some(Error::from(error).with_hint());
        Ok(lies_with_conversation)
    }
}

fn lock_file(reviewer: &Reviewer) -> Result<File> {
    let opened = fs::create_dir_all(&reviewer.data).and_then(|()| File::create(reviewer.data.join(LOCK_FILE)));
    opened.map_err(|error| cannot_lock(&error))
}

fn cannot_lock(error: &std::io::Error) -> Error {
    Error::refused(format!("cannot lock {LOCK_FILE} in your data folder: {error}"), "check that folder's permissions")
}
