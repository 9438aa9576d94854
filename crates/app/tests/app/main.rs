//! The use cases on a scratch store, with a clock that the test sets.

#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod blocked;
mod bulk;
mod chat;
mod clocks;
mod conflicts;
mod consent;
mod correcting;
mod filing;
mod gates;
mod glancing;
mod history;
mod long;
mod machine;
mod pastes;
mod rewinds;
mod rewritten;
mod settling;
mod watching;
