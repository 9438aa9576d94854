//! Changing an item by command: answering, closing, dismissing, snoozing, reopening, correcting and undoing.

mod answer;
mod correct;
mod correctable;
mod overtaken;
mod refusal;
mod seen;
mod undo;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use owed_engine::{Answered, Book, Command, Engine, Error, FoundItem, Result};
use owed_ledger::{
    Act, ActId, ConversationId, Effect, Intent, Item, ItemId, ItemKind, Ledger, Link, Reason, SaidAt, Side, Via,
};
use owed_store::Held;
use owed_transcripts::redact;

use self::answer::answer_for_agent;
pub use self::answer::{AnswerSent, Response, answer, answer_typed, is_answered_only_in_host};
pub use self::correct::{Corrected, Correction, correct};
pub(crate) use self::correctable::is_closed_by_reading;
pub use self::correctable::{Correctable, correctable};
pub use self::overtaken::{Settled, settle_after};
use self::refusal::SettleRefusal;
pub use self::seen::check_item_is_as_seen;
pub use self::undo::{Undone, latest_change, undo, undo_as, undo_change};
use crate::environment::Caller;
use crate::items::{self, ItemView};
use crate::rules;

const SUMMARY_IDS_MAX: usize = 12;

#[derive(Debug, Clone)]
pub enum Verb {
    /// It was answered or done. `note` and `chosen` say how.
    Close {
        answer: Option<Decision>,
        chosen: Vec<String>,
        note: Option<String>,
    },
    Dismiss,
    Snooze(Timestamp),
    Reopen,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Accepted,
    Declined,
    Deferred,
}

/// Applies `verb` to all the items or, if one refuses it, to none. Returns them as they then stand.
///
/// Dismissing also takes the id of a standing, and withdraws it. An answer is left for the agent's next hook.
pub fn settle(engine: &Engine, ids: &[String], verb: &Verb, caller: Caller) -> Result<Vec<ItemView>> {
    Ok(record(engine, ids, verb, caller)?.0)
}

/// What one conversation records of a command: only what bears on its own items and standings.
#[derive(Default)]
struct Share {
    acts: Vec<Act>,
    answers: Vec<Answered>,
}

/// What one of a command's ids names, and what the command does to it.
struct Target {
    id: ItemId,
    intent: Intent,
    conversations: BTreeSet<ConversationId>,
    /// `None` for a standing.
    item: Option<Held<Item>>,
}

/// Also returns the items that got an answer for their agent to hear.
fn record(engine: &Engine, ids: &[String], verb: &Verb, caller: Caller) -> Result<(Vec<ItemView>, BTreeSet<ItemId>)> {
    let (command, mut owners) = (engine.new_id(&ids.join(" ")), engine.owners());
    let (mut shares, mut items, mut answered) = (BTreeMap::<_, Share>::new(), Vec::new(), BTreeSet::new());
    for id in ids {
        let Target { id: target, intent, conversations, item } = target(engine, id, verb, caller)?;
        let answer = match &item {
            Some(held) if caller == Caller::Person && owners.is_mine(&held.conversation.id)? => {
                answer_for_agent(command, &held.value, verb)?
            }
            _ => None,
        };
        let is_in_conflict = item.as_ref().is_some_and(|held| held.value.is_in_conflict());
        let act = verb.act(command.derive(id), intent, target, is_in_conflict);
        for conversation in conversations {
            let share = shares.entry(conversation).or_default();
            share.acts.push(act.clone());
            share.answers.extend(answer.clone());
        }
        items.extend(item.map(|_| target));
        answered.extend(answer.map(|_| target));
    }
    let (summary, named) = (summary(verb, ids), BTreeSet::from_iter(&items));
    let edit = |book: &mut Book<'_>| {
        let Share { acts, answers } = &shares[&book.conversation().id];
        book.command(Command::new(command, summary.clone(), caller.origin(), caller.name(), acts.clone()))?;
        answers.iter().try_for_each(|answer| book.append(answer))
    };
    let check = |ledger: &Ledger| refuse_if_void(ledger.items().into_iter().filter(|item| named.contains(&item.id)));
    engine.amend_each(&shares.keys().cloned().collect(), edit, check)?;
    drop(shares);
    Ok((items::find_views(engine, items)?, answered))
}

fn target(engine: &Engine, id: &str, verb: &Verb, caller: Caller) -> Result<Target> {
    let standing = |id, conversations| Target { id, intent: Intent::Release, conversations, item: None };
    match (engine.find_item(id), verb) {
        (Ok(found), Verb::Dismiss) if found.held.value.closing().is_some() && engine.find_standing(id).is_ok() => {
            Ok(standing(found.held.value.id, found.conversations))
        }
        (Err(Error::NoSuchItem(_)), Verb::Dismiss) => {
            let (id, holders) = engine.find_standing(id)?;
            rules::check_may_change(engine, id, caller)?;
            Ok(standing(id, holders))
        }
        (found, _) => {
            let FoundItem { held, conversations } = found?;
            let intent = verb.intent_for(&held.value, engine.now())?;
            Ok(Target { id: held.value.id, intent, conversations, item: Some(held) })
        }
    }
}

/// Every conversation that the command bears on keeps a copy, so it stays short.
fn summary(verb: &Verb, ids: &[String]) -> String {
    match ids.split_at_checked(SUMMARY_IDS_MAX) {
        Some((named, rest @ [_, ..])) => format!("{} {} and {} more", verb.name(), named.join(" "), rest.len()),
        _ => format!("{} {}", verb.name(), ids.join(" ")),
    }
}

impl Verb {
    fn name(&self) -> &'static str {
        match self {
            Self::Close { .. } => "close",
            Self::Dismiss => "dismiss",
            Self::Snooze(_) => "snooze",
            Self::Reopen => "reopen",
        }
    }

    fn act(&self, id: ActId, intent: Intent, target: ItemId, is_in_conflict: bool) -> Act {
        let reason = match self {
            Self::Close { .. } if is_in_conflict => Reason::ConflictResolved,
            Self::Close { .. } => Reason::CloseCommand,
            Self::Dismiss => Reason::DismissCommand,
            Self::Snooze(_) => Reason::SnoozeCommand,
            Self::Reopen => Reason::ReopenCommand,
        };
        let link = Link::manual(target, reason);
        match self {
            Self::Close { chosen, note, .. } => {
                let note = redact(note.as_deref().unwrap_or_default());
                Act::new(id, intent, Via::Tool, &note).linked(link.choosing(chosen.clone()))
            }
            Self::Snooze(until) => {
                Act { due: Some(SaidAt(until.as_microsecond())), ..Act::new(id, intent, Via::Tool, "").linked(link) }
            }
            Self::Dismiss | Self::Reopen => Act::new(id, intent, Via::Tool, "").linked(link),
        }
    }

    fn intent_for(&self, item: &Item, now: Timestamp) -> Result<Intent, SettleRefusal> {
        let id = item.id.short();
        match (self, item.closing()) {
            (Self::Reopen, _) if item.is_listed(SaidAt(now.as_microsecond())) => Err(SettleRefusal::AlreadyOpen { id }),
            (Self::Reopen, Some(_)) if item.kind.is_gate() => Err(match item.kind {
                ItemKind::Claim => SettleRefusal::EndedClaim { id },
                ItemKind::Reservation => SettleRefusal::EndedReservation { id },
                _ => SettleRefusal::EndedPause { id },
            }),
            (Self::Reopen, _) => Ok(Intent::Reversal),
            (_, Some(closing)) => Err(SettleRefusal::AlreadyClosed { id, outcome: closing.outcome.name() }),
            (Self::Snooze(until), _) if *until <= now => Err(SettleRefusal::TimeHasPassed),
            (Self::Snooze(_), _) => Ok(Intent::Snooze),
            (Self::Dismiss, _) => Ok(Intent::Release),
            (Self::Close { answer, chosen, .. }, _) => closing_intent(item, *answer, chosen),
        }
    }
}

fn closing_intent(item: &Item, answer: Option<Decision>, chosen: &[String]) -> Result<Intent, SettleRefusal> {
    let id = item.id.short();
    if let Some(key) = chosen.iter().find(|&key| item.options.iter().all(|option| option.key != *key)) {
        return Err(if item.options.is_empty() {
            SettleRefusal::NoOptions { id, key: key.clone() }
        } else {
            SettleRefusal::NoSuchOption { id, key: key.clone() }
        });
    }
    Ok(match (item.kind, answer) {
        // These take their answers elsewhere, and `took_effect` says where.
        (ItemKind::Claim | ItemKind::Reservation, _) => item.settling_intent(),
        (_, Some(Decision::Declined | Decision::Deferred)) if !chosen.is_empty() => {
            return Err(SettleRefusal::OptionWithoutYes);
        }
        (kind, Some(_)) if !kind.is_ask() => {
            return Err(SettleRefusal::NotAQuestion { id });
        }
        (_, Some(Decision::Accepted)) => Intent::Accept,
        (_, Some(Decision::Declined)) => Intent::Disagree,
        (_, Some(Decision::Deferred)) => Intent::Defer,
        _ if !chosen.is_empty() => Intent::Accept,
        _ => item.settling_intent(),
    })
}

/// The kernel decides who may do what. This says why it left a command on the item without effect.
pub(crate) fn took_effect(id: ItemId, ledgers: &[Ledger]) -> Result<()> {
    refuse_if_void(ledgers.iter().filter_map(|ledger| ledger.item(id)))
}

fn refuse_if_void<'a>(mut items: impl Iterator<Item = &'a Item>) -> Result<()> {
    items.find_map(refusal_by_kernel).map_or(Ok(()), |refusal| Err(refusal.into()))
}

fn refusal_by_kernel(item: &Item) -> Option<SettleRefusal> {
    let (id, command) = (item.id.short(), item.evidence.last().filter(|last| last.at.turn.is_none())?);
    Some(match command.effect {
        Effect::NotTheirs | Effect::WentAhead if item.holder.side == Side::Person => SettleRefusal::ThePersons { id },
        Effect::NotTheirs => SettleRefusal::AnotherHolders { id, holder: item.holder.name.clone() },
        Effect::AwaitsCheck => SettleRefusal::HasCheck { id },
        Effect::ChildOpen => SettleRefusal::PartStillOpen { id },
        Effect::LeftOpen if item.kind == ItemKind::Reservation => SettleRefusal::RunsQuestion { id },
        Effect::LeftOpen => SettleRefusal::Gate { id, kind: item.kind.name() },
        _ => return None,
    })
}
