//! The local store: records that only grow, and caches that make the usual questions cheap.
//!
//! The store does not interpret records. Each feature defines its own as a [`Record`] type.

mod check;
mod error;
mod open;
mod query;
mod record;
mod source;
mod update;

use rusqlite::Connection;

pub use error::Error;
pub use query::{Head, Held, Select};
pub use record::{Record, Stored};
pub use source::{Progress, SkippedLine};
pub use update::Update;

/// One connection to a store. Any number of processes may have one.
#[derive(Debug)]
pub struct Store {
    connection: Connection,
}
