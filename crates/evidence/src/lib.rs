//! Says what an agent's tool calls show, and holds words against that. Pure: no I/O, clock or randomness.

pub mod git;
pub mod rule;
pub mod shell;
