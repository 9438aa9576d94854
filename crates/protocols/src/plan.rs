//! Merismos: a goal is cut into units that can be checked, and the person takes the whole plan before it runs.
//!
//! A [`Draft`] proposes. [`Planning`] shows it on a [`Sheet`], hears what the person says of it, and on their taking
//! gives the [`StoredPlan`] that a run works from. docs/plan-rules.md lists the rules.

mod agent;
mod blockers;
pub mod contract;
mod draft;
mod lines;
mod outline;
mod planning;
mod settled;
mod sheet;
mod span;
mod stored;

pub use self::agent::{AgentCommand, AgentRun, Agents};
pub use self::draft::{Authority, Draft, JOBS_MAX, Limits, Place, Power, Refusal};
pub use self::outline::{Outline, Row, Section, Tone};
pub use self::planning::{Act, Outcome, Pass, Planning, PlanningEvent, Reading};
pub use self::settled::Said;
pub use self::sheet::{Setback, Sheet, Start};
pub use self::span::Span;
pub use self::stored::{Doubt, StoredPlan};
