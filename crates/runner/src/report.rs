//! What a run returns: a verdict on each unit with its evidence, and what did not proceed.

mod judge;

use derive_more::Display;
use owed_protocols::plan::Doubt;
use serde::Serialize;

use crate::{CommandResult, KeptFiles, State, Stray, Stretch};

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
    /// The unit that the agent is at.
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

#[derive(Debug, Clone, Serialize)]
pub struct UnitReport {
    pub id: String,
    pub text: String,
    pub verdict: Verdict,
    pub why: String,
    pub checks: Vec<CheckReport>,
    /// The obligations that nothing checked.
    pub gaps: Vec<String>,
    pub stretches: Vec<Stretch>,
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
    /// The ledger's item for it, once the run has returned.
    pub item: Option<String>,
    pub unit: Option<String>,
    pub text: String,
    /// The person's answer.
    pub agrees: Option<bool>,
    pub words: String,
}
