//! One conversation as it is put to the model. Pure, so the same turns always give the same prompt.

use itertools::Itertools;
use owed_engine::{Result, Review};
use owed_ledger::{Anchor, Entry, Event, Item, Ledger, Origin, Turn, Via, clip, one_line};
use owed_models::Error as ModelError;
use serde_json::{Value, json};

use crate::answer::{self, Kind};
use crate::candidates::{self, Candidate, Decided};
use crate::dialogue::Dialogue;

/// An item is cut this short, since the dialogue has the rest of its words.
const ITEM_CHARS_MAX: usize = 200;
const KNOWN_CHARS_MAX: usize = 80;
const KNOWN_MAX: usize = 60;

pub struct Case {
    pub(crate) turns: Vec<Turn>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) ledger: Ledger,
    pub(crate) decided: Decided,
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) dialogue: Dialogue,
}

impl Case {
    /// `None` if no agent has spoken, or nothing has been said since the last of `reviews`.
    pub(crate) fn new(
        turns: Vec<Turn>,
        entries: Vec<Entry>,
        ledger: Ledger,
        reviews: &[Review],
        decided: Decided,
    ) -> Option<Self> {
        let last = reviews.last();
        let read = last.map_or(0, |review| turns.len().min(review.turns as usize));
        let is_news = turns[read..].iter().any(Turn::is_speech) || last.is_some_and(|last| !has_read(last, &turns));
        if !is_news || !turns.iter().any(is_reply) {
            return None;
        }
        // The reply that was read last is sent again, since the next prompt answers it and it may have grown.
        let from = turns[..read].iter().rposition(is_reply).unwrap_or(0);
        let mut candidates = candidates::choose(&ledger, from, reviews, &decided);
        let openings = candidates.iter().map(|candidate| candidate.item.opened.position as usize).collect();
        let dialogue = Dialogue::new(&turns, from, &openings);
        candidates.retain(|it| it.item.is_worth_raising() || dialogue.shows(it.item.opened.position as usize));
        Some(Self { turns, entries, ledger, decided, candidates, dialogue })
    }

    /// For a conversation outside any store.
    pub fn first(turns: Vec<Turn>, entries: Vec<Entry>, ledger: Ledger) -> Option<Self> {
        Self::new(turns, entries, ledger, &[], Decided::default())
    }

    pub(crate) fn input(&self) -> Value {
        let item = |(Candidate { item, open_at }, number): (&Candidate, usize)| {
            let (kind, turn) = (Kind::of(item), item.opened.position + 1);
            let earlier = open_at.map(|at| format!(", still open at turn {at}")).unwrap_or_default();
            format!("{number}. {kind} in turn {turn}{earlier}: {}", clip(&one_line(&item.text), ITEM_CHARS_MAX))
        };
        let items: Vec<_> = self.candidates.iter().zip(1..).map(item).collect();
        json!({"dialogue": self.dialogue.lines(), "items": items, "known": self.known()})
    }

    /// The asks in the dialogue that are not to be judged, which the model would otherwise report as missed.
    fn known(&self) -> Vec<String> {
        let is_known = |item: &&Item| {
            Kind::of(item) == Kind::Ask
                && item.via != Via::Tool
                && self.dialogue.shows(item.opened.position as usize)
                && self.candidates.iter().all(|candidate| candidate.item.id != item.id)
        };
        let line = |item: &Item| {
            format!("turn {}: {}", item.opened.position + 1, clip(&one_line(&item.text), KNOWN_CHARS_MAX))
        };
        self.ledger.items().into_iter().filter(is_known).tail(KNOWN_MAX).map(line).collect()
    }

    /// The whole prompt, as a model's command gets it.
    pub(crate) fn prompt(&self) -> Result<String, ModelError> {
        owed_models::prompt_text(answer::INSTRUCTIONS.trim_end(), &self.input(), &answer::schema())
    }

    pub(crate) fn digest(&self) -> Anchor {
        digest(&self.turns)
    }

    /// Whether the agent has stopped, and the next word is the person's.
    pub(crate) fn is_handed_back(&self) -> bool {
        let is_stop = |event: &Event| matches!(event, Event::Stopped | Event::Interrupted);
        let is_call = |event: &Event| matches!(event, Event::Call(_) | Event::HandedOff { .. });
        let mut latest = self.turns.iter().rev();
        let last = latest.find(|turn| turn.is_speech() || turn.events.iter().any(|it| is_stop(it) || is_call(it)));
        last.is_some_and(|turn| turn.events.iter().any(is_stop) || (is_reply(turn) && !turn.events.iter().any(is_call)))
    }
}

/// Whether `turns` begin with the very words that the review read.
pub(crate) fn has_read(review: &Review, turns: &[Turn]) -> bool {
    turns.get(..review.turns as usize).is_some_and(|read| digest(read) == review.digest)
}

/// Roughly: four bytes of ASCII are one token, and so is any other character.
pub(crate) fn tokens(prompt: &str) -> usize {
    let ascii = prompt.bytes().filter(u8::is_ascii).count();
    ascii.div_ceil(4) + prompt.chars().count() - ascii
}

fn digest(turns: &[Turn]) -> Anchor {
    let spoken = turns.iter().filter(|turn| turn.is_speech());
    Anchor::of(&spoken.flat_map(|turn| [turn.id.as_str(), &turn.text]).collect::<Vec<_>>())
}

fn is_reply(turn: &Turn) -> bool {
    turn.origin == Origin::Assistant && turn.is_speech()
}
