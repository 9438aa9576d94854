//! The fixed part of the Merismos contract: a plan's shape, its ten flags, what it emits, and what a turn leads to.
//!
//! These functions agree with the contract's Lean definitions, blank text and all. Every stricter rule lives in front
//! of them. Fields that the contract lacks are left out of the JSON while empty.

mod emission;
mod flow;
mod status;

use serde::{Deserialize, Serialize};

pub use self::emission::{Certificate, Conjunct, Emission, Envelope, ReservedEntry, ReservedSubject, UnitEntry};
pub use self::flow::{Locator, Navigation, Next, Relay, next, relay};
pub use self::status::Status;

/// One pass's judgment of the whole goal.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Plan {
    /// Before the host's standing ones are subtracted.
    #[serde(rename = "obligations")]
    pub candidates: Vec<Obligation>,
    pub host_standing: Vec<Obligation>,
    pub out_of_scope: Vec<OutOfScope>,
    pub units: Vec<Unit>,
    pub plan_conditions: Vec<Condition>,
    /// As the person settled it.
    pub acceptance: Option<Acceptance>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Obligation {
    pub statement: String,
    pub evidence: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis {
    pub source: String,
    pub content: String,
}

/// An obligation that can only be guarded before an action happens, and what must guard it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutOfScope {
    pub obligation: Obligation,
    pub substrate: String,
    pub basis: Basis,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Unit {
    #[serde(default)]
    pub name: String,
    pub subject: String,
    pub obligations: Vec<Obligation>,
    pub fit: Fit,
    pub seam: Seam,
    pub capabilities: Vec<String>,
    pub feasibility: Vec<String>,
    pub derivation: Derivation,
    /// The words with which the person took it although it may not fit.
    #[serde(rename = "override")]
    pub taken_over_fit: Option<String>,
}

/// Whether one attempt of an agent's work is enough for the unit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    Fits,
    Overflows,
    Indeterminate,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Seam {
    Grounded { evidence: Basis },
    Heuristic,
}

/// `completion` must be true by the end; `invariant` must stay true throughout.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Completion,
    Invariant,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Derivation {
    pub compiled: Vec<Compiled>,
    pub residuals: Vec<Residual>,
    pub reserved: Vec<Reservation>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Compiled {
    pub obligation: Obligation,
    pub kind: Kind,
    pub condition: String,
    pub probe: Option<Probe>,
}

/// How a run decides a condition.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    /// A shell command, which passes by exiting with 0.
    pub run: String,
    /// The files that must stay as they are for a pass to count.
    pub pins: Vec<String>,
}

/// An accepted gap: an obligation that nothing checks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Residual {
    pub obligation: Obligation,
    pub kind: Kind,
}

/// An obligation that the person judges when the time comes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reservation {
    pub obligation: Obligation,
    pub kind: Kind,
    pub ground: String,
    pub basis: Basis,
}

/// A condition on the goal as a whole.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    pub scope: Scope,
    pub kind: Kind,
    pub condition: String,
    pub dischargeable_when: Requirement,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probe: Option<Probe>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Scope {
    FinalIntegration,
    GlobalNonRegression,
    WholeGoalAcceptance,
    Emergent { name: String },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirement {
    pub predicate: Predicate,
    pub basis: Vec<Basis>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Predicate {
    Stated {
        check: String,
    },
    /// The plan has exactly this many units, and the certificate of each holds.
    PlanTerminal {
        units: usize,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Acceptance {
    Defined { criterion: String, probe: Option<Probe> },
    Reserved,
    Waived,
}
