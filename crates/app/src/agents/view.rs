//! One row for each recent conversation. The JSON of these types is public: fields may be added, no more.

use std::cmp::Reverse;
use std::collections::HashMap;

use jiff::Timestamp;
use owed_engine::{Engine, Result};
use owed_ledger::{ConversationId, Format, Side};
use owed_store::Head;
use serde::Serialize;

use super::condition::{Condition, KnownFrom, Life};
use super::observe::{Observed, Observer};
use super::stuck::{RECENT_MICROS, cause, has_an_agent};
use crate::answers;
use crate::items::{self, Filter, ItemView, timestamp};
use crate::settings::AgentContext;

/// A conversation that is neither stuck nor open has a row for this long, counted back from the latest one.
const AT_REST_MICROS: i64 = 7 * 24 * 3600 * 1_000_000;

/// Those that need the person come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AgentState {
    Blocked,
    Failed,
    Stalled,
    /// On the person.
    Waiting,
    Working,
    Idle,
    Ended,
}

#[derive(Debug, Serialize)]
pub struct AgentView {
    pub conversation: ConversationId,
    pub host: Format,
    pub agent: &'static str,
    pub state: AgentState,
    pub since: Option<Timestamp>,
    pub known_from: KnownFrom,
    /// Why it is blocked, failed or stalled.
    pub cause: Option<String>,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub folder: Option<String>,
    /// Its title, or else its first request.
    pub goal: String,
    pub last_words: String,
    /// Its listed items, newest first: those that wait on the agent, and those that wait on the person.
    pub owes: Vec<ItemView>,
    pub waits_for: Vec<ItemView>,
    /// The person has answered it, and it has not been told.
    pub answer_unsent: bool,
    pub resume: Option<String>,
}

impl AgentState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blocked => "blocked",
            Self::Failed => "failed",
            Self::Stalled => "stalled",
            Self::Waiting => "waiting",
            Self::Working => "working",
            Self::Idle => "idle",
            Self::Ended => "ended",
        }
    }

    pub fn is_stuck(self) -> bool {
        self <= Self::Stalled
    }
}

/// Sync first. Of the filter, only the project applies.
pub fn agents(engine: &Engine, context: &AgentContext, filter: &Filter) -> Result<Vec<AgentView>> {
    let (recent, at_rest) = (engine.before_latest(RECENT_MICROS)?, engine.before_latest(AT_REST_MICROS)?);
    // An older conversation that is stuck or running is either unfiled or open.
    let mut heads = Observer::new(engine, context).open_heads()?;
    heads.extend(engine.store().unfiled()?.into_iter().map(|unfiled| unfiled.head));
    heads.retain(|head| (recent..at_rest).contains(&head.last_at));
    heads.sort_by(|a, b| (a.last_at, &a.conversation.id).cmp(&(b.last_at, &b.conversation.id)));
    heads.dedup();
    heads.extend(engine.store().heads_since(at_rest)?);
    let heads = engine.without_spare_copies(heads, |head| &head.conversation)?;
    let shown: Vec<&Head> =
        heads.iter().filter(|head| has_an_agent(head) && filter.admits_project(&head.conversation)).collect();
    let is_kept = |(head, (view, life)): &(&&Head, (AgentView, Life))| {
        let is_recent = *life == Life::Running || head.last_at >= at_rest;
        is_recent || (view.state.is_stuck() && view.needs_you())
    };
    let all = shown.iter().zip(views(engine, context, &shown)?);
    let mut views: Vec<AgentView> = all.filter(is_kept).map(|(_, (view, _))| view).collect();
    views.sort_by_key(|view| {
        (!view.needs_you(), !view.needs_you() && view.state.is_stuck(), view.state, Reverse(view.since))
    });
    Ok(views)
}

pub(crate) fn views(engine: &Engine, context: &AgentContext, shown: &[&Head]) -> Result<Vec<(AgentView, Life)>> {
    let mut listed: HashMap<ConversationId, Vec<ItemView>> = HashMap::new();
    let ids: Vec<_> = shown.iter().map(|head| head.conversation.id.clone()).collect();
    for item in items::listed_in(engine, &ids)? {
        listed.entry(item.conversation.clone()).or_default().push(item);
    }
    let answered = answers::conversations_with_answers(engine)?;
    let mut observer = Observer::new(engine, context);
    let view = |head: &&Head| {
        let (observed, id) = (observer.observe(&head.conversation)?, &head.conversation.id);
        let (life, answer_unsent) = (observed.life, answered.contains(id) && answers::has_answers(engine, id)?);
        Ok((AgentView::new(observed, listed.remove(id).unwrap_or_default(), answer_unsent), life))
    };
    shown.iter().map(view).collect()
}

impl AgentView {
    /// A stuck agent whose item the person has dismissed does not.
    pub fn needs_you(&self) -> bool {
        !self.waits_for.is_empty() || self.is_answer_held()
    }

    /// An agent at work gets its answer with no more from the person.
    pub fn is_answer_held(&self) -> bool {
        self.answer_unsent && self.state != AgentState::Working
    }

    /// Its last words, unless an item that it waits for repeats them.
    pub fn said_besides_items(&self) -> Option<&str> {
        let said = self.last_words.as_str();
        let is_repeat = |item: &ItemView| item.text.contains(said.trim_end_matches('…')) || said.contains(&item.text);
        (!said.is_empty() && !self.waits_for.iter().any(is_repeat)).then_some(said)
    }

    fn new(observed: Observed, listed: Vec<ItemView>, answer_unsent: bool) -> Self {
        let (waits_for, owes): (Vec<_>, Vec<_>) = listed.into_iter().partition(|item| item.waits_on == Side::Person);
        let state = match observed.condition {
            Condition::AtPrompt(_) | Condition::AtDialog(_) => AgentState::Blocked,
            Condition::Failed(_) | Condition::Died => AgentState::Failed,
            Condition::Stalled => AgentState::Stalled,
            Condition::Working => AgentState::Working,
            Condition::Idle | Condition::Interrupted if waits_for.is_empty() => AgentState::Idle,
            Condition::Idle | Condition::Interrupted => AgentState::Waiting,
            Condition::Ended => AgentState::Ended,
        };
        let cause = cause(&observed);
        let Observed { conversation, saved, since, known_from, .. } = observed;
        Self {
            host: conversation.format,
            agent: owed_hosts::agent(conversation.format),
            state,
            since: timestamp(since),
            known_from,
            cause,
            project: conversation.project().map(str::to_owned),
            resume: owed_hosts::resume_command(&conversation),
            branch: conversation.branch,
            folder: conversation.folder,
            goal: conversation.title.unwrap_or(saved.activity.goal),
            last_words: saved.activity.last_words,
            owes,
            waits_for,
            answer_unsent,
            conversation: conversation.id,
        }
    }
}
