//! The local store: records that only grow, and caches that make the usual questions cheap.
//!
//! The store does not interpret records. Each feature defines its own as a [`Record`] type.

mod body;
mod bundle;
mod damage;
mod error;
mod files;
mod forget;
mod identity;
mod note;
mod open;
mod parcel;
mod query;
mod record;
mod recovery;
mod salvage;
mod source;
mod update;

use rusqlite::Connection;

pub use damage::FILE_NAME;
pub use error::Error;
pub use files::create_private_folder;
pub use identity::{Elsewhere, Owner, StoreId};
pub use parcel::{Outgoing, Parcel, Route};
pub use query::{Head, Held, Select};
pub use record::{Record, Stored};
pub use recovery::{Recovery, copies_beside};
pub use salvage::{Finding, Inspect, Salvaged};
pub use source::{Progress, SkippedLine};
pub use update::Update;

/// One connection to a store. Any number of processes may have one.
#[derive(Debug)]
pub struct Store {
    connection: Connection,
    id: StoreId,
}
