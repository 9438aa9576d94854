//! Why an item matters, by the patterns and their causal models: `owed why`, `read`, `patterns` and `causal`.

mod advice;
pub mod catalogue;
pub mod causal;
mod facts;
mod judge;
mod loading;
mod observe;
mod read;
mod reminders;
mod turn_index;
mod turns;
mod what_if;
mod why;
mod words;

pub use facts::{FactRow, Facts};
pub use judge::{Finding, ProblemView};
pub use loading::LoadedPatterns;
pub use read::{ActView, ConversationView, LinkView, ReadTurn, read, read_reviewed};
pub use turns::{ChosenBy, TurnJudge, TurnPattern, Unmet};
pub use what_if::{Compared, Switch, WhatIf};
pub use why::{Why, facts, why};
