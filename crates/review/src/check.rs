//! Turns a model's answer into findings. Whatever the conversation does not bear out is rejected, one verdict at a time.

use std::collections::BTreeMap;
use std::ops::Range;

use owed_engine::{ItemVerdict, Opening, ReviewFinding, is_same_class, overlap, raised_by_review};
use owed_ledger::{Act, ActId, Intent, Item, ItemId, Origin, Outcome, Reason, Side, Turn, Via, one_line};

use crate::answer::{Judgment, Kind, Missed, OnItem, ReviewReply, State};
use crate::case::Case;
use crate::quotes;

const MISSED_MAX: usize = 60;

pub(crate) struct Checked {
    pub(crate) findings: Vec<ReviewFinding>,
    pub(crate) missed: Vec<Opening>,
    pub(crate) rejected: usize,
}

/// What a verdict is about.
struct Subject<'a> {
    id: ItemId,
    kind: Kind,
    position: usize,
    /// `None` for one that was missed.
    item: Option<&'a Item>,
}

struct Checker<'a> {
    case: &'a Case,
    verdicts: BTreeMap<ItemId, ItemVerdict>,
    missed: Vec<Opening>,
}

pub(crate) fn check(case: &Case, answer: ReviewReply) -> Checked {
    let mut checker = Checker { case, verdicts: BTreeMap::new(), missed: Vec::new() };
    let given = answer.items.len() + answer.missed.len();
    let on_items = answer.items.into_iter().filter_map(|value| serde_json::from_value(value).ok());
    let mut passed = on_items.filter_map(|verdict| checker.on_item(&verdict)).count();
    let missed = answer.missed.into_iter().take(MISSED_MAX).filter_map(|value| serde_json::from_value(value).ok());
    passed += missed.filter_map(|missed| checker.on_missed(&missed)).count();
    let findings = checker.verdicts.into_iter().map(|(item, verdict)| ReviewFinding { item, verdict }).collect();
    Checked { findings, missed: checker.missed, rejected: given - passed }
}

impl<'a> Subject<'a> {
    fn of(item: &'a Item) -> Self {
        Self { id: item.id, kind: Kind::of(item), position: item.opened.position as usize, item: Some(item) }
    }
}

impl Checker<'_> {
    fn on_item(&mut self, OnItem { item, judgment }: &OnItem) -> Option<()> {
        self.judge(&Subject::of(&self.case.candidates.get(item.checked_sub(1)?)?.item), judgment)
    }

    fn on_missed(&mut self, Missed { at, kind, quote, judgment }: &Missed) -> Option<()> {
        let case = self.case;
        let position = at.checked_sub(1).filter(|&position| case.dialogue.shows(position))?;
        let turn = case.turns.get(position).filter(|turn| !case.decided.corrected.contains(&turn.id))?;
        let place = match (kind, turn.origin) {
            _ if judgment.state == State::Mistaken => None,
            (Kind::Request, Origin::Person) => quotes::own_place(&turn.text, quote),
            (Kind::Ask | Kind::Promise | Kind::Problem, Origin::Assistant) => quotes::places(&turn.text, quote).pop(),
            _ => None,
        }?;
        let sentence = quotes::sentence(&turn.text, &place);
        let words = owed_text::unmarked_part(&turn.text, sentence.clone());
        let id = ActId::of(turn.anchor, &["missed", turn.origin.name(), &words]);
        let act = Act { span: Some(span(turn, &sentence)), ..Act::new(id, kind.intent(&words)?, Via::Prose, &words) };

        let entry = case.entries.iter().find(|entry| entry.turn.as_ref() == Some(&turn.id));
        let acts = entry.map_or(&[][..], |entry| &entry.acts);
        let is_it = |known: &&Act| {
            let is_real = self.verdicts.get(&known.id) != Some(&ItemVerdict::Mistaken);
            let is_alike = *kind == Kind::Request || is_same_class(known.intent, act.intent);
            known.id == id || (is_real && is_alike && overlap(known.span, Some(span(turn, &place))))
        };
        if let Some(item) = acts.iter().filter(is_it).find_map(|known| case.ledger.item(known.id)) {
            return case.decided.leaves_to_review(item).then(|| self.judge(&Subject::of(item), judgment))?;
        }
        self.judge(&Subject { id, kind: *kind, position, item: None }, judgment)?;
        self.missed.push(Opening::new(turn.id.clone(), act, acts));
        Some(())
    }

    /// The first verdict on an item holds.
    fn judge(&mut self, subject: &Subject<'_>, judgment: &Judgment) -> Option<()> {
        let verdict = self.verdict(subject, judgment).filter(|_| !self.verdicts.contains_key(&subject.id))?;
        self.verdicts.insert(subject.id, verdict);
        Some(())
    }

    fn verdict(&self, subject: &Subject<'_>, Judgment { state, turn, words }: &Judgment) -> Option<ItemVerdict> {
        let words = words.as_deref().filter(|words| !words.trim().is_empty());
        let cited = turn.and_then(|number| number.checked_sub(1)).zip(words);
        let waits_on_person = matches!(subject.kind, Kind::Ask | Kind::Problem);
        Some(match (state, cited) {
            (State::Open, _) => ItemVerdict::Open {
                raised: subject.item.is_none_or(|it| !it.is_worth_raising() || raised_by_review(it)),
            },
            // No act opens an agreement, so there is none to give a lower weight.
            (State::Optional, _) if subject.kind == Kind::Agreement => ItemVerdict::Moot,
            (State::Optional, _) => ItemVerdict::Optional,
            (State::Mistaken, _) => ItemVerdict::Mistaken,
            (State::Moot, None) => ItemVerdict::Moot,
            (State::Answered | State::Done, None) => return None,
            (State::Answered, Some((position, words))) if waits_on_person => self.answered(subject, position, words)?,
            (_, Some((position, words))) => self.ended(subject, position, words, *state != State::Moot)?,
        })
    }

    /// Only the person's own words or command, after the item, can be its answer.
    fn answered(&self, subject: &Subject<'_>, position: usize, words: &str) -> Option<ItemVerdict> {
        let turn = self.cited(position).filter(|turn| turn.origin == Origin::Person && position > subject.position)?;
        let place = quotes::own_place(&turn.text, words);
        let typed = place.clone().map(|place| one_line(&turn.text[place]));
        let quote = typed.or_else(|| self.case.dialogue.quote_deeds(position, words))?;
        // Where the reader closed it at the same turn, its yes or no stands. The review adds neither.
        let closing = subject.item.and_then(Item::closing).filter(|closing| closing.at.turn.as_ref() == Some(&turn.id));
        let intent = match closing.map(|closing| closing.outcome) {
            Some(Outcome::Accepted) => Intent::Accept,
            Some(Outcome::Declined) => Intent::Disagree,
            Some(Outcome::Deferred) => Intent::Defer,
            _ => subject.item.map_or(Intent::Explain, Item::settling_intent),
        };
        let chosen = closing.map(|closing| closing.chosen.clone()).unwrap_or_default();
        let mut act = ItemVerdict::act(subject.id, intent, Reason::ReviewAnswered, &quote);
        act.links.iter_mut().for_each(|link| link.chosen.clone_from(&chosen));
        // With a span it is part of the reading that a correction of this turn starts from.
        act.span = place.map(|place| span(turn, &place));
        Some(ItemVerdict::Settled { turn: turn.id.clone(), act: Box::new(act) })
    }

    /// An agent's work closes what the agent owed. What waits on the person is at most superseded by it.
    fn ended(&self, subject: &Subject<'_>, position: usize, words: &str, is_done: bool) -> Option<ItemVerdict> {
        let turn = self.cited(position).filter(|_| position >= subject.position)?;
        let said = quotes::places(&turn.text, words).first().map(|place| one_line(&turn.text[place.clone()]));
        let quote = said.or_else(|| self.case.dialogue.quote_deeds(position, words))?;
        let is_work = is_done && !turn.origin.is_prompt();
        let intent = match subject.item {
            _ if !is_work || subject.kind == Kind::Ask => Intent::Supersede,
            Some(item) if item.holder.side == Side::Agent => item.settling_intent(),
            _ => Intent::Fulfil,
        };
        let reason = if is_done { Reason::ReviewDone } else { Reason::ReviewMoot };
        let act = Box::new(ItemVerdict::act(subject.id, intent, reason, &quote));
        Some(ItemVerdict::Settled { turn: turn.id.clone(), act })
    }

    /// A turn that the model was shown, and whose reading the person has not settled.
    fn cited(&self, position: usize) -> Option<&Turn> {
        let turn = self.case.turns.get(position).filter(|_| self.case.dialogue.shows(position))?;
        Some(turn).filter(|turn| !self.case.decided.corrected.contains(&turn.id))
    }
}

/// From bytes to code points.
fn span(turn: &Turn, place: &Range<usize>) -> (usize, usize) {
    let start = turn.text[..place.start].chars().count();
    (start, start + turn.text[place.clone()].chars().count())
}
