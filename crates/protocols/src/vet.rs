//! Vetting: each doubtful claim that an action leans on is challenged, and only the person answers.
//!
//! A [`Run`] is a replay of its [`Pass`]es. [`Run::pass`] checks a [`Judgment`] against the conversation and either
//! returns the next pass or refuses, leaving the run as it was. docs/vet.md lists the rules.

mod claim;
mod contract;
mod detect;
mod holding;
mod judgment;
mod log;
mod page;
mod pass;
mod refusal;
mod reply;
mod run;
mod words;
mod world;

pub use self::claim::{Claim, ClaimId, Place, Source, Words};
pub use self::contract::{ClaimAnswer, Deficit, Outcome, Standing};
pub use self::detect::{Finding, detect};
pub use self::holding::holds_back;
pub use self::judgment::{Challenge, Judgment, NewClaim};
pub use self::log::{Ending, Pass};
pub use self::page::{Line, plain_text};
pub use self::pass::PassInputs;
pub use self::refusal::Refusal;
pub use self::run::{Counts, Run, TrackedClaim};
pub use self::world::World;
