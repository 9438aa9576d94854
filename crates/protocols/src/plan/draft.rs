//! A plan as someone proposes it. The doc comments here are the published schema's descriptions.
//!
//! No field speaks for the person. `after` and `jobs` arrange the run, and are no part of the contract's plan.

mod derive;
mod lower;
mod refuse;

use derive_more::Display;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::refuse::{Place, Refusal};
use super::Span;
use super::contract::{Fit, Kind};

/// A unit's `seam` has this value when nothing in the goal shows that it is a piece of its own.
pub(super) const HEURISTIC: &str = "heuristic";
/// A doubt's `about` has this value when the doubt concerns the whole plan.
pub(super) const WHOLE_PLAN: &str = "plan";
pub(super) const EVERY_FILE: &str = "**";
pub const JOBS_MAX: usize = 32;

/// A goal, cut into units that a run can check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Draft {
    /// The one outcome wanted, in a sentence.
    pub goal: String,
    /// The id of a taken plan that this one revises.
    pub replaces: Option<String>,
    pub(super) run: Run,
    /// Everything that the goal requires, stated or implied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) obligations: Vec<Obligation>,
    /// Coarse pieces of work. Each obligation belongs to one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) units: Vec<Unit>,
    /// Checks on the goal as a whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) conditions: Vec<Condition>,
    pub(super) acceptance: Option<Criterion>,
    /// What the agent may do unasked. With no `edit` line, it may edit any file of the run's own worktree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) authority: Vec<Authority>,
    /// Shown to the person. They never keep the plan from being taken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) doubts: Vec<Doubt>,
    /// Open points for the person.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) questions: Vec<Question>,
    pub(super) bundle: Option<Bundle>,
}

/// Who does the work. Give `agent` or `command`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    pub(super) agent: Option<Preset>,
    /// The agent's model, if not its default.
    pub(super) model: Option<String>,
    /// Any shell command that reads its brief on standard input.
    pub(super) command: Option<String>,
    /// Makes a fresh checkout ready, such as `npm ci`.
    pub(super) setup: Option<String>,
    /// How many units may be worked on at once, from 1 (the default) to 32.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) jobs: Option<usize>,
    #[serde(default)]
    pub(super) limits: Limits,
}

// A host's name. Whoever publishes the schema adds the names, since this crate knows no host.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(super) struct Preset(pub(super) String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Attempts for each unit, from 1 to 20.
    pub attempts: u32,
    /// For one attempt of the agent's work.
    pub stretch: Span,
    /// For one check.
    pub check: Span,
    /// For all attempts and checks; the closing checks still run.
    pub total: Span,
}

impl Default for Limits {
    fn default() -> Self {
        Self { attempts: 3, stretch: Span::minutes(30), check: Span::minutes(10), total: Span::minutes(240) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Obligation {
    /// A short name: letters, digits, `-` and `_`.
    pub(super) id: String,
    pub(super) text: String,
    /// Where the goal asks for it.
    pub(super) evidence: Option<String>,
    /// The project asks this of every change, so it belongs to no unit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) always: bool,
    pub(super) out_of_scope: Option<OutOfScope>,
}

/// For an obligation that can only be guarded before an action happens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OutOfScope {
    /// What must guard it, such as branch protection.
    #[serde(default)]
    pub(super) guarded_by: String,
    pub(super) because: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Unit {
    pub(super) id: String,
    /// The work, in one plain sentence.
    pub(super) text: String,
    /// The ids of the units whose work it starts from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) after: Vec<String>,
    /// The ids of its obligations. Without it, the unit's text is its one obligation.
    pub(super) covers: Option<Vec<String>>,
    /// Without it, the person is asked.
    pub(super) fit: Option<Fit>,
    /// What shows that this is a piece of its own, or "heuristic" (the default).
    pub(super) seam: Option<String>,
    /// What the work calls for, as abilities and not as tools.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) capabilities: Vec<String>,
    /// What might get in the way.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) feasibility: Vec<String>,
    /// It cannot be undone. With a doubt on it, it is not started.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) irreversible: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) checks: Vec<Check>,
    /// Obligations that nothing will check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) gaps: Vec<Gap>,
    /// Obligations that the person judges afterwards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) reservations: Vec<Reservation>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Check {
    /// An obligation's id. A unit with one obligation needs none.
    #[serde(rename = "for")]
    pub(super) obligation: Option<String>,
    /// One line of shell, run at the repository's root. It passes by exiting with 0.
    pub(super) run: String,
    /// Files, folders or globs that the agent must not change: tests, scripts, build settings.
    #[serde(default)]
    pub(super) pins: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) kind: Kind,
    /// It covers only part of the obligation, so a gap or a doubt in `reservations` must cover the rest.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) partial: bool,
    /// The more exact wording that makes a vague obligation checkable.
    pub(super) sharpens: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Gap {
    #[serde(rename = "for")]
    pub(super) obligation: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Reservation {
    #[serde(rename = "for")]
    pub(super) obligation: Option<String>,
    /// What the person will judge it by.
    #[serde(default)]
    pub(super) ground: String,
    /// Why no check can stand in for them.
    pub(super) because: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Condition {
    pub(super) id: String,
    pub(super) text: String,
    pub(super) run: String,
    #[serde(default)]
    pub(super) pins: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) kind: Kind,
    /// "integration" (the default), "non-regression", or a name of your own.
    pub(super) scope: Option<String>,
    /// Why a pass shows that the condition holds.
    pub(super) because: String,
}

/// The proposed test of the whole goal. Without `run`, the person applies it afterwards.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Criterion {
    pub(super) text: String,
    pub(super) run: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) pins: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Authority {
    pub kind: Power,
    /// For `edit` a path or glob, for `run` the start of a command, for `fetch` a domain.
    pub target: String,
    /// How far it goes, in words.
    pub limit: String,
    /// It cannot be undone. With a doubt on it, it is withheld.
    #[serde(default, skip_serializing_if = "is_default")]
    pub irreversible: bool,
}

// It is displayed as the word after "may".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "lowercase")]
pub enum Power {
    Edit,
    Run,
    Fetch,
    #[display("also")]
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Doubt {
    /// An id, an authority's target, "acceptance" or "plan".
    pub(super) about: String,
    pub(super) text: String,
    pub(super) because: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Question {
    pub(super) text: String,
    pub(super) options: Vec<Choice>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Choice {
    pub(super) action: String,
    pub(super) consequence: String,
    /// On one option at most: what sets it clearly above the others.
    pub(super) recommended_because: Option<String>,
}

/// For a request that holds several goals.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Bundle {
    pub(super) outcomes: Vec<String>,
    /// All that ties them together, such as one release.
    pub(super) bond: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Draft {
    /// The paths that any check pins, each once.
    pub fn pins(&self) -> Vec<&str> {
        let of_units = self.units.iter().flat_map(|unit| &unit.checks).flat_map(|check| &check.pins);
        let of_conditions = self.conditions.iter().flat_map(|condition| &condition.pins);
        let all = of_units.chain(of_conditions).chain(self.acceptance.iter().flat_map(|criterion| &criterion.pins));
        all.map(String::as_str).sorted().dedup().collect()
    }

    /// Whether both propose the same plan, whatever they ask about it.
    pub fn proposes_same_as(&self, other: &Self) -> bool {
        *self == Self { questions: self.questions.clone(), ..other.clone() }
    }

    pub(super) fn unit(&self, id: &str) -> Option<&Unit> {
        self.units.iter().find(|unit| unit.id == id)
    }

    /// What its units, obligations and unit checks say, and the paths that it lets the agent edit.
    pub fn words_about_work(&self) -> impl Iterator<Item = &str> {
        let checks = self.units.iter().flat_map(|unit| &unit.checks).map(|check| &check.run);
        let texts = self.units.iter().map(|unit| &unit.text).chain(self.obligations.iter().map(|it| &it.text));
        let edits = self.authority.iter().filter(|line| line.kind == Power::Edit).map(|line| &line.target);
        texts.chain(checks).chain(edits).map(String::as_str)
    }

    /// The name of the host whose agent works, unless a command does.
    pub fn agent(&self) -> Option<&str> {
        self.run.agent.as_ref().map(|Preset(name)| name.as_str())
    }

    /// The draft's authority, with the one line that is implied.
    pub fn all_authority(&self) -> Vec<Authority> {
        let (target, limit) = (EVERY_FILE.to_owned(), "in the run's own worktree".to_owned());
        let implied = Authority { kind: Power::Edit, target, limit, irreversible: false };
        let names_edits = self.authority.iter().any(|line| line.kind == Power::Edit);
        (!names_edits).then_some(implied).into_iter().chain(self.authority.iter().cloned()).collect()
    }

    /// The draft's doubts, and those that its shape raises.
    pub(super) fn all_doubts(&self) -> Vec<Doubt> {
        let bundled = self.bundle.iter().map(|bundle| Doubt {
            about: WHOLE_PLAN.into(),
            text: "This may be several goals, planned as one.".into(),
            because: format!("all that ties them is {}", bundle.bond),
        });
        let planned = self.replaces.iter().map(|earlier| Doubt {
            about: "replaces".into(),
            text: "This goal may need no new plan.".into(),
            because: format!("plan {earlier} already has its conditions"),
        });
        self.doubts.iter().cloned().chain(bundled).chain(planned).collect()
    }

    /// Whether the unit is left undone: it cannot be undone, and a doubt bears on it.
    pub(super) fn holds_back(&self, unit: &Unit) -> bool {
        unit.irreversible && self.is_doubted(|about| unit.is_named_by(about))
    }

    pub(super) fn withholds(&self, authority: &Authority) -> bool {
        authority.irreversible && self.is_doubted(|about| about == authority.target)
    }

    fn is_doubted(&self, names_it: impl Fn(&str) -> bool) -> bool {
        self.all_doubts().iter().any(|doubt| doubt.about == WHOLE_PLAN || names_it(&doubt.about))
    }
}

impl Unit {
    pub(super) fn is_named_by(&self, about: &str) -> bool {
        about == self.id || self.covers().iter().any(|id| id == about)
    }
}
