//! Keeps the acts that something else refers to by id, whichever sentence a newer reader picks.

use std::collections::{BTreeMap, BTreeSet};

use owed_ledger::{Act, Basis, Entry, Intent, ItemId, ItemKind, Link, Reason, TurnId, Via};
use serde::{Deserialize, Serialize};

/// Sentences with no more than this between them, on one line, count as neighbours.
const GAP_CHARS_MAX: usize = 200;

type Span = (usize, usize);

/// An act that opens an item or a standing, as it stood in its turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub(crate) turn: TurnId,
    pub(crate) act: Act,
    /// Where the turn's other items lay. What a reader finds there is not this item in other words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) others: Vec<Span>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct KeptActs {
    turns: BTreeMap<TurnId, KeptInTurn>,
    /// The ids that the reader gave to what was replaced, and may still use, each with the id that stands.
    renamed: BTreeMap<ItemId, ItemId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct KeptInTurn {
    openings: BTreeMap<ItemId, Opening>,
    /// The yes that made an agreement, by the offer's id.
    acceptances: BTreeMap<ItemId, Act>,
}

impl Opening {
    pub fn new(turn: TurnId, act: Act, acts_of_turn: &[Act]) -> Self {
        let others = acts_of_turn.iter().filter(|other| other.id != act.id && opens(other));
        Self { turn, others: others.filter_map(|other| other.span).collect(), act }
    }

    /// Which of a newer reading's acts is this one in other words.
    fn counterpart(&self, text: &str, acts: &[Act], is_taken: impl Fn(&Act) -> bool) -> Option<usize> {
        let is_another = |act: &Act| self.others.iter().any(|&other| overlap(act.span, Some(other)));
        let distance = |act: &Act| match act.span.zip(self.act.span) {
            _ if overlap(act.span, self.act.span) => Some(0),
            _ if !is_same_class(act.intent, self.act.intent) => None,
            _ if act.text == self.act.text => Some(0),
            Some((new, old)) => gap(text, new, old).map(|gap| gap + 1),
            None => None,
        };
        let free = acts.iter().enumerate().filter(|(_, act)| opens(act) && !is_taken(act) && !is_another(act));
        free.filter_map(|(index, act)| Some((distance(act)?, index))).min().map(|(_, index)| index)
    }
}

impl KeptActs {
    pub(super) fn open(&mut self, opening: Opening) {
        self.turns.entry(opening.turn.clone()).or_default().openings.insert(opening.act.id, opening);
    }

    /// Keeps the acts that `named` stands for, unless an earlier version is kept. An agreement stands for its offer
    /// and the yes to it.
    pub(super) fn take_from(&mut self, entries: &[Entry], named: &BTreeSet<ItemId>) {
        let is_agreed = |offer: ItemId| named.contains(&offer.agreement());
        for entry in entries.iter().filter(|_| !named.is_empty()) {
            let Some(turn) = &entry.turn else { continue };
            for act in &entry.acts {
                if opens(act) && (named.contains(&act.id) || is_agreed(act.id)) {
                    let openings = &mut self.turns.entry(turn.clone()).or_default().openings;
                    openings.entry(act.id).or_insert_with(|| Opening::new(turn.clone(), act.clone(), &entry.acts));
                }
                let agrees = |link: &&Link| is_yes(act) && is_agreed(link.target) && made_agreement(link);
                for link in act.links.iter().filter(agrees).filter(|_| entry.origin.is_prompt()) {
                    let sure = Link { probability: link.probability.max(Link::SURE), ..link.clone() };
                    let yes = Act { id: act.id.derive("kept"), links: vec![sure], ..act.clone() };
                    self.turns.entry(turn.clone()).or_default().acceptances.entry(link.target).or_insert(yes);
                }
            }
        }
    }

    pub(super) fn retain_turns(&mut self, is_pending: impl Fn(&TurnId) -> bool) {
        self.turns.retain(|turn, _| is_pending(turn));
    }

    pub(super) fn apply(&mut self, turn: &TurnId, text: &str, is_corrected: bool, acts: &mut Vec<Act>) {
        let KeptInTurn { openings, acceptances } = self.turns.remove(turn).unwrap_or_default();
        for opening in openings.values() {
            let same = acts.iter().position(|act| act.id == opening.act.id);
            let found = same.or_else(|| opening.counterpart(text, acts, |act| openings.contains_key(&act.id)));
            match found {
                Some(index) => self.replace(&mut acts[index], &opening.act, is_corrected),
                None if is_corrected => {}
                None => {
                    let is_later = |act: &Act| opening.act.span.is_some() && act.span > opening.act.span;
                    acts.insert(acts.iter().position(is_later).unwrap_or(acts.len()), opening.act.clone());
                }
            }
        }
        if !self.renamed.is_empty() {
            acts.iter_mut().for_each(|act| self.rename_in(act));
        }
        for (offer, yes) in acceptances.into_iter().filter(|_| !is_corrected) {
            let agrees = |link: &Link| link.target == offer && link.probability >= Link::SURE;
            if !acts.iter().any(|act| is_yes(act) && act.links.iter().any(agrees)) {
                unlink(acts, |_, link| link.target == offer && link.basis == Basis::Inferred);
                acts.push(yes);
            }
        }
    }

    /// A correction and a host's structure are no guesses, so those keep all but their id.
    fn replace(&mut self, new: &mut Act, old: &Act, is_corrected: bool) {
        if new.id != old.id {
            self.renamed.extend([(new.id, old.id), (new.id.agreement(), old.id.agreement())]);
        }
        if is_corrected || new.via == Via::Tool {
            new.id = old.id;
        } else {
            *new = Act { links: std::mem::take(&mut new.links), ..old.clone() };
        }
    }

    fn rename_in(&self, act: &mut Act) {
        for id in act.links.iter_mut().map(|link| &mut link.target).chain(&mut act.parent).chain(&mut act.about) {
            *id = self.renamed.get(id).copied().unwrap_or(*id);
        }
    }
}

/// Whether [`KeptActs::take_from`] may take anything from the entry for these ids.
pub(crate) fn bears_on(entry: &Entry, named: &BTreeSet<ItemId>) -> bool {
    let mut ids = entry.acts.iter().flat_map(|act| act.links.iter().map(|link| link.target).chain([act.id]));
    ids.any(|id| named.contains(&id) || named.contains(&id.agreement()))
}

/// Takes links out, and with them any act that was nothing but its links.
pub(super) fn unlink(acts: &mut Vec<Act>, is_void: impl Fn(Intent, &Link) -> bool) {
    acts.retain_mut(|act| {
        let (intent, was_linked) = (act.intent, !act.links.is_empty());
        act.links.retain(|link| !is_void(intent, link));
        !was_linked || !act.links.is_empty() || act.span.is_some() || opens(act)
    });
}

pub fn overlap(one: Option<Span>, other: Option<Span>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one.0 < other.1 && other.0 < one.1)
}

/// Readers differ on which kind of ask something is, so all asks are one class.
pub fn is_same_class(one: Intent, other: Intent) -> bool {
    one == other || [one, other].into_iter().all(|intent| ItemKind::opened_by(intent).is_some_and(ItemKind::is_ask))
}

fn opens(act: &Act) -> bool {
    ItemKind::opened_by(act.intent).is_some() || matches!(act.intent, Intent::Constrain | Intent::Grant)
}

fn is_yes(act: &Act) -> bool {
    matches!(act.intent, Intent::Accept | Intent::Approve)
}

fn made_agreement(yes: &Link) -> bool {
    match yes.reason {
        // It comes back with its review.
        Reason::ReviewAnswered => false,
        // The release that worded its reasons took any yes for an agreement.
        Reason::Worded(_) => true,
        _ => yes.probability >= Link::SURE,
    }
}

/// How far apart two spans are, if they are neighbours. The entries of a list are not: each has its own line and sign.
fn gap(text: &str, one: Span, other: Span) -> Option<usize> {
    let (start, end) = (one.1.min(other.1), one.0.max(other.0));
    let length = end.checked_sub(start).filter(|&length| length <= GAP_CHARS_MAX)?;
    let between: String = text.chars().skip(start).take(length).collect();
    (between.trim().is_empty() || !between.contains('\n')).then_some(length)
}

#[cfg(test)]
mod tests;
