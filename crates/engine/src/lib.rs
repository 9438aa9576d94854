//! Turns in, ledger out: syncing, writing, replaying and merging. It knows no use case.
//!
//! Every change to a conversation goes through a [`Book`], which appends records and keeps the caches equal to a replay
//! of them.

mod activity;
mod backup;
mod barred;
mod book;
mod engine;
mod error;
mod fold;
mod history;
mod lookup;
pub mod merge;
mod overlay;
mod owners;
mod purpose;
mod records;
mod refusal;
mod repository;
mod scope;
pub mod sharing;
mod spare;
pub mod stuck;
mod sync;
mod voided;

pub use activity::SavedActivity;
pub use barred::add_subagents;
pub use book::Book;
pub use engine::Engine;
pub use error::{Error, Result};
pub use fold::{Fold, FoldedTurn};
pub use history::History;
pub use lookup::{FoundItem, head_with_id, id_prefix};
pub use overlay::{
    ItemVerdict, NamedIds, Opening, Overlay, Review, ReviewFinding, is_same_class, overlap, raised_by_review,
};
pub use owners::{Owners, Ownership};
pub use purpose::{Purpose, pauses_conversation, protocol_conversation, rule_conversation};
pub use records::{About, Answered, Bracket, Brackets, Command, Entries, OWED, TurnVerdict, Turns, Undo};
pub use refusal::Refusal;
pub use repository::project_root;
pub use scope::{Scope, TeamSettings};
pub use sync::{
    ConversationEnd, FileFailure, Gathered, GatheredConversation, Glance, HookTurn, Input, SyncProgress, Synced,
    holds_transcript, is_unknown_kind,
};
pub use voided::Voided;
