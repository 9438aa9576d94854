//! The local store: records that only grow, and caches that make the usual questions cheap.
//!
//! The store does not interpret records. Each feature defines its own as a [`Record`] type.

mod backup;
mod body;
mod bundle;
mod error;
mod examine;
mod files;
mod filing;
mod forget;
mod format;
mod heads;
mod identity;
mod loss;
mod migrate;
mod note;
mod open;
mod own_items;
mod query;
mod rank;
mod read_only;
mod record;
mod recovery;
mod rules;
mod salvage;
mod search;
mod source;
mod transfer;
mod update;

use rusqlite::Connection;

pub use backup::{Lacking, backup_beside};
pub use error::Error;
pub use examine::{Inspect, Inspection};
pub use files::create_private_folder;
pub use files::last_written;
pub use filing::{FiledCount, FiledItem, Front, Unfiled};
pub use format::FILE_NAME;
pub use heads::{Caches, Head};
pub use identity::{Elsewhere, Owner, StoreId};
pub use loss::is_lost;
pub use migrate::copy_before_upgrade;
pub use query::{Held, Select};
pub use read_only::read_only_paths;
pub use record::{Record, Route, Stored};
pub use recovery::{Recovery, copies_beside};
pub use rules::rule_cache;
pub use salvage::Salvaged;
pub use search::{Hit, IndexKey, Indexed, Passage, Revised, SearchIndex};
pub use source::{Progress, SkippedLine};
pub use transfer::{Outgoing, PortableRecord};
pub use update::Update;

/// One connection to a store. Any number of processes may have one.
#[derive(Debug)]
pub struct Store {
    connection: Connection,
    id: StoreId,
}
