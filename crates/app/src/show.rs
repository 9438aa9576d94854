//! One item in its context, with the evidence for its state.

use std::collections::BTreeSet;

use jiff::Timestamp;
use owed_ledger::{AsOf, Basis, ConversationId, Effect, Evidence, Intent, Item, Reason, Turn, TurnId};
use owed_store::{Held, Select};
use serde::Serialize;

use crate::view::timestamp;
use crate::{App, Error, ItemView, Result, TurnView, merge};

/// Shorter prefixes are more likely a slip than an id.
const ID_CHARS_MIN: usize = 3;

#[derive(Debug, Serialize)]
pub struct Detail {
    pub item: ItemView,
    pub evidence: Vec<EvidenceView>,
    /// The prompt that led to the item, the turn that opened it, and the next prompt.
    pub turns: Vec<TurnView>,
}

#[derive(Debug, Serialize)]
pub struct EvidenceView {
    pub turn: Option<TurnId>,
    /// The turn's number; none for a command.
    pub number: Option<u32>,
    pub at: Option<Timestamp>,
    pub author: String,
    pub intent: Intent,
    pub text: String,
    pub link: Basis,
    pub probability: f32,
    pub reason: String,
    #[serde(serialize_with = "effect_name")]
    pub effect: Effect,
    /// A review decided this, and `text` is what it quoted.
    pub by_review: bool,
}

/// The copy of an item that speaks for it, and every conversation that holds one.
pub(crate) struct Found {
    pub(crate) held: Held<Item>,
    pub(crate) conversations: BTreeSet<ConversationId>,
}

impl App {
    pub fn show(&self, id: &str) -> Result<Detail> {
        let Held { value: item, conversation, .. } = self.find(id)?.held;
        let turns = self.history(&conversation.id, AsOf::LATEST).turns()?;
        let turns: Vec<Turn> = turns.into_iter().map(|(turn, _)| turn).collect();
        let opened = item.opened.position as usize;
        let undone = owed_ledger::undone_positions(&turns);
        let is_prompt = |&position: &usize| {
            turns.get(position).is_some_and(|turn| turn.origin.is_prompt()) && !undone.contains(&(position as u32))
        };
        let positions = match item.opened.turn {
            Some(_) => [(0..opened).rfind(is_prompt), Some(opened), (opened + 1..turns.len()).find(is_prompt)],
            None => [None; 3],
        };
        let view = |position: usize| Some(TurnView::new(turns.get(position)?.clone(), position as u32));
        Ok(Detail {
            turns: positions.into_iter().flatten().filter_map(view).collect(),
            evidence: item.evidence.iter().cloned().map(EvidenceView::new).collect(),
            item: self.view(item, &conversation)?,
        })
    }

    pub(crate) fn item(&self, id: &str) -> Result<ItemView> {
        let Held { value, conversation, .. } = self.find(id)?.held;
        self.view(value, &conversation)
    }

    /// Finds an item by the start of its id. Where several match, the one on the list is meant.
    pub(crate) fn find(&self, id: &str) -> Result<Found> {
        let copies = self.store().items(Select::IdPrefix(&id_prefix(id)?))?;
        let mut matches = merge::items(copies.iter().cloned());
        if matches.iter().any(|held| held.value.is_worth_raising()) {
            matches.retain(|held| held.value.is_worth_raising());
        }
        let held = only(id, matches, |held| held.value.id.to_string())?;
        let copies = copies.into_iter().filter(|copy| copy.value.id == held.value.id);
        Ok(Found { conversations: copies.map(|copy| copy.conversation.id).collect(), held })
    }
}

pub(crate) fn id_prefix(id: &str) -> Result<String> {
    let prefix = id.trim().to_lowercase();
    if prefix.len() < ID_CHARS_MIN {
        let hint = "use the six characters that `owed` shows before the item";
        return Err(Error::refused(format!("`{id}` is too short to be an id"), hint));
    }
    Ok(prefix)
}

pub(crate) fn only<T>(prefix: &str, mut matches: Vec<T>, id: impl Fn(&T) -> String) -> Result<T> {
    if matches.len() > 1 {
        return Err(Error::AmbiguousId { prefix: prefix.to_owned(), ids: matches.iter().map(id).collect() });
    }
    matches.pop().ok_or_else(|| Error::NoSuchItem(prefix.to_owned()))
}

impl EvidenceView {
    pub(crate) fn new(Evidence { at, author, intent, text, link, effect }: Evidence) -> Self {
        Self {
            by_review: matches!(
                link.reason,
                Reason::ReviewAnswered
                    | Reason::ReviewDone
                    | Reason::ReviewMoot
                    | Reason::ReviewMistaken
                    | Reason::ReviewOpen
            ),
            number: at.turn.as_ref().map(|_| at.position + 1),
            turn: at.turn,
            at: timestamp(at.said),
            author,
            intent,
            text,
            link: link.basis,
            probability: link.probability,
            reason: link.reason.to_string(),
            effect,
        }
    }
}

/// Always a string; the item says with which outcome it closed.
fn effect_name<S: serde::Serializer>(effect: &Effect, serializer: S) -> Result<S::Ok, S::Error> {
    match effect {
        Effect::Closed(_) => serializer.serialize_str("closed"),
        Effect::Conflicted(_) => serializer.serialize_str("conflicted"),
        other => other.serialize(serializer),
    }
}
