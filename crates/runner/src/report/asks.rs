//! What only the person can settle: the agents' questions, and the judgments that the plan reserved.

use owed_protocols::plan::contract::ReservedSubject;

use super::{Ask, AskKind};
use crate::progress::question_key;
use crate::{Progress, State};

/// A judgment as the plan has it. Work that is done again is judged again, under a new key.
struct Judgment {
    key: String,
    unit: Option<usize>,
    text: String,
}

impl Progress<'_> {
    /// What the person should now have before them: a question at once, and a judgment once the run has finished.
    pub fn open_asks(&self) -> Vec<Ask> {
        let judgments = self.judgments().into_iter().filter(|_| self.state == State::Finished);
        self.questions().into_iter().chain(judgments).filter(|ask| ask.due && !ask.answered).collect()
    }

    /// The keys of the judgments on work that has since been begun again.
    pub fn outdated_asks(&self) -> Vec<String> {
        let earlier = |it: Judgment| (0..self.round_of(&it)).map(move |round| it.key_in(round));
        self.reserved().into_iter().flat_map(earlier).collect()
    }

    pub(super) fn questions(&self) -> Vec<Ask> {
        let asks = self.attempts.iter().enumerate().filter_map(|(at, attempt)| {
            let (unit, text) = (attempt.stretch.unit.clone(), attempt.stretch.question.clone()?);
            Some(self.ask(question_key(at), AskKind::Question, Some(unit), text))
        });
        asks.collect()
    }

    pub(super) fn judgments(&self) -> Vec<Ask> {
        let units = &self.plan.emission.units;
        let asks = self.reserved().into_iter().map(|judgment| {
            let due = units.iter().all(|unit| !judgment.is_about(unit.reference) || self.is_done(unit));
            let unit = judgment.unit.and_then(|unit| units.get(unit)).map(|unit| unit.name.clone());
            Ask { due, ..self.ask(judgment.key_in(self.round_of(&judgment)), AskKind::Judgment, unit, judgment.text) }
        });
        asks.collect()
    }

    /// The reservations, and a criterion that no command decides.
    fn reserved(&self) -> Vec<Judgment> {
        let emission = &self.plan.emission;
        let reserved = emission.envelope.reserved.iter().enumerate().map(|(at, reserved)| {
            let subject = match &reserved.subject {
                ReservedSubject::Obligation { obligation } => format!("Does this hold: \"{}\"?", obligation.statement),
                ReservedSubject::Acceptance => format!("Do you accept the work on \"{}\"?", self.plan.goal),
            };
            let text = format!("{subject} Judge by {}.", reserved.ground.trim_end_matches('.'));
            Judgment { key: format!("reservation-{at}"), unit: reserved.unit, text }
        });
        let unchecked = emission.plan_conditions.iter().filter(|condition| condition.probe.is_none());
        let criteria = unchecked.map(|it| Judgment {
            key: "acceptance".into(),
            unit: None,
            text: format!("Does this hold: \"{}\"?", it.condition),
        });
        reserved.chain(criteria).collect()
    }

    fn round_of(&self, judgment: &Judgment) -> usize {
        let units = self.plan.emission.units.iter().filter(|unit| judgment.is_about(unit.reference));
        units.map(|unit| self.round(&unit.name)).sum()
    }

    fn ask(&self, key: String, kind: AskKind, unit: Option<String>, text: String) -> Ask {
        let answer = self.answers.get(&key);
        let (agrees, words) = answer.map(|answer| (answer.agrees, answer.words.clone())).unwrap_or_default();
        Ask { key, kind, item: None, unit, text, due: true, answered: answer.is_some(), agrees, words }
    }
}

impl Judgment {
    fn is_about(&self, unit: usize) -> bool {
        self.unit.is_none_or(|own| own == unit)
    }

    fn key_in(&self, round: usize) -> String {
        if round == 0 { self.key.clone() } else { format!("{}-again-{round}", self.key) }
    }
}
