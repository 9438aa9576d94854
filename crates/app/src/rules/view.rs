//! The rules as `owed rule` shows them.

use std::cmp::Reverse;

use jiff::Timestamp;
use owed_engine::{Engine, Result};
use owed_ledger::{ConversationId, ItemId, Reach};
use serde::Serialize;

use super::in_force::{self, Rule};
use crate::items::timestamp;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RuleView {
    pub id: ItemId,
    pub text: String,
    pub reach: Reach,
    /// Its project's name and folder, unless it holds everywhere.
    pub project: Option<String>,
    pub folder: Option<String>,
    /// Where it was said, unless it was added by command.
    pub conversation: Option<ConversationId>,
    pub at: Option<Timestamp>,
    /// What the before-tool hook stops for it, in words.
    pub stops: Vec<String>,
    /// It came from another machine, and is told to no agent until it is confirmed.
    pub from_elsewhere: bool,
}

/// The rules in force, newest first. Of those in the same words, the one that counts for most stands for all.
pub fn list(engine: &Engine, project: Option<&str>) -> Result<Vec<RuleView>> {
    let mut views: Vec<RuleView> = distinct(in_force::all(engine)?).iter().map(RuleView::new).collect();
    views.retain(|view| project.is_none() || view.reach == Reach::Everywhere || view.project.as_deref() == project);
    Ok(views)
}

pub(super) fn distinct(mut rules: Vec<Rule>) -> Vec<Rule> {
    rules.sort_by_cached_key(|rule| (rule.wording(), Reverse((rule.reach(), rule.is_first_hand))));
    let mut kept: Vec<Rule> = Vec::new();
    for alike in rules.chunk_by(|one, other| one.wording() == other.wording()) {
        let first = kept.len();
        for rule in alike {
            if !kept[first..].iter().any(|kept| kept.shares_place(rule) && (kept.is_first_hand || !rule.is_first_hand))
            {
                kept.push(rule.clone());
            }
        }
    }
    kept.sort_by_key(|rule| Reverse((rule.standing.since.said, rule.standing.since.position)));
    kept
}

impl RuleView {
    pub(super) fn new(rule: &Rule) -> Self {
        let (standing, project) = (&rule.standing, rule.project.as_ref().filter(|_| rule.reach() != Reach::Everywhere));
        Self {
            id: standing.id,
            text: standing.text.clone(),
            reach: rule.reach(),
            project: project.and_then(|project| project.name()).map(str::to_owned),
            folder: project.map(|project| project.root.display().to_string()),
            conversation: standing.since.turn.as_ref().map(|_| rule.conversation.id.clone()),
            at: timestamp(standing.since.said),
            stops: rule.bans().iter().map(ToString::to_string).collect(),
            from_elsewhere: !rule.is_first_hand,
        }
    }
}
