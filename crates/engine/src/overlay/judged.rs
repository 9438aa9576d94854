//! Applies a review's verdicts. Up to the turn that it read last they replace the reader's guesses about an item;
//! after that turn the reader carries on.

use std::collections::{BTreeMap, BTreeSet};

use owed_ledger::{Act, Basis, Intent, Item, ItemId, Ledger, Link, Reason, Side, Turn, TurnId, Via, Weight};
use serde::{Deserialize, Serialize};

use super::kept::unlink;
use super::review::Review;

/// A model gives no probability of its own.
const PROBABILITY: f32 = 0.9;

/// A checked verdict on one item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReviewFinding {
    pub item: ItemId,
    pub verdict: ItemVerdict,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ItemVerdict {
    /// `raised` says that only a review put it on the list.
    Open {
        raised: bool,
    },
    Optional,
    /// `act` quotes `turn`, and closes or supersedes the item there.
    Settled {
        turn: TurnId,
        act: Box<Act>,
    },
    Moot,
    Mistaken,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ReviewVerdicts(BTreeMap<ItemId, Pending>);

/// The latest verdict on an item, until the fold has passed the last turn that its review read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Pending {
    verdict: ItemVerdict,
    turns: u32,
    /// The person has corrected the turn that it cites.
    is_overruled: bool,
}

/// Whether the item is listed on a review's word alone. No agent is interrupted for such an item.
pub fn raised_by_review(item: &Item) -> bool {
    let mut evidence = item.evidence.iter();
    !item.pinned && evidence.any(|it| it.link.reason == Reason::ReviewOpen && it.intent.raises())
}

impl ItemVerdict {
    /// What a review does to an item. No party said it, so it goes by the way of our own commands.
    pub fn act(item: ItemId, intent: Intent, reason: Reason, quote: &str) -> Act {
        let id = item.derive(&format!("review {intent}"));
        Act::new(id, intent, Via::Tool, quote).linked(Link::inferred(item, PROBABILITY, reason))
    }
}

impl ReviewVerdicts {
    /// `persons` are the items that the person has acted on, which must stay in the ledger.
    pub(super) fn add(&mut self, review: &Review, persons: &BTreeSet<ItemId>) {
        for ReviewFinding { item, verdict } in &review.findings {
            if *verdict != ItemVerdict::Mistaken || !persons.contains(item) {
                self.0.insert(*item, Pending { verdict: verdict.clone(), turns: review.turns, is_overruled: false });
            }
        }
    }

    pub(super) fn apply(
        &mut self,
        turn: &Turn,
        position: u32,
        is_corrected: bool,
        ledger: &Ledger,
        acts: &mut Vec<Act>,
    ) {
        if self.0.is_empty() {
            return;
        }
        if !is_corrected {
            unlink(acts, |intent, link| self.replaces(turn, intent, link, ledger));
            acts.retain_mut(|act| self.weigh(act));
        }
        self.0.retain(|&item, pending| {
            let is_last = position + 1 >= pending.turns;
            match &pending.verdict {
                ItemVerdict::Settled { turn: cited, .. } if *cited == turn.id && is_corrected => {
                    pending.is_overruled = true
                }
                ItemVerdict::Settled { turn: cited, act } if *cited == turn.id => acts.push(Act::clone(act)),
                _ if is_last && !pending.is_overruled => {
                    let is_open = ledger.unsettled(item).is_some_and(Item::is_open) || opens(acts, item);
                    acts.extend(is_open.then(|| last_word(item, &pending.verdict)));
                }
                _ => {}
            }
            !is_last
        });
    }

    /// Whether a verdict takes the place of this link of the reader's.
    fn replaces(&self, turn: &Turn, intent: Intent, link: &Link, ledger: &Ledger) -> bool {
        let Some(pending) = self.0.get(&link.target).filter(|_| link.basis == Basis::Inferred) else { return false };
        // That an agent went ahead settles nothing, and the person must still hear of it.
        let went_ahead = !turn.origin.is_prompt()
            && matches!(intent, Intent::Accept | Intent::Approve | Intent::Fulfil | Intent::Commit)
            && ledger.unsettled(link.target).is_some_and(|item| item.kind.is_ask() && item.holder.side == Side::Person);
        let still_counts = match &pending.verdict {
            ItemVerdict::Open { .. } => true,
            ItemVerdict::Settled { act, .. } => act.links.iter().all(|link| link.reason != Reason::ReviewMoot),
            ItemVerdict::Optional | ItemVerdict::Moot | ItemVerdict::Mistaken => false,
        };
        !(went_ahead && still_counts)
    }

    /// Gives an act the weight of the verdict on its item, and says whether it stays.
    fn weigh(&self, act: &mut Act) -> bool {
        let verdict = |item: ItemId| self.0.get(&item).map(|pending| &pending.verdict);
        let is_open = |item: ItemId| matches!(verdict(item), Some(ItemVerdict::Open { .. }));
        // An ask hides its proposal from the list, which is right only while the ask is on it.
        if verdict(act.id).is_some() && !is_open(act.id) {
            act.about.take_if(|&mut proposal| is_open(proposal));
        }
        match verdict(act.id) {
            Some(ItemVerdict::Open { .. }) => (act.weight, act.likelihood) = (Weight::Needed, Some(1.0)),
            Some(ItemVerdict::Optional) => act.weight = Weight::Minor,
            // Its links to other items still hold, so such an act is superseded instead.
            Some(ItemVerdict::Mistaken) => return !act.links.is_empty(),
            _ => {}
        }
        true
    }
}

fn opens(acts: &[Act], item: ItemId) -> bool {
    let offers = acts.iter().flat_map(|act| &act.links).map(|link| link.target);
    acts.iter().map(|act| act.id).chain(offers.map(ItemId::agreement)).any(|id| id == item)
}

/// What a review says of an item that is still open at the last turn that it read.
fn last_word(item: ItemId, verdict: &ItemVerdict) -> Act {
    let (intent, reason, quote) = match verdict {
        ItemVerdict::Open { raised: true } => (Intent::Raise, Reason::ReviewOpen, ""),
        ItemVerdict::Open { raised: false } | ItemVerdict::Optional => (Intent::Collect, Reason::ReviewOpen, ""),
        ItemVerdict::Settled { act, .. } if act.links.iter().any(|link| link.reason == Reason::ReviewDone) => {
            (Intent::Supersede, Reason::ReviewDone, act.text.as_str())
        }
        ItemVerdict::Settled { act, .. } => (Intent::Supersede, Reason::ReviewMoot, act.text.as_str()),
        ItemVerdict::Moot => (Intent::Supersede, Reason::ReviewMoot, ""),
        ItemVerdict::Mistaken => (Intent::Supersede, Reason::ReviewMistaken, ""),
    };
    ItemVerdict::act(item, intent, reason, quote)
}
