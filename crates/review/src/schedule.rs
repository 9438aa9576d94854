//! Which conversations are reviewed when, and what that has cost.

use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;
use owed_engine::{About, Engine, Purpose, Result, Review, refusals};
use owed_ledger::{Anchor, AsOf, Attendance, Conversation, ConversationId, Length, Turn};
use owed_models::Error as ModelError;
use owed_store::{Head, Record, Select};
use serde::{Deserialize, Serialize};

use crate::case::{self, Case};
use crate::reviewer::Reviewer;
use crate::settings::ReviewSettings;

refusals! {
    enum ScheduleRefusal {
        NotReadHere => "that conversation is read on another machine, is excluded, or has no dialogue",
            "run `owed review` where it is read, or name another";
    }
}

const DAY: Duration = Duration::from_hours(24);
/// An agent that has been silent for this long in the middle of its work has been stopped.
const ABANDONED_AFTER: Duration = Duration::from_hours(1);
const RETRY_AFTER: Duration = Duration::from_mins(15);
/// How often a background review pays one model for a failure on the same turns.
const TRIES_MAX: usize = 2;

/// A call that brought no verdicts.
#[derive(Debug, Serialize, Deserialize)]
pub struct FailedReview {
    digest: Anchor,
    model: String,
    /// Zero if the model never read the prompt.
    tokens: usize,
}

impl Record for FailedReview {
    const KIND: &'static str = "review-failed";
}

impl FailedReview {
    pub(crate) fn new(case: &Case, reviewer: &Reviewer, error: &ModelError, tokens: usize) -> Self {
        use ModelError::{NoKey, RateLimited, Unauthorized, Unreachable};
        let is_free = matches!(error, NoKey(_) | Unreachable(_) | Unauthorized(_) | RateLimited(_));
        Self { digest: case.digest(), model: reviewer.name.clone(), tokens: if is_free { 0 } else { tokens } }
    }
}

/// `only` whatever its age, or else the recent conversations, the latest first so that the budget goes to those.
/// As on the list, recency counts back from the latest conversation and not from today.
pub(crate) fn heads_to_review(
    engine: &Engine,
    settings: &ReviewSettings,
    only: Option<&Conversation>,
) -> Result<Vec<Head>> {
    let mut heads = engine.store().heads()?;
    heads.retain(|head| head.leads_here() && !engine.scope.excludes_conversation(&head.conversation));
    heads.retain(|head| Purpose::of(&head.conversation) == Purpose::Dialogue);
    if let Some(conversation) = only {
        heads.retain(|head| head.conversation.id == conversation.id);
        return if heads.is_empty() { Err(ScheduleRefusal::NotReadHere.into()) } else { Ok(heads) };
    }
    heads.retain(|head| head.conversation.attendance == Attendance::Attended);
    let now = engine.said_now().0;
    let latest = heads.last().map_or(now, |head| head.last_at.0.min(now));
    let mut recent = Vec::new();
    for head in heads.into_iter().rev() {
        let age = match head.last_at.known() {
            Some(last_at) => between(last_at.0, latest),
            None => between(first_seen(engine, &head.conversation.id)?, now),
        };
        recent.extend((age <= settings.within.duration()).then_some(head));
    }
    originals_first(engine, recent)
}

/// Puts before each conversation the older ones that hold copies of its items. It then inherits their reviews,
/// and no unreviewed copy of an item speaks for it on the list.
fn originals_first(engine: &Engine, recent: Vec<Head>) -> Result<Vec<Head>> {
    let mut ordered = Vec::new();
    for head in recent {
        let mut family = Vec::new();
        for id in relatives(engine, &head.conversation.id)? {
            family.extend(engine.store().head(&id)?.filter(|other| other.last_at <= head.last_at));
        }
        family.retain(|other| other.leads_here() && !engine.scope.excludes_conversation(&other.conversation));
        family.sort_by_key(|other| other.last_at);
        ordered.extend(family.into_iter().chain([head]));
    }
    Ok(ordered.into_iter().unique_by(|head| head.conversation.id.clone()).collect())
}

/// The other conversations that hold a copy of one of its items.
fn relatives(engine: &Engine, conversation: &ConversationId) -> Result<BTreeSet<ConversationId>> {
    let holders = engine.store().items(Select::In(conversation))?.into_iter().map(|held| held.conversation.id);
    Ok(holders.filter(|holder| holder != conversation).collect())
}

/// Copies to a resumed or forked conversation the reviews of the turns that it repeats, and returns them.
pub(crate) fn inherit_reviews(engine: &Engine, conversation: &ConversationId, turns: &[Turn]) -> Result<Vec<Review>> {
    let mut inherited = Vec::new();
    for relative in relatives(engine, conversation)? {
        let reviews = engine.history(&relative, AsOf::LATEST).reviews()?.into_iter().map(|(review, _)| review);
        let fitting: Vec<_> = reviews.filter(|review| case::has_read(review, turns)).collect();
        if fitting.last().map(|last| last.turns) > inherited.last().map(|last: &Review| last.turns) {
            inherited = fitting.into_iter().map(|review| Review { tokens: 0, ..review }).collect();
        }
    }
    if !inherited.is_empty() {
        engine.amend_one(conversation, |book| inherited.iter().try_for_each(|review| book.review(review.clone())))?;
    }
    Ok(inherited)
}

pub(crate) fn is_quiet(engine: &Engine, head: &Head, idle: Length) -> bool {
    between(head.last_at.0, engine.said_now().0) >= idle.duration()
}

pub(crate) fn is_at_rest(engine: &Engine, head: &Head, case: &Case) -> bool {
    case.is_handed_back()
        || head.last_at.known().is_some_and(|at| between(at.0, engine.said_now().0) >= ABANDONED_AFTER)
}

/// A model that failed anywhere gets a rest, and one that keeps failing on these turns is not paid again.
pub(crate) fn may_try(engine: &Engine, conversation: &ConversationId, case: &Case, model: &str) -> Result<bool> {
    let mut failures = engine.store().all_records::<FailedReview>()?;
    failures.retain(|it| it.is_local && it.record.model == model);
    let is_resting = failures.iter().any(|it| between(it.recorded.0, engine.said_now().0) < RETRY_AFTER);
    let digest = case.digest();
    failures.retain(|it| it.conversation == *conversation && it.record.digest == digest && it.record.tokens > 0);
    Ok(!is_resting && failures.len() < TRIES_MAX)
}

/// The tokens that this store has sent in the last 24 hours.
pub(crate) fn tokens_spent(engine: &Engine) -> Result<usize> {
    let reviews = engine.store().all_records::<Review>()?.into_iter();
    let failures = engine.store().all_records::<FailedReview>()?.into_iter();
    let calls = (reviews.map(|it| (it.is_local, it.recorded, it.record.tokens)))
        .chain(failures.map(|it| (it.is_local, it.recorded, it.record.tokens)));
    let now = engine.said_now().0;
    Ok(calls.filter(|&(is_local, at, _)| is_local && between(at.0, now) < DAY).map(|(.., tokens)| tokens).sum())
}

fn first_seen(engine: &Engine, conversation: &ConversationId) -> Result<i64> {
    Ok(engine.store().records::<About>(conversation)?.first().map_or(0, |about| about.recorded.0))
}

/// From one instant to a later one, both in microseconds.
fn between(earlier: i64, later: i64) -> Duration {
    Duration::from_micros(later.saturating_sub(earlier).try_into().unwrap_or(0))
}
