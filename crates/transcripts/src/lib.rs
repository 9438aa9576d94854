//! What reading any transcript takes: bytes to records, records to redacted turns, and a cursor to go on from.
//!
//! It knows no host. The `hosts` crate gives each a [`FileFormat`], whose parser is built from the public modules.

mod batch;
pub mod calls;
mod cursor;
pub mod database;
mod detect;
mod error;
mod file_format;
pub mod json;
mod json_walk;
mod limits;
mod lineage;
mod lines;
pub mod naming;
pub mod parser;
mod records;
mod redact;
mod skipped;
mod source;
pub mod text;
pub mod thread;
pub mod time;
mod transcript;
pub mod tree;

pub use batch::{Batch, Batches, Edition, Fork, Part, Sink};
pub use cursor::{Cursor, VERSION};
pub use database::companion;
pub use error::Error;
pub use file_format::{FileFormat, FileFormats, Growth};
pub use json_walk::{edit_json, redact_json};
pub use limits::{LINE_BYTES_MAX, READING_PARTS_MAX};
pub use lineage::Lineage;
pub use naming::first_uuid;
pub use redact::{offsets_after_redaction, redact};
pub use skipped::{SkipReason, Skipped};
pub use transcript::Transcript;
