#![expect(clippy::unwrap_used, reason = "the helpers of tests should panic too")]

mod claims;
mod deeds;
mod rules;
mod shell;
mod talk;
mod verdicts;
