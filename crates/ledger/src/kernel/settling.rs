//! How a linked act changes the item or standing that it names.

use super::{Changes, Ledger, reaches_settled};
use crate::rules::{self, Speaker};
use crate::{
    Act, Basis, Closing, Effect, Entry, Evidence, Intent, Item, ItemCheck, ItemId, ItemKind, Link, Outcome, Place,
    Reason, Side, StandingKind, StandingState, State, Via, Weight, clip,
};

const EVIDENCE_CHARS_MAX: usize = 200;
const FADING_MAX: usize = 24;
/// The superseded items are limited because every hook loads and saves them.
const SUPERSEDED_MAX: usize = 256;

impl Ledger {
    pub(super) fn apply_link(
        &mut self,
        entry: &Entry,
        act: &Act,
        link: Link,
        speaker: &Speaker,
        changes: &mut Changes,
    ) {
        let id = link.target;
        let reaches_all = reaches_settled(act, &link);
        let ends_standing = act.intent == Intent::Release && self.standings.contains_key(&id);
        if (reaches_all || self.is_recent_standing(id))
            && let Some(standing) = self.standings.get_mut(&id)
            && let Some(state) = rules::standing_state(standing, act, &link, speaker)
        {
            standing.state = state;
            changes.touched.insert(id);
        }
        let item = if reaches_all { self.item(id) } else { self.unsettled(id) };
        let Some(item) = item else { return };
        if rules::restates(item, act.intent, &link, speaker) {
            self.items.entry(id).and_modify(|item| item.text.clone_from(&act.text));
            self.reindex(id);
            changes.touched.insert(id);
            return;
        }
        if !ends_standing && rules::overrules(item, act.intent, &link, speaker) {
            let evidence = Evidence::new(entry, act, link.clone(), Effect::Reopened);
            self.reopen(id, &Evidence { intent: Intent::Reversal, text: String::new(), ..evidence }, speaker, changes);
        }
        let evidence = Evidence::new(entry, act, link, Effect::LeftOpen);
        let effect = self.item(id).and_then(|item| match rules::conflict(item, &evidence, speaker) {
            Some(outcome) => Some(Effect::Conflicted(outcome)),
            None => rules::effect(item, act.intent, &evidence.link, speaker),
        });
        let Some(effect) = effect else { return };
        let is_persons = speaker.verified && speaker.party.side == Side::Person && evidence.link.basis == Basis::Manual;
        let waits_for_parts = match effect {
            Effect::Closed(_) if self.has_checked_part(id) && !is_persons => true,
            Effect::Closed(Outcome::Kept | Outcome::Answered) => !self.is_task_list(id) && self.has_open_child(id),
            _ => false,
        };
        let effect = if waits_for_parts { Effect::ChildOpen } else { effect };
        self.apply_effect(id, act, Evidence { effect, ..evidence }, speaker, changes);
        self.reindex(id);
    }

    fn apply_effect(&mut self, id: ItemId, act: &Act, evidence: Evidence, speaker: &Speaker, changes: &mut Changes) {
        match evidence.effect {
            Effect::Closed(outcome) => self.close(id, outcome, &evidence, speaker, changes),
            Effect::Reopened | Effect::Conflicted(_) => self.reopen(id, &evidence, speaker, changes),
            Effect::Superseded => {
                changes.superseded.push(id);
                self.transition(id, State::Superseded, evidence, changes);
                self.start_fading(id);
            }
            Effect::WentAhead => {
                self.transition(id, State::Open, evidence, changes);
                self.items.entry(id).and_modify(|item| {
                    item.unnoticed |= !item.went_ahead;
                    item.went_ahead = true;
                });
            }
            Effect::Snoozed => {
                self.items.entry(id).and_modify(|item| item.snoozed_until = act.due);
                self.snooze_task_list_of(id, changes, &evidence);
                self.note(id, evidence, changes);
            }
            Effect::LeftOpen if act.intent.raises() => {
                self.items.entry(id).and_modify(|item| item.weight = Weight::Needed);
                self.note(id, evidence, changes);
            }
            Effect::CheckGiven => {
                self.reopen(id, &evidence, speaker, changes);
                self.items.entry(id).and_modify(|item| {
                    item.check = Some(Box::new(ItemCheck { act: act.id, command: act.text.clone(), failure: None }));
                    (item.proposed_check, item.due) = (None, act.due.or(item.due));
                });
            }
            Effect::CheckProposed => {
                self.items.entry(id).and_modify(|item| item.proposed_check = Some(act.text.clone()));
                self.note(id, evidence, changes);
            }
            Effect::LeftOpen if matches!(evidence.link.reason, Reason::CheckFailed | Reason::CheckTooSlow) => {
                let check = self.items.get_mut(&id).and_then(|item| item.check.as_mut());
                check.into_iter().for_each(|check| check.failure = Some(act.text.clone()));
                self.note(id, evidence, changes);
            }
            Effect::LeftOpen
            | Effect::NotTheirs
            | Effect::ChildOpen
            | Effect::AwaitsCheck
            | Effect::Reminded
            | Effect::Escalated => self.note(id, evidence, changes),
        }
    }

    fn close(&mut self, id: ItemId, outcome: Outcome, evidence: &Evidence, speaker: &Speaker, changes: &mut Changes) {
        let closing = Closing {
            outcome,
            basis: evidence.link.basis,
            at: evidence.at.clone(),
            by: Some(speaker.party.clone()),
            chosen: evidence.link.chosen.clone(),
        };
        // Calling work off also calls off the parts that were handed on.
        let is_called_off = matches!(outcome, Outcome::Withdrawn | Outcome::Dismissed | Outcome::Declined);
        let cascades = is_called_off || self.is_task_list(id);
        let mut pending = vec![id];
        while let Some(next) = pending.pop() {
            changes.closed.push(next);
            self.transition(next, State::Closed(closing.clone()), evidence.clone(), changes);
            if cascades {
                pending.extend(self.open_children(next));
            }
        }
        let mut part = id;
        while let Some(whole) = self.whole_ended_by(part, outcome) {
            changes.closed.push(whole);
            self.transition(whole, State::Closed(closing.clone()), evidence.clone(), changes);
            part = whole;
        }
        if outcome == Outcome::Accepted
            && let Some(accepted) = self.items.get(&id).cloned()
        {
            self.agree(&accepted, &closing, changes);
        }
    }

    /// Snoozes the task's list for as long as all its open tasks are snoozed.
    fn snooze_task_list_of(&mut self, task: ItemId, changes: &mut Changes, evidence: &Evidence) {
        let Some(list) = self.task_list_of(task) else { return };
        let ends = self.open_children(list).map(|part| self.item(part).and_then(|it| it.snoozed_until));
        if let Some(until) = ends.min().flatten() {
            self.items.entry(list).and_modify(|item| item.snoozed_until = Some(until));
            self.note(list, evidence.clone(), changes);
        }
    }

    fn reopen(&mut self, id: ItemId, evidence: &Evidence, speaker: &Speaker, changes: &mut Changes) {
        let Some(item) = self.items.get_mut(&id) else { return };
        let was_accepted = item.closing().is_some_and(|closing| closing.outcome == Outcome::Accepted);
        item.pinned |= evidence.link.basis == Basis::Manual || matches!(evidence.effect, Effect::Conflicted(_));
        item.snoozed_until = None;
        changes.opened.push(id);
        self.transition(id, State::Open, evidence.clone(), changes);
        if !was_accepted {
            return;
        }
        // The acceptance is undone, so its standing and its agreement are withdrawn.
        for id in [id, id.agreement()] {
            if let Some(standing) = self.standings.get_mut(&id) {
                standing.state = StandingState::Withdrawn;
                changes.touched.insert(id);
            }
        }
        if self.unsettled(id.agreement()).is_some() {
            let effect = Effect::Closed(Outcome::Withdrawn);
            let evidence = Evidence { intent: Intent::Reversal, effect, ..evidence.clone() };
            self.close(id.agreement(), Outcome::Withdrawn, &evidence, speaker, changes);
        }
    }

    fn transition(&mut self, id: ItemId, state: State, evidence: Evidence, changes: &mut Changes) {
        let Some(item) = self.items.get(&id) else { return };
        let places = [&self.open, &self.superseded].map(|index| self.place_among(index, item));
        let indexes = [(&mut self.open, State::Open), (&mut self.superseded, State::Superseded)];
        for ((index, belongs), place) in indexes.into_iter().zip(places) {
            match (place, state == belongs) {
                (Ok(place), false) => drop(index.remove(place)),
                (Err(place), true) => index.insert(place, id),
                _ => {}
            }
        }
        // An agreement stands for as long as its work is owed.
        if let Some(standing) = self.standings.get_mut(&id)
            && standing.kind == StandingKind::Agreement
            && standing.state != StandingState::Withdrawn
        {
            standing.state = if state == State::Open { StandingState::InForce } else { StandingState::Finished };
        }
        self.items.entry(id).and_modify(|item| item.state = state);
        self.reindex(id);
        self.note(id, evidence, changes);
    }

    /// Most superseded items fade soon. A marked one, or a question that needed the person's answer, stays until there
    /// are [`SUPERSEDED_MAX`] newer ones, since it may still get a late answer.
    fn start_fading(&mut self, id: ItemId) {
        let needed_answer =
            |item: &Item| item.kind.is_ask() && item.holder.side == Side::Person && item.weight == Weight::Needed;
        if self.item(id).is_some_and(|item| item.via != Via::Mark && !needed_answer(item)) {
            self.fading.push_back(id);
        }
        if self.fading.len() > FADING_MAX {
            let faded = self.fading.pop_front();
            self.superseded.retain(|&id| Some(id) != faded);
        }
        if self.superseded.len() > SUPERSEDED_MAX {
            self.superseded.remove(0);
        }
    }

    fn note(&mut self, id: ItemId, evidence: Evidence, changes: &mut Changes) {
        changes.touched.insert(id);
        self.items.entry(id).and_modify(|item| item.evidence.push(evidence));
    }

    /// The promise that ends with this part. A task list ends with its last task, and any other is kept when all its
    /// parts are. One with a check waits for that too.
    fn whole_ended_by(&self, part: ItemId, outcome: Outcome) -> Option<ItemId> {
        let whole =
            self.unsettled(self.item(part)?.parent?).filter(|it| it.kind == ItemKind::Promise && it.check.is_none())?;
        let is_done = outcome == Outcome::Kept || self.item(part).is_some_and(is_task);
        (is_done && !self.has_open_child(whole.id)).then_some(whole.id)
    }

    /// Closing a task list closes its tasks.
    fn is_task_list(&self, id: ItemId) -> bool {
        self.item(id).is_some_and(|item| item.kind == ItemKind::Promise)
            && self.index.parts_of(id).filter_map(|part| self.item(part)).all(is_task)
    }

    fn has_checked_part(&self, id: ItemId) -> bool {
        let wholes =
            |part: &Item| std::iter::successors(part.parent, |&whole| self.item(whole)?.parent).take(self.open.len());
        self.index.checked_parts().filter_map(|part| self.item(part)).any(|part| wholes(part).any(|whole| whole == id))
    }

    fn task_list_of(&self, task: ItemId) -> Option<ItemId> {
        self.item(task)?.parent.filter(|&parent| self.is_task_list(parent))
    }

    fn open_children(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        self.index.parts_of(id).filter(move |&part| part != id)
    }

    fn has_open_child(&self, id: ItemId) -> bool {
        self.open_children(id).next().is_some()
    }
}

/// Whether a part of a promise is an entry of a host's task list, and not work that was split off or handed on.
fn is_task(part: &Item) -> bool {
    part.kind == ItemKind::Promise && part.opened.turn.is_some()
}

impl Evidence {
    fn new(entry: &Entry, act: &Act, link: Link, effect: Effect) -> Self {
        let text = clip(&act.text, EVIDENCE_CHARS_MAX);
        Self { at: Place::of(entry), author: entry.author.clone(), intent: act.intent, text, link, effect }
    }
}
