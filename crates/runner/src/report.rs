//! What a run returns: a verdict on each unit with its evidence, and what did not proceed.

mod asks;
mod judge;

use derive_more::Display;
use owed_protocols::plan::Doubt;
use serde::Serialize;

use crate::{CommandResult, KeptFiles, Landing, State, Stray, Stretch, UsageLimit};

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub plan: String,
    pub goal: String,
    pub state: State,
    /// The worst of all verdicts. There is none until the run has finished.
    pub verdict: Option<Verdict>,
    /// Whether a new runner would find anything to do.
    pub can_resume: bool,
    pub repository: String,
    pub branch: String,
    pub start: String,
    pub head: String,
    pub seconds: u64,
    pub jobs: usize,
    /// The first of the units that an agent is at.
    pub working_on: Option<String>,
    pub units: Vec<UnitReport>,
    /// The checks on the whole goal, acceptance last.
    pub conditions: Vec<CheckReport>,
    pub acceptance_waived: bool,
    /// What only the person can settle.
    pub asks: Vec<Ask>,
    /// What did not proceed, and why.
    pub left_undone: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// The commits that hold the work of interrupted stretches.
    pub salvaged: Vec<String>,
    pub kept: Vec<KeptFiles>,
    pub strays: Vec<Stray>,
    pub failed_setup: Option<CommandResult>,
    /// The limit that the run waits for, or stopped at.
    pub usage_limit: Option<UsageLimit>,
    pub landed: Option<Landing>,
    /// The id of the later plan that took this one's place.
    pub replaced_by: Option<String>,
}

/// The order runs from best to worst, so `max` gives the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    #[display("cannot tell")]
    CannotTell,
    #[display("needs you")]
    NeedsYou,
    Failed,
}

/// Where a unit is on its way to a verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// A unit that it comes after is not done.
    Behind,
    Queued,
    Working,
    Merging,
    Asking,
    /// What held it up is over, and it goes on with the run.
    Ready,
    Ended,
}

#[derive(Debug, Clone, Serialize)]
pub struct UnitReport {
    pub id: String,
    pub text: String,
    pub after: Vec<String>,
    pub stage: Stage,
    pub verdict: Verdict,
    pub why: String,
    pub checks: Vec<CheckReport>,
    /// The obligations that nothing checked.
    pub gaps: Vec<String>,
    pub stretches: Vec<Stretch>,
    /// What the person said as they sent it back.
    pub feedback: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CheckReport {
    pub condition: String,
    pub command: String,
    pub pins: Vec<String>,
    pub verdict: Verdict,
    /// A completion check that passed before any work, and so shows nothing about the work.
    pub passed_already: bool,
    pub ran: Option<CommandResult>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Ask {
    /// Names it within the run.
    pub key: String,
    pub kind: AskKind,
    /// The ledger's item for it, once it has been put to the person.
    pub item: Option<String>,
    pub unit: Option<String>,
    pub text: String,
    /// The work that it is about has been done.
    pub due: bool,
    pub answered: bool,
    /// The person's answer, if it was a yes or a no.
    pub agrees: Option<bool>,
    pub words: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AskKind {
    /// An agent's, which takes any words.
    Question,
    /// Whether some work is good enough, which takes a yes or a no.
    Judgment,
}
