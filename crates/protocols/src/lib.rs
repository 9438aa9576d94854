//! The protocols, as state machines over turns. This crate is pure: no I/O, clock or randomness.
//!
//! Judgments arrive as data and are checked; the engine computes everything else. [`ground`] says what a judgment may
//! rest on, and what only the person can supply.

pub mod ground;
pub mod plan;
pub mod vet;
