//! The kinds of record: whether one has the shape of its kind, and what it is to the person.

use std::collections::BTreeMap;

use owed_engine::{About, Answered, Brackets, Command, Entries, Review, TurnVerdict, Turns, Undo};
use owed_review::{CaughtUp, FailedReview, Misread};
use owed_store::{Inspection, Record};

use crate::answers::{NotPassedOn, PassedOn};
use crate::pin::Pin;
use crate::plan::{PlanRecord, PlanStep};
use crate::remind::Notice;
use crate::rules::PutToPerson;
use crate::run::RunEvent;
use crate::unshipped::LeftWork;
use crate::vet::VetPass;

/// Records, counted by what losing them would cost.
#[derive(Debug, Default)]
pub struct Tally {
    /// Closes, dismissals, snoozes, corrections and the like.
    pub changes: usize,
    /// Of vetting, plans and runs.
    pub steps: usize,
    /// What was read from transcripts, and our own notes on it.
    pub pieces: usize,
}

impl Tally {
    pub fn of(kinds: &BTreeMap<String, usize>) -> Self {
        let mut tally = Self::default();
        for (kind, count) in kinds {
            *match kind.as_str() {
                Command::KIND | TurnVerdict::KIND | Undo::KIND | Answered::KIND | Pin::KIND => &mut tally.changes,
                VetPass::KIND | PlanStep::KIND | PlanRecord::KIND | RunEvent::KIND => &mut tally.steps,
                _ => &mut tally.pieces,
            } += count;
        }
        tally
    }
}

/// A kind that is not here may be a newer release's, and counts as sound.
pub(crate) fn inspect(kind: &str, json: &str) -> Inspection {
    match kind {
        About::KIND => {
            serde_json::from_str(json).map_or(Inspection::Misshapen, |About(about)| Inspection::About(about.id))
        }
        Turns::KIND => parse::<Turns<'_>>(json),
        Entries::KIND => parse::<Entries>(json),
        Brackets::KIND => parse::<Brackets>(json),
        Command::KIND => parse::<Command>(json),
        TurnVerdict::KIND => parse::<TurnVerdict>(json),
        Review::KIND => parse::<Review>(json),
        FailedReview::KIND => parse::<FailedReview>(json),
        Undo::KIND => parse::<Undo>(json),
        VetPass::KIND => parse::<VetPass>(json),
        Pin::KIND => parse::<Pin>(json),
        PlanStep::KIND => parse::<PlanStep>(json),
        PlanRecord::KIND => parse::<PlanRecord>(json),
        RunEvent::KIND => parse::<RunEvent>(json),
        Answered::KIND => parse::<Answered>(json),
        PassedOn::KIND => parse::<PassedOn>(json),
        NotPassedOn::KIND => parse::<NotPassedOn>(json),
        Misread::KIND => parse::<Misread>(json),
        CaughtUp::KIND => parse::<CaughtUp>(json),
        Notice::KIND => parse::<Notice>(json),
        PutToPerson::KIND => parse::<PutToPerson>(json),
        LeftWork::KIND => parse::<LeftWork>(json),
        _ => Inspection::Sound,
    }
}

fn parse<R: Record>(json: &str) -> Inspection {
    serde_json::from_str::<R>(json).map_or(Inspection::Misshapen, |_| Inspection::Sound)
}
