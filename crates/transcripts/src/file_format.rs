//! How a kind of transcript is recognised, and what then reads it.

use std::collections::BTreeSet;
use std::path::Path;

use owed_ledger::Format;

use crate::parser::BoxedParser;
use crate::{Batches, Error};

type OpenDatabase = fn(&Path, &BTreeSet<u64>) -> Result<Option<Box<dyn Batches>>, Error>;

/// A format sets the fields that apply to it, and takes the rest from [`Self::named`].
///
/// A "lead" is the first few kilobytes of a file.
#[derive(Debug)]
pub struct FileFormat {
    pub name: Format,
    pub growth: Growth,
    /// Recognises one JSON record. A stream has no path.
    pub by_record: fn(&str, Option<&Path>) -> Option<BoxedParser>,
    /// Recognises a text file by a signature in its lead.
    pub by_signature: fn(&str) -> Option<BoxedParser>,
    /// Recognises a text file that has no signature, and so is tried last and sees far more than the lead.
    pub by_text: fn(&str) -> Option<BoxedParser>,
    /// Whether a lead has the keys that come early in an export.
    pub is_export: fn(&str) -> bool,
    /// Whether a lead opens a JSON document that the host rewrites, and so may be caught half written.
    pub is_live_document: fn(&str) -> bool,
    /// Whether a record that `by_record` does not know still has the shape of this format's rows.
    pub is_row: fn(&str) -> bool,
    /// Undoes [`Parse::save`](crate::parser::Parse::save).
    pub restore: fn(&str) -> Option<BoxedParser>,
    /// Opens a SQLite database, unless its tables are another's. The set holds the sessions that need no reading.
    pub open_database: OpenDatabase,
}

/// How a file gains turns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Growth {
    /// A host appends to it, so its last line may be unfinished.
    Appended,
    Rewritten,
    /// A person saved it once, so even its last turn is final.
    Never,
}

/// The formats that a file may have.
pub struct FileFormats {
    /// The first that recognises a file reads it.
    pub all: Vec<&'static FileFormat>,
    /// Their names, for a person whose file has none of them.
    pub names: String,
}

impl FileFormat {
    /// A format that recognises nothing.
    pub const fn named(name: Format) -> Self {
        Self {
            name,
            growth: Growth::Rewritten,
            by_record: |_, _| None,
            by_signature: |_| None,
            by_text: |_| None,
            is_export: |_| false,
            is_live_document: |_| false,
            is_row: |_| false,
            restore: |_| None,
            open_database: |_, _| Ok(None),
        }
    }
}

impl FileFormats {
    /// The first format for which `parser` gives one.
    pub(crate) fn find(
        &self,
        parser: impl Fn(&FileFormat) -> Option<BoxedParser>,
    ) -> Option<(&'static FileFormat, BoxedParser)> {
        self.all.iter().find_map(|&format| Some((format, parser(format)?)))
    }

    pub(crate) fn unknown(&self, name: &str) -> Error {
        Error::NotATranscript { name: name.to_owned(), formats: self.names.clone() }
    }
}
