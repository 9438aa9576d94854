//! The asks that the person has answered by a command since anyone last spoke. Pure.
//!
//! In the conversation they still look open, so the next prompt may be about them. Its yes must not go to another ask
//! for that, and its no must not be lost on a closed one.

use std::collections::BTreeSet;

use owed_ledger::{
    Act, Changes, Entry, Intent, ItemId, Ledger, Link, Origin, Outcome, Reason, RecordedAt, SaidAt, Turn, Via,
};
use owed_readers::{Reader, TurnReading};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct AnsweredAside(BTreeSet<ItemId>);

impl AnsweredAside {
    pub(super) fn items(&self) -> &BTreeSet<ItemId> {
        &self.0
    }

    /// `ledger` is the state after the entry.
    pub(super) fn note(&mut self, entry: &Entry, changes: &Changes, ledger: &Ledger) {
        if entry.turn.is_none() && entry.origin == Origin::Person {
            let is_answered = |id: &&ItemId| {
                let ask = ledger.item(**id).filter(|item| item.kind.is_ask());
                ask.and_then(|ask| ask.closing()).is_some_and(|closing| closing.outcome != Outcome::Dismissed)
            };
            self.0.extend(changes.closed.iter().filter(is_answered));
        }
    }

    /// Reads a prompt as if they were open. `None`, and `reader` as it was, unless the prompt bears on one of them.
    pub(super) fn read(
        &mut self,
        reader: &mut Reader,
        ledger: &Ledger,
        turn: &Turn,
        position: u32,
        clock: SaidAt,
    ) -> Option<TurnReading> {
        let mut answered = if turn.is_speech() { std::mem::take(&mut self.0) } else { return None };
        answered.retain(|&id| ledger.item(id).is_some_and(|item| item.closing().is_some()));
        if answered.is_empty() || !turn.origin.is_prompt() {
            return None;
        }
        let reopen = |&id: &ItemId| {
            Act::new(id, Intent::Reversal, Via::Tool, "").linked(Link::explicit(id, Reason::ReopenCommand))
        };
        let reopening =
            Entry::of_turn(turn, position, clock, RecordedAt::default(), answered.iter().map(reopen).collect());
        let (mut supposed, mut copy) = (ledger.clone(), reader.clone());
        supposed.apply(&Entry { turn: None, ..reopening }).ok()?;
        let mut reading = copy.read(&supposed, turn, position, clock);
        reading.acts.iter().flat_map(|act| &act.links).find(|link| answered.contains(&link.target))?;
        for Act { intent, links, .. } in &mut reading.acts {
            links.retain(|link| !answered.contains(&link.target) || goes_back_on_yes(*intent, link, ledger));
            let again = links.iter_mut().filter(|link| answered.contains(&link.target));
            again.for_each(|link| link.reason = Reason::AnsweredAgain);
        }
        *reader = copy;
        Some(reading)
    }
}

/// A typed yes goes back on nothing: "go on" is how the person wakes an agent, whatever they answered.
fn goes_back_on_yes(intent: Intent, link: &Link, ledger: &Ledger) -> bool {
    let closing = ledger.item(link.target).and_then(|item| item.closing());
    closing.is_some_and(|closing| closing.outcome == Outcome::Accepted)
        && link.probability >= Link::LIKELY
        && (matches!(intent, Intent::Disagree | Intent::Defer | Intent::Redirect) || !link.chosen.is_empty())
}
