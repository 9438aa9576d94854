//! Opens an item for a claim that the agent's own calls contradict, and ends it when they no longer do.

use owed_evidence::{Lookout, Sighting, Subject};
use owed_ledger::{Act, ActId, Finding, Intent, ItemId, Link, Reason, Turn, Via};
use owed_text::{normalise, unmarked_part};
use serde::{Deserialize, Serialize};

use crate::stuck::quoted;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Contradictions {
    lookout: Lookout,
    /// The latest item for each subject.
    items: Vec<(Subject, ItemId)>,
}

impl Contradictions {
    pub(super) fn follow(&mut self, turn: &Turn, position: u32) -> Vec<Act> {
        let sightings = self.lookout.follow(turn, position);
        sightings.into_iter().filter_map(|sighting| self.act(sighting, turn)).collect()
    }

    fn act(&mut self, sighting: Sighting, turn: &Turn) -> Option<Act> {
        let (subject, intent, reason, words) = match sighting {
            Sighting::Contradicted { subject, range, verdict } => {
                let claim = unmarked_part(&turn.text, range);
                // A hook's copy of the reply and the transcript's give the same id.
                let id = ActId::of(turn.anchor, &["contradicted", subject.name(), &normalise(&claim)]);
                self.items.retain(|(other, _)| *other != subject);
                self.items.push((subject, id));
                let act = Act::new(id, Intent::ReportProblem, Via::Tool, &format!("{} But {verdict}", quoted(&claim)));
                return Some(Act { finding: Some(Finding::Contradiction), ..act });
            }
            Sighting::MadeGood(subject, deed) => (subject, Intent::Fulfil, Reason::MadeGood, deed.call),
            Sighting::Admitted(subject) => (subject, Intent::Retract, Reason::Admitted, turn.text.clone()),
        };
        let (_, item) = self.items.extract_if(.., |(other, _)| *other == subject).next()?;
        Some(Act::new(item.derive("ended"), intent, Via::Tool, &words).linked(Link::explicit(item, reason)))
    }
}
