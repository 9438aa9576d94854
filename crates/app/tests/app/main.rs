//! The use cases on a scratch store, with a clock that the test sets.

#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod clocks;
mod correcting;
mod desk;
mod gates;
mod settling;
mod watching;
