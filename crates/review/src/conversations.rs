//! Sends conversations to the reviewer, and stores its verdicts.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};

use owed_engine::{Engine, Error, ItemVerdict, NamedIds, Result, Review, id_prefix, refusals};
use owed_ledger::{AsOf, Conversation, ConversationId, Ledger, ReadBy};
use owed_models::Error as ModelError;
use owed_store::Head;
use serde::Serialize;

use crate::candidates::Decided;
use crate::case::{self, Case};
use crate::reviewer::{Report, Reviewer};
use crate::schedule::{FailedReview, heads_to_review, inherit_reviews, is_at_rest, is_quiet, may_try, tokens_spent};
use crate::settings::ReviewSettings;

refusals! {
    enum LockRefusal {
        Failed { cause: std::io::Error } => "cannot lock {LOCK_FILE} in your data folder: {cause}",
            "check that folder's permissions";
    }
}

/// Held during a call, so that `watch`, `serve` and `review` never pay for the same turns.
const LOCK_FILE: &str = "review.lock";
const ANNOUNCED_NOTE: &str = "review-announced";

#[derive(Debug, Clone, Copy)]
pub enum ReviewProgress<'a> {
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
pub struct UpToDate(HashMap<ConversationId, i64>);

/// Reviews `only`, or else the recent conversations. The caller syncs first. A model's failure goes into the report.
pub fn review(
    engine: &Engine,
    reviewer: &Reviewer,
    only: Option<&Conversation>,
    on_step: &dyn Fn(ReviewProgress<'_>),
) -> Result<Report> {
    let mut report = reviewer.report();
    let heads = heads_to_review(engine, &reviewer.settings, only)?;
    let lock = lock_file(reviewer)?;
    if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        on_step(ReviewProgress::Waiting);
        lock.lock().map_err(|cause| LockRefusal::Failed { cause })?;
    }
    for head in heads {
        let Some(case) = load_case(engine, &head, true)? else { continue };
        if !send(engine, reviewer, &head.conversation, &case, &mut report, on_step)? {
            break;
        }
    }
    Ok(report)
}

/// As [`review`], for the conversations whose agent is at rest. It leaves alone what has just failed, and
/// does nothing while another process reviews.
pub fn review_at_rest(engine: &Engine, reviewer: &Reviewer, up_to_date: &mut UpToDate) -> Result<Report> {
    let mut report = reviewer.report();
    let lock = lock_file(reviewer)?;
    if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        return Ok(report);
    }
    for head in heads_to_review(engine, &reviewer.settings, None)? {
        let id = &head.conversation.id;
        if up_to_date.0.get(id) == Some(&head.revision) || !is_quiet(engine, &head, reviewer.settings.idle) {
            continue;
        }
        let Some(case) = load_case(engine, &head, true)? else {
            up_to_date.0.insert(id.clone(), head.revision);
            continue;
        };
        let is_due = is_at_rest(engine, &head, &case) && may_try(engine, id, &case, &reviewer.name)?;
        if is_due && !send(engine, reviewer, &head.conversation, &case, &mut report, &|_| {})? {
            break;
        }
    }
    Ok(report)
}

/// The prompts that [`review`] would send. Nothing is sent or stored.
pub fn preview_review(engine: &Engine, settings: &ReviewSettings, only: Option<&Conversation>) -> Result<Vec<Preview>> {
    let mut previews = Vec::new();
    for head in heads_to_review(engine, settings, only)? {
        if let Some(case) = load_case(engine, &head, false)? {
            let prompt = case.prompt()?;
            previews.push(Preview { conversation: head.conversation.id, tokens: case::tokens(&prompt), prompt });
        }
    }
    Ok(previews)
}

/// True once for each store, so that the person is told before the first background review.
pub fn announce_review(engine: &Engine) -> Result<bool> {
    let is_first = engine.store().note::<bool>(ANNOUNCED_NOTE)?.is_none();
    if is_first {
        engine.store().set_note(ANNOUNCED_NOTE, &true)?;
    }
    Ok(is_first)
}

/// Whether a review took an item with this start of an id out of the ledger.
pub fn was_removed_by_review(engine: &Engine, prefix: &str) -> Result<bool> {
    let (prefix, reviews) = (id_prefix(prefix)?, engine.store().all_records::<Review>()?);
    let mut findings = reviews.iter().flat_map(|stored| &stored.record.findings);
    Ok(findings.any(|it| it.verdict == ItemVerdict::Mistaken && it.item.to_string().starts_with(&prefix)))
}

/// What there is to ask about the conversation, if anything. With `inherits`, the reviews of a conversation that
/// it resumes or forks are first copied to it.
fn load_case(engine: &Engine, head: &Head, inherits: bool) -> Result<Option<Case>> {
    let id = &head.conversation.id;
    let history = engine.history(id, AsOf::LATEST);
    let turns = history.plain_turns()?;
    let mut reviews: Vec<_> = history.reviews()?.into_iter().map(|(review, _)| review).collect();
    if inherits && reviews.is_empty() {
        reviews = inherit_reviews(engine, id, &turns)?;
    }
    let undone = owed_ledger::undone_positions(&turns);
    reviews.retain(|review| review.is_of_live_branch(turns.iter(), &undone));
    let (entries, verdicts) = (history.entries_with_commands()?, history.verdicts()?);
    let named = NamedIds::of(entries.iter().filter(|entry| entry.turn.is_none()), &verdicts).ids();
    let corrections = verdicts.into_iter().filter(|(verdict, _)| verdict.reading.by == ReadBy::Person);
    let corrected = corrections.map(|(verdict, _)| verdict.turn).collect();
    let ledger = Ledger::replay(&entries, AsOf::LATEST);
    Ok(Case::new(turns, entries, ledger, &reviews, Decided { named, corrected }))
}

/// Makes the call if the budget allows, and stores its outcome. Says whether to go on to other conversations.
fn send(
    engine: &Engine,
    reviewer: &Reviewer,
    conversation: &Conversation,
    case: &Case,
    report: &mut Report,
    on_step: &dyn Fn(ReviewProgress<'_>),
) -> Result<bool> {
    let tokens = case::tokens(&case.prompt()?);
    if tokens_spent(engine)? + tokens > reviewer.settings.tokens_per_day {
        report.over_budget += 1;
        return Ok(true);
    }
    on_step(ReviewProgress::Sending { conversation, tokens });
    let error = match reviewer.ask(conversation, case, report) {
        Ok(review) => return engine.amend_one(&conversation.id, |book| book.review(review.clone())).map(|()| true),
        Err(error) => error,
    };
    let failed = FailedReview::new(case, reviewer, &error, tokens);
    engine.amend_one(&conversation.id, |book| book.append(&failed))?;
    let lies_with_conversation = matches!(error, ModelError::Refused | ModelError::Nonsense(_));
    report.failed += 1;
    report.warning = Some(Error::from(error).with_hint());
    Ok(lies_with_conversation)
}

fn lock_file(reviewer: &Reviewer) -> Result<File> {
    let opened = fs::create_dir_all(&reviewer.data).and_then(|()| File::create(reviewer.data.join(LOCK_FILE)));
    opened.map_err(|cause| LockRefusal::Failed { cause }.into())
}
