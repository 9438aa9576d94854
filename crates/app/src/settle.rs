//! Commands that change an item by hand.

use std::collections::BTreeSet;

use jiff::Timestamp;
use owed_ledger::{
    Act, ActId, Anchor, ConversationId, Effect, Entry, Intent, Item, ItemId, ItemKind, Ledger, Link, Origin, Reason,
    RecordedAt, SaidAt, Side, StandingState, Via,
};
use owed_store::Select;
use owed_transcripts::redact;

use crate::answer::Answered;
use crate::book::Book;
use crate::correct::settling_intent;
use crate::records::Command;
use crate::show::{id_prefix, only};
use crate::{App, Caller, Error, ItemView, Result, merge};

#[derive(Debug, Clone)]
pub enum Verb {
    /// It was answered or done. `note` and `chosen` say how.
    Close {
        answer: Option<Answer>,
        chosen: Vec<String>,
        note: Option<String>,
    },
    Dismiss,
    Snooze(Timestamp),
    Reopen,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Accepted,
    Declined,
    Deferred,
}

impl App {
    /// Applies `verb` to all the items or, if one refuses it, to none. Returns them as they then stand.
    ///
    /// Dismissing also takes the id of a standing, and withdraws it. The person's answer is kept for the agent.
    pub fn settle(&self, ids: &[String], verb: &Verb, caller: Caller) -> Result<Vec<ItemView>> {
        let (mut items, mut conversations, mut acts) = (Vec::<Item>::new(), BTreeSet::new(), Vec::new());
        let (command_id, mut answers) = (self.new_id(&ids.join(" ")), Vec::new());
        for id in ids {
            let mut is_in_conflict = false;
            let (target, intent) = match (self.find(id), verb) {
                (Ok(found), Verb::Dismiss)
                    if found.held.value.closing().is_some() && self.find_standing(id).is_ok() =>
                {
                    conversations.extend(found.conversations);
                    (found.held.value.id, Intent::Release)
                }
                (Err(Error::NoSuchItem(_)), Verb::Dismiss) => {
                    let (standing, holders) = self.find_standing(id)?;
                    conversations.extend(holders);
                    (standing, Intent::Release)
                }
                (found, _) => {
                    let found = found?;
                    let item = found.held.value;
                    let target = (item.id, verb.intent_for(&item, self.now())?);
                    if caller == Caller::Person && self.owners().is_mine(&found.held.conversation.id)? {
                        answers.extend(Answered::of(command_id, &item, verb)?);
                    }
                    is_in_conflict = item.is_in_conflict();
                    conversations.extend(found.conversations);
                    items.push(item);
                    target
                }
            };
            acts.push(verb.act(command_id.derive(id), intent, target, is_in_conflict));
        }
        let summary = format!("{} {}", verb.name(), ids.join(" "));
        let command = Command::new(command_id, summary, caller.origin(), caller.name(), acts);
        let check = |ledgers: &[Ledger]| items.iter().try_for_each(|item| took_effect(item.id, ledgers));
        let edit = |book: &mut Book<'_>| {
            book.command(command.clone())?;
            answers.iter().try_for_each(|answer| book.append(answer))
        };
        self.amend(&conversations, edit, check)?;
        items.iter().map(|item| self.item(&item.id.to_string())).collect()
    }

    /// An id for something that a command makes.
    pub(crate) fn new_id(&self, subject: &str) -> ActId {
        let (now, process) = (self.now().as_nanosecond().to_string(), std::process::id().to_string());
        ActId::of(Anchor::of(&[&now, &process]), &[subject])
    }

    pub fn has_standing(&self, id: &str) -> bool {
        self.find_standing(id).is_ok()
    }

    fn find_standing(&self, id: &str) -> Result<(ItemId, BTreeSet<ConversationId>)> {
        let copies = self.store().standings(Select::IdPrefix(&id_prefix(id)?))?;
        let mut matches = merge::standings(copies.iter().cloned());
        matches.retain(|held| held.value.state == StandingState::InForce);
        let id = only(id, matches, |held| held.value.id.to_string())?.value.id;
        Ok((id, copies.into_iter().filter(|copy| copy.value.id == id).map(|copy| copy.conversation.id).collect()))
    }
}

impl Command {
    pub(crate) fn new(id: ActId, summary: String, origin: Origin, author: &str, acts: Vec<Act>) -> Self {
        let (said, recorded, author) = (SaidAt::default(), RecordedAt::default(), author.to_owned());
        Self { id, summary, entry: Entry { turn: None, position: 0, origin, author, to: None, said, recorded, acts } }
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

    fn intent_for(&self, item: &Item, now: Timestamp) -> Result<Intent> {
        let id = item.id.short();
        match (self, item.closing()) {
            (Self::Reopen, _) if item.is_listed(SaidAt(now.as_microsecond())) => {
                Err(Error::refused(format!("{id} is already open"), format!("`owed show {id}` shows where it stands")))
            }
            (Self::Reopen, Some(_)) if item.kind.is_gate() => Err(Error::refused(
                format!("{id} is a {} that has ended, and cannot be reopened", item.kind.name()),
                match item.kind {
                    ItemKind::Claim => "`owed vet ACTION` challenges it afresh".to_owned(),
                    ItemKind::Reservation => format!("`owed run answer {id} yes`, or `no`, changes your answer"),
                    _ => "`owed pause CONDITION` starts another".to_owned(),
                },
            )),
            (Self::Reopen, _) => Ok(Intent::Reversal),
            (_, Some(closing)) => Err(Error::refused(
                format!("{id} is already closed ({})", closing.outcome.name()),
                format!("`owed reopen {id}` opens it again"),
            )),
            (Self::Snooze(until), _) if *until <= now => {
                Err(Error::refused("that time has passed", "give a later one"))
            }
            (Self::Snooze(_), _) => Ok(Intent::Snooze),
            (Self::Dismiss, _) => Ok(Intent::Release),
            (Self::Close { answer, chosen, .. }, _) => closing_intent(item, *answer, chosen),
        }
    }
}

fn closing_intent(item: &Item, answer: Option<Answer>, chosen: &[String]) -> Result<Intent> {
    let id = item.id.short();
    if let Some(key) = chosen.iter().find(|&key| item.options.iter().all(|option| option.key != *key)) {
        let hint = match item.options.is_empty() {
            true => format!("it has no options; `owed close {id} --note TEXT` answers in words"),
            false => format!("`owed show {id}` shows its options"),
        };
        return Err(Error::refused(format!("{id} has no option `{key}`"), hint));
    }
    Ok(match (item.kind, answer) {
        // These take their answers elsewhere, and `took_effect` says where.
        (ItemKind::Claim | ItemKind::Reservation, _) => settling_intent(item),
        (_, Some(Answer::Declined | Answer::Deferred)) if !chosen.is_empty() => {
            return Err(Error::refused("choosing an option accepts it", "give either --option or --as"));
        }
        (kind, Some(_)) if !kind.is_ask() => {
            let hint = format!("`owed close {id}` marks it done; `owed dismiss {id}` drops it");
            return Err(Error::refused(format!("{id} is not a question, so it takes no answer"), hint));
        }
        (_, Some(Answer::Accepted)) => Intent::Accept,
        (_, Some(Answer::Declined)) => Intent::Disagree,
        (_, Some(Answer::Deferred)) => Intent::Defer,
        _ if !chosen.is_empty() => Intent::Accept,
        _ => settling_intent(item),
    })
}

/// The kernel decides who may do what. This puts its refusal into words.
pub(crate) fn took_effect(id: ItemId, ledgers: &[Ledger]) -> Result<()> {
    let short = id.short();
    let mut copies = ledgers.iter().filter_map(|ledger| ledger.item(id));
    copies.try_for_each(|item| {
        match item.evidence.last().filter(|last| last.at.turn.is_none()).map(|last| last.effect) {
            Some(Effect::NotTheirs | Effect::WentAhead) if item.holder.side == Side::Person => Err(Error::refused(
                format!(
                    "{short} waits on the person, and only they can answer it, at a terminal or in the conversation"
                ),
                "if that is you, run this again at a terminal; if you are an agent, ask them",
            )),
            Some(Effect::NotTheirs) => Err(Error::refused(
                format!("{short} is for {} to settle", item.holder.name),
                "leave it open, or ask them",
            )),
            Some(Effect::ChildOpen) => Err(Error::refused(
                format!("part of {short} was handed on and is still open"),
                "settle that part first; `owed list --all` shows it",
            )),
            Some(Effect::LeftOpen) if item.kind == ItemKind::Reservation => Err(Error::refused(
                format!("{short} is a run's question, which only your answer ends"),
                format!("`owed run answer {short} yes`, or `no`"),
            )),
            Some(Effect::LeftOpen) => Err(Error::refused(
                format!("{short} is a {}, which only its own protocol or condition ends", item.kind.name()),
                format!("`owed show {short}` says what it waits for"),
            )),
            _ => Ok(()),
        }
    })
}
