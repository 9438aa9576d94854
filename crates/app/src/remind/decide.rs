//! When to remind whom. Pure: items and facts in, a decision out.
//!
//! Every item is raised at most once with its holder and once with the person, so nothing can loop.

use jiff::SignedDuration;
use owed_engine::raised_by_review;
use owed_hosts::OWN_OPENING;
use owed_ledger::{Effect, Evidence, Finding, Item, ItemKind, Reason, SaidAt, Side, Via};

use crate::items::said_or_seen;
use crate::quote::bullets;

const ITEMS_QUOTED_MAX: usize = 5;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Reminder {
    /// Send the agent back to these.
    Nudge(Vec<Item>),
    /// Send the agent back to these claims, which its calls contradict.
    Confront(Vec<Item>),
    /// Tell the person that the agent has left these undone.
    Escalate(Vec<Item>),
    /// Tell both that the person has passed these questions by.
    Mention(Vec<Item>),
}

/// The circumstances in which an agent stopped.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stop {
    /// It has asked the person something since they last spoke.
    pub(crate) waits_on_person: bool,
    /// The host reports background work that will wake it.
    pub(crate) has_background_work: bool,
    /// A hook, ours or another, already sent it back in this turn.
    pub(crate) was_sent_back: bool,
}

/// What earns an item a reminder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    AgentStopped,
    PassedOver,
    LeftIdle,
}

/// What has happened in an item's conversation since it was opened.
#[derive(Debug)]
pub struct SinceOpened {
    /// An agent stopped with nothing to ask.
    pub has_stopped: bool,
    /// A listed item of the conversation is with another agent.
    pub has_work_handed_on: bool,
    pub has_prompt: bool,
    pub last_prompt: SaidAt,
    pub now: SaidAt,
    /// The `idle` setting of `[watch]`.
    pub idle: SignedDuration,
}

/// `listed` are the listed items of the agent's conversation.
pub(crate) fn at_stop(listed: Vec<Item>, stop: Stop) -> Option<Reminder> {
    if stop.waits_on_person || stop.has_background_work || listed.iter().any(is_handed_on) {
        return None;
    }
    let (reminded, new): (Vec<Item>, Vec<Item>) = listed.into_iter().filter(is_owed_now).partition(Item::was_reminded);
    if !reminded.is_empty() {
        return Some(Reminder::Escalate(reminded));
    }
    (!new.is_empty() && !stop.was_sent_back).then_some(Reminder::Nudge(new))
}

/// The contradicted claims that the agent has made since the turn at `last_prompt`. It is sent back to them even if it
/// has asked the person something, since they would answer believing it.
pub(crate) fn contradicted(mut listed: Vec<Item>, stop: Stop, last_prompt: u32) -> Option<Reminder> {
    let is_new = |item: &Item| item.opened.position >= last_prompt && !item.was_reminded();
    listed.retain(|item| item.finding == Some(Finding::Contradiction) && is_new(item));
    (!listed.is_empty() && !stop.was_sent_back).then_some(Reminder::Confront(listed))
}

/// The questions that a prompt has just passed by. `listed` are the listed items after it.
pub(crate) fn skipped(mut listed: Vec<Item>) -> Option<Reminder> {
    // Any other evidence means that the person has engaged with it, or has been told.
    let is_idle =
        |evidence: &Evidence| evidence.effect == Effect::WentAhead || evidence.link.reason == Reason::ReviewOpen;
    let is_untouched = |item: &Item| item.evidence.iter().all(is_idle) && !raised_by_review(item);
    listed.retain(|item| item.kind.is_ask() && item.holder.side == Side::Person && is_untouched(item));
    (!listed.is_empty()).then_some(Reminder::Mention(listed))
}

/// Whether an item that waits on the person has had long enough, and they have been away from its conversation as long.
fn is_left_idle(opened: SaidAt, last_prompt: SaidAt, now: SaidAt, idle: SignedDuration) -> bool {
    SignedDuration::from_micros(now.0.saturating_sub(opened.max(last_prompt).0)) >= idle
}

/// Which reminder the hooks or `owed watch` give for an item, by the very rules that they follow.
pub fn occasion_for(item: &Item, since: &SinceOpened) -> Option<Occasion> {
    if !item.is_listed(since.now) || item.kind == ItemKind::Pause {
        return None;
    }
    if item.waits_on() == Side::Agent {
        let stop = Stop { has_background_work: since.has_work_handed_on, ..Stop::default() };
        return (since.has_stopped && at_stop(vec![item.clone()], stop).is_some()).then_some(Occasion::AgentStopped);
    }
    if since.has_prompt && skipped(vec![item.clone()]).is_some() {
        return Some(Occasion::PassedOver);
    }
    is_left_idle(said_or_seen(&item.opened), since.last_prompt, since.now, since.idle).then_some(Occasion::LeftIdle)
}

pub fn is_handed_on(item: &Item) -> bool {
    item.kind == ItemKind::Delegate && item.author.side == Side::Agent && item.holder.side == Side::Agent
}

/// A promise for later is not broken by stopping now. That a request in prose was dropped is a guess, good enough for
/// the list and not for interrupting anyone.
fn is_owed_now(item: &Item) -> bool {
    let is_certain = item.kind.is_undertaking() || (item.via != Via::Prose && item.kind != ItemKind::ReportProblem);
    let has_failed = item.check.as_ref().is_some_and(|check| check.failure.is_some());
    item.waits_on() == Side::Agent && (has_failed || (item.due.is_none() && is_certain && !raised_by_review(item)))
}

impl Reminder {
    /// Worded as facts, since hosts' defences distrust injected commands.
    pub(crate) fn for_agent(&self) -> Option<String> {
        match self {
            Self::Nudge(items) => Some(format!(
                "{OWN_OPENING} This is an automatic reminder, not a message from the person. By this conversation's record \
                 you stopped while these were still open (quoted):\n{}\nFinishing each, or saying that it is done or why it \
                 will not be, settles it{}. This reminder comes once.",
                bullets(items, ITEMS_QUOTED_MAX),
                if items.iter().any(|item| item.check.is_some()) { ", unless it has a check" } else { "" }
            )),
            Self::Confront(items) => Some(format!(
                "{OWN_OPENING} This is an automatic notice, not a message from the person. This conversation's tool calls \
                 contradict what you said (quoted):\n{}\nA run that succeeds, or telling the person what still fails, \
                 settles it. This notice comes once.",
                bullets(items, ITEMS_QUOTED_MAX)
            )),
            Self::Mention(items) => Some(format!(
                "{OWN_OPENING} The person's latest message does not appear to answer these (quoted):\n{}",
                bullets(items, ITEMS_QUOTED_MAX)
            )),
            Self::Escalate(_) => None,
        }
    }

    pub(crate) fn for_person(&self) -> Option<String> {
        let (heading, items) = match self {
            Self::Escalate(items) => ("still open after a reminder, and now on your list", items),
            Self::Mention(items) => ("still waiting for your answer", items),
            Self::Nudge(_) | Self::Confront(_) => return None,
        };
        Some(format!("owed: {heading}\n{}", bullets(items, ITEMS_QUOTED_MAX)))
    }
}
