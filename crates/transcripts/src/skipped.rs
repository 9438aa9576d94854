//! A line that could not be read, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits::{ELEMENTS_MAX, LINE_BYTES_MAX, READING_PARTS_MAX};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// Counted from 1. In a database, the number of the message's row.
    pub line: u64,
    pub reason: SkipReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SkipReason {
    TooLong,
    TooMany,
    Malformed,
    UnknownKind,
    UnknownOrigin,
    MissingField,
    BadReading,
    LongReading,
    UnknownRole,
    MissingId,
    /// Only those bytes were skipped. The rest of the line was read.
    NotUtf8,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLong => write!(f, "longer than {} MiB", LINE_BYTES_MAX >> 20),
            Self::TooMany => write!(f, "more than {} messages in one record", ELEMENTS_MAX),
            Self::Malformed => f.write_str("not a whole JSON record"),
            Self::UnknownKind => f.write_str("a kind of record that this version does not know"),
            Self::UnknownOrigin => {
                f.write_str("`origin` is not person, assistant, external, peer, injected or unknown")
            }
            Self::MissingField => f.write_str("a turn needs an `origin` and a `text`, both strings"),
            Self::UnknownRole => {
                f.write_str("a message's role is not user, human, assistant, system, developer or tool")
            }
            Self::MissingId => f.write_str("a conversation without its id"),
            Self::NotUtf8 => {
                f.write_str("only its bytes that are not UTF-8, which read as `�`; save the file as UTF-8")
            }
            Self::LongReading => {
                write!(f, "`reading` has more than {} fragments and pointers", READING_PARTS_MAX)
            }
            Self::BadReading => {
                f.write_str("`reading` has an unknown intent, a missing field or an offset outside the text")
            }
        }
    }
}
