//! The vocabulary of `owed`, and the kernel that folds acts into items.
//!
//! A host's transcript becomes [`Turn`]s. A reader finds the [`Act`]s in each turn. The [`Ledger`] folds those, one
//! [`Entry`] at a time, into [`Item`]s and [`Standing`]s. This crate is pure: no I/O, clock or randomness.

mod act;
mod activity;
mod branch;
mod conversation;
mod event;
mod id;
mod intent;
mod item;
mod kernel;
mod length;
mod reading;
mod reason;
mod rules;
mod standing;
mod terms;
mod text;
mod time;
mod turn;

pub use act::{Act, Basis, Entry, Finding, Link, Via, Weight};
pub use activity::{Activity, PendingCall, Phase};
pub use branch::{uncut_turns, undone_positions};
pub use conversation::{Attendance, Conversation, Format};
pub use event::{
    Choice, Commit, Event, Failure, FailureKind, Question, Task, TaskStatus, TestChange, ToolCall, ToolEffect,
    ToolResult,
};
pub use id::{ActId, Anchor, BadId, ConversationId, ItemId, TurnId};
pub use intent::Intent;
pub use item::{Closing, Effect, Evidence, Item, ItemCheck, ItemKind, Outcome, Party, Place, Side, State};
pub use kernel::{Changes, Ledger, NeedsHistory};
pub use length::{BadLength, Length};
pub use reading::{Fragment, Pointer, ReadBy, Reading};
pub use reason::Reason;
pub use standing::{Standing, StandingKind, StandingState};
pub use terms::{Reach, Terms};
pub use text::{TEXT_CHARS_MAX, clip, count, is_unprintable, one_line, shell_word};
pub use time::{AsOf, RecordedAt, SaidAt};
pub use turn::{Origin, Turn};

/// Keeps default values out of stored records.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
