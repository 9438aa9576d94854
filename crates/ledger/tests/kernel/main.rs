#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod refold;
mod rules;
mod talk;
