//! Commits, pushes and pull requests: which of them words speak of, and which of them calls have made.

use owed_evidence::Shipment;
use owed_ledger::{Event, Item, Turn};
use serde::{Deserialize, Serialize};

use crate::cues::Cue;
use crate::remember;
use crate::text::Document;

const PENDING_MAX: usize = 16;

/// A step on the way from a change to the main branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ShippingStep {
    Commit,
    Push,
    OpenPullRequest,
    Merge,
}

const STEPS: [(ShippingStep, Cue); 4] = [
    (ShippingStep::Commit, Cue::ToCommit),
    (ShippingStep::Push, Cue::ToPush),
    (ShippingStep::OpenPullRequest, Cue::ToOpenPullRequest),
    (ShippingStep::Merge, Cue::ToMerge),
];

/// A slash command is taken to make a step if its name has one of these words.
pub(crate) const STEP_WORDS: [&str; 3] = ["commit", "push", "merge"];

/// The cues by which words speak of a step.
pub(crate) fn cues() -> impl Iterator<Item = Cue> {
    STEPS.into_iter().map(|(_, cue)| cue)
}

/// The steps that the words put forward.
pub(crate) fn named(words: &Document) -> Vec<ShippingStep> {
    STEPS.into_iter().filter(|&(_, cue)| words.has(cue)).map(|(step, _)| step).collect()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shipped {
    /// For each step, the position of the turn that last showed it made.
    latest: [Option<u32>; STEPS.len()],
    /// The calls that make a step unless they fail.
    pending: Vec<(String, ShippingStep)>,
}

impl Shipped {
    pub(crate) fn note(&mut self, turn: &Turn, position: u32) {
        let mut made = |step: ShippingStep| self.latest[step as usize] = Some(position);
        for event in &turn.events {
            match event {
                Event::Commit(_) => made(ShippingStep::Commit),
                Event::Shell { command } => made_by(command).into_iter().for_each(&mut made),
                Event::Call(call) => {
                    let by_command = call.command.as_deref().map(made_by).unwrap_or_default();
                    for step in by_command.into_iter().chain(Shipment::of_tool(&call.name).and_then(ShippingStep::of)) {
                        remember(&mut self.pending, (call.call.clone(), step), PENDING_MAX);
                    }
                }
                Event::Result(result) => {
                    let ended = self.pending.extract_if(.., |(call, _)| *call == result.call);
                    let has_failed = result.failed || result.exit_status.is_some_and(|status| status != 0);
                    ended.filter(|_| !has_failed).for_each(|(_, step)| made(step));
                }
                _ => {}
            }
        }
    }

    /// How many of the steps have been made since the item opened. A later step implies the earlier ones.
    pub(crate) fn made_since(&self, item: &Item, steps: &[ShippingStep]) -> usize {
        let is_made = |step: ShippingStep| self.latest[step as usize] > Some(item.opened.position);
        let is_implied = |step: ShippingStep| match step {
            ShippingStep::Commit => is_made(ShippingStep::Push) || is_made(ShippingStep::OpenPullRequest),
            ShippingStep::Push => is_made(ShippingStep::OpenPullRequest),
            ShippingStep::OpenPullRequest | ShippingStep::Merge => false,
        };
        steps.iter().filter(|&&step| is_made(step) || is_implied(step)).count()
    }

    /// Whether the turn at this position showed a step made.
    pub(crate) fn was_made_at(&self, position: u32) -> bool {
        self.latest.contains(&Some(position))
    }

    pub(crate) fn committed_since(&self, item: &Item) -> bool {
        self.made_since(item, &[ShippingStep::Commit]) > 0
    }
}

impl ShippingStep {
    fn of(shipment: Shipment) -> Option<Self> {
        match shipment {
            Shipment::Commit => Some(Self::Commit),
            Shipment::Push => Some(Self::Push),
            Shipment::PullRequest => Some(Self::OpenPullRequest),
            Shipment::Merge => Some(Self::Merge),
            Shipment::Deploy => None,
        }
    }
}

fn made_by(script: &str) -> Vec<ShippingStep> {
    Shipment::in_script(script).into_iter().filter_map(ShippingStep::of).collect()
}
