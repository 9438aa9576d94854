//! The asks that the person has answered by a command since anyone last spoke. Pure.
//!
//! In the conversation they still look open, so the next prompt may be about them. Its yes must not go to another ask
//! for that, and its no must not be lost on a closed one.

use std::collections::BTreeSet;

use owed_ledger::{
    Act, ActId, Changes, Entry, Intent, Item, ItemId, ItemKind, Ledger, Link, Origin, Outcome, ReadBy, Reason,
    RecordedAt, SaidAt, Turn, Via,
};
use owed_readers::{Reader, TurnReading};
use owed_text::without_pastes;
use serde::{Deserialize, Serialize};

use super::second_thoughts::puts_in_doubt;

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
        let asks = answered.iter().filter_map(|&id| ledger.item(id));
        let holds: Vec<Act> = asks.filter_map(|ask| hold(ask, turn, &reading.acts)).collect();
        let is_linked = reading.acts.iter().flat_map(|act| &act.links).any(|link| answered.contains(&link.target));
        if !is_linked && holds.is_empty() {
            return None;
        }
        for Act { intent, links, .. } in &mut reading.acts {
            let goes_back =
                |link: &Link| ledger.item(link.target).is_some_and(|ask| goes_back_on_yes(*intent, link, ask));
            links.retain(|link| !answered.contains(&link.target) || goes_back(link));
            let again = links.iter_mut().filter(|link| answered.contains(&link.target));
            again.for_each(|link| link.reason = Reason::AnsweredAgain);
        }
        reading.acts.extend(holds);
        *reader = copy;
        Some(reading)
    }
}

/// A "not now", for a prompt that puts the yes to `ask` in doubt without giving another answer.
fn hold(ask: &Item, turn: &Turn, acts: &[Act]) -> Option<Act> {
    let links = || {
        let all = acts.iter().flat_map(|act| act.links.iter().map(|link| (act.intent, link)));
        all.filter(|(_, link)| link.target == ask.id && link.probability >= Link::LIKELY)
    };
    let is_corrected = turn.reading.as_ref().is_some_and(|reading| reading.by == ReadBy::Person);
    if !is_accepted(ask) || is_corrected || links().any(|(intent, link)| goes_back_on_yes(intent, link, ask)) {
        return None;
    }
    let says_yes = links().any(|(intent, _)| matches!(intent, Intent::Accept | Intent::Approve));
    let words = without_pastes(&turn.text);
    puts_in_doubt(&words, &ask.text, says_yes).then(|| {
        let id = ActId::of(turn.anchor, &["hold", &ask.id.to_string()]);
        Act::new(id, Intent::Defer, Via::Prose, words.trim()).linked(Link::explicit(ask.id, Reason::AnsweredAgain))
    })
}

/// A typed yes goes back on nothing: "go on" is how the person wakes an agent, whatever they answered.
fn goes_back_on_yes(intent: Intent, link: &Link, ask: &Item) -> bool {
    let is_other_answer = match intent {
        Intent::Disagree | Intent::Defer => true,
        Intent::Redirect => matches!(ask.kind, ItemKind::Offer | ItemKind::Propose),
        _ => !link.chosen.is_empty(),
    };
    is_accepted(ask) && link.probability >= Link::LIKELY && is_other_answer
}

fn is_accepted(ask: &Item) -> bool {
    ask.closing().is_some_and(|closing| closing.outcome == Outcome::Accepted)
}
