//! Design patterns in the flexiarg format. A [`Library`] checks and searches them, and the [`Cone`] of problems above
//! one compiles to a causal model. This crate is pure: no I/O, clock or randomness.

mod cascade;
mod check;
mod cone;
mod flexiarg;
mod library;
mod pattern;
mod search;

pub use cascade::{Cascade, Observations, ProblemAbove, observed_query};
pub use check::{LinkCount, Problem, ProblemKind};
pub use cone::{Cone, Member};
pub use library::{Library, Source};
pub use pattern::{Binding, Clause, Directive, Links, Pattern};
