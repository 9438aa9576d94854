//! The turn being read, what surrounds it, and the acts found so far.

use std::cell::OnceCell;
use std::ops::Range;

use owed_ledger::{
    Act, Attendance, Basis, Intent, Item, ItemId, ItemKind, Ledger, Link, Reason, SaidAt, Side, Turn, Via, Weight,
};

use crate::history::{History, is_call};
use crate::ids::Ids;
use crate::score::Scorer;
use crate::text::{Keywords, normalise, unmarked_part};
use crate::tracks::{RECENT_MAX, Tracks};
use crate::{Mode, TurnReading};

/// The probability of a link that a rule draws, where no labels exist to train a score on.
pub(crate) const BY_RULE: f32 = Link::SURE;

/// Every part of the reader gets this while it reads one turn.
pub(crate) struct Context<'a> {
    pub(crate) scorer: &'a Scorer<'a>,
    /// The keywords of the turn's text, once something has needed them.
    pub(crate) said: OnceCell<Keywords>,
    pub(crate) tracks: &'a mut Tracks,
    pub(crate) ledger: &'a Ledger,
    pub(crate) turn: &'a Turn,
    pub(crate) position: u32,
    pub(crate) clock: SaidAt,
    pub(crate) history: &'a History,
    pub(crate) mode: Mode,
    pub(crate) attendance: Attendance,
    pub(crate) ids: &'a mut Ids,
    pub(crate) reading: TurnReading,
}

impl<'a> Context<'a> {
    pub(crate) fn side(&self) -> Side {
        if self.turn.origin.is_prompt() { Side::Person } else { Side::Agent }
    }

    pub(crate) fn said(&self) -> &Keywords {
        self.said.get_or_init(|| Keywords::of(if self.turn.is_speech() { &self.turn.text } else { "" }))
    }

    /// An act made of these bytes of the turn's text.
    pub(crate) fn act(&mut self, intent: Intent, via: Via, range: Range<usize>) -> Act {
        let text = &self.turn.text[range.clone()];
        let start = self.turn.text[..range.start].chars().count();
        let span = Some((start, start + text.chars().count()));
        Act { span, ..self.keyed_act(intent, via, &normalise(text), &unmarked_part(&self.turn.text, range)) }
    }

    /// An act whose id comes from `key` and not from its words.
    pub(crate) fn keyed_act(&mut self, intent: Intent, via: Via, key: &str, text: &str) -> Act {
        Act::new(self.ids.mint(self.turn.anchor, self.side(), key), intent, via, text)
    }

    pub(crate) fn push(&mut self, mut act: Act) -> ItemId {
        if self.mode == Mode::ExplicitOnly {
            act.links.retain(|link| link.basis != Basis::Inferred);
        }
        if self.attendance == Attendance::Subagent {
            act.weight = Weight::Minor;
        }
        let id = act.id;
        self.reading.acts.push(act);
        id
    }

    pub(crate) fn supersede(&mut self, item: ItemId, probability: f32, reason: Reason) {
        if self.mode == Mode::Full {
            let act = self.keyed_act(Intent::Supersede, Via::Prose, &format!("supersedes {item}"), "");
            self.push(act.linked(Link::inferred(item, probability, reason)));
        }
    }

    /// Whether an act of this turn already bears on the item.
    pub(crate) fn has_linked(&self, item: &Item) -> bool {
        self.reading.acts.iter().flat_map(|act| &act.links).any(|link| link.target == item.id)
    }

    /// Whether the turn is a message that no call follows, so that its writer stops here.
    pub(crate) fn is_last_word(&self) -> bool {
        !self.turn.text.is_empty() && !self.turn.events.iter().any(is_call)
    }

    /// The latest open items, newest first.
    pub(crate) fn open(&self) -> impl Iterator<Item = &'a Item> + Clone + use<'a> {
        self.ledger.open().rev().take(RECENT_MAX)
    }

    /// Whether the item is the speaker's to answer or to do.
    pub(crate) fn holds(&self, item: &Item) -> bool {
        let by_name = item.holder.name == self.turn.author;
        item.holder.side == self.side() && (by_name || (!item.addressed && !self.wrote(item)))
    }

    /// The latest unfinished work that the speaker was handed, or is held to by a check.
    pub(crate) fn delegation_held(&self) -> Option<ItemId> {
        self.open()
            .find(|item| (item.kind == ItemKind::Delegate || item.check.is_some()) && self.holds(item))
            .map(|item| item.id)
    }

    /// Whether the turn names an addressee who has not spoken as a person.
    pub(crate) fn is_to_agent(&self) -> bool {
        self.turn.to.as_ref().is_some_and(|name| !self.history.is_person(name))
    }

    pub(crate) fn wrote(&self, item: &Item) -> bool {
        item.author.side == self.side() && item.author.name == self.turn.author
    }
}
