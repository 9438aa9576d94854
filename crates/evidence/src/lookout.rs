//! Watches a conversation turn by turn for claims that its calls contradict.
//!
//! It keeps the latest steps unread, and parses them only when one of them may have failed and a reply makes a claim.
//! So a sync pays almost nothing for it, and what it saves stays small.

use std::collections::VecDeque;
use std::ops::Range;

use owed_ledger::{Origin, ToolEffect, Turn};
use serde::{Deserialize, Serialize};

use crate::claims::statements;
use crate::judge::{covers, judge};
use crate::output::tells_of_failure;
use crate::step::{Step, StepKind, Steps};
use crate::{Action, Deed, Outcome, Status, Subject, Verdict, deed, may_check};

const STEPS_MAX: usize = 32;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lookout {
    steps: Steps,
    /// Each with whether it may be a check or a shipment that failed.
    recent: VecDeque<(Step, bool)>,
    /// The subjects of the contradictions that still stand.
    standing: Vec<Subject>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sighting {
    /// The sentence at `range` of the turn's text.
    Contradicted { subject: Subject, range: Range<usize>, verdict: Verdict },
    /// A call has made a contradicted claim true.
    MadeGood(Subject, Deed),
    /// The agent has now said that something fails.
    Admitted(Subject),
}

impl Lookout {
    /// Takes the next turn of the live branch.
    pub fn follow(&mut self, turn: &Turn, position: u32) -> Vec<Sighting> {
        let mut sightings = if turn.origin == Origin::Assistant { self.read_reply(&turn.text) } else { Vec::new() };
        for step in self.steps.follow(turn, position) {
            if !self.standing.is_empty() {
                sightings.extend(self.made_good(&step));
            }
            self.keep(step);
        }
        sightings
    }

    fn read_reply(&mut self, text: &str) -> Vec<Sighting> {
        if text.is_empty() || (!self.has_failure() && self.standing.is_empty()) {
            return Vec::new();
        }
        let (said, mut sightings, mut deeds) = (statements(text), Vec::new(), Vec::new());
        if said.admits_failure {
            return self.standing.drain(..).map(Sighting::Admitted).collect();
        }
        if !said.claims.is_empty() {
            self.recent.iter().for_each(|(step, _)| deed::record(step, None, &mut deeds));
        }
        for claim in said.claims {
            let verdict = judge(&claim, false, &deeds);
            if verdict.status() == Status::Contradicted && !self.standing.contains(&claim.subject) {
                self.standing.push(claim.subject);
                sightings.push(Sighting::Contradicted { subject: claim.subject, range: claim.range, verdict });
            }
        }
        sightings
    }

    fn made_good(&mut self, step: &Step) -> Vec<Sighting> {
        let mut deeds = Vec::new();
        deed::record(step, None, &mut deeds);
        deeds.retain(|deed| deed.outcome == Outcome::Succeeded);
        let proof = |subject| {
            deeds.iter().find(|deed| match subject {
                Subject::Check(check) => covers(deed, check),
                Subject::Shipment(shipment) => deed.action == Action::Ship(shipment),
            })
        };
        let ended = self.standing.extract_if(.., |subject| proof(*subject).is_some());
        ended.filter_map(|subject| Some(Sighting::MadeGood(subject, proof(subject)?.clone()))).collect()
    }

    fn has_failure(&self) -> bool {
        self.recent.iter().any(|(_, may_have_failed)| *may_have_failed)
    }

    fn keep(&mut self, step: Step) {
        let may_have_failed = match &step.kind {
            StepKind::Call(ended) => {
                let may_tell =
                    ended.call.effect == ToolEffect::Other || ended.call.command.as_deref().is_some_and(may_check);
                let has_failed = || ended.result.failed || ended.result.exit_status.is_some_and(|status| status != 0);
                if !may_tell && ended.call.effect != ToolEffect::Writes && !self.has_failure() {
                    return;
                }
                may_tell && (has_failed() || tells_of_failure(&ended.result.output))
            }
            StepKind::Prompt if !self.has_failure() => return self.recent.clear(),
            StepKind::Prompt | StepKind::Report => false,
        };
        if self.recent.len() == STEPS_MAX {
            self.recent.pop_front();
        }
        self.recent.push_back((step, may_have_failed));
    }
}
