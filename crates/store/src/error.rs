use std::io;

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it cannot be opened: {0}")]
    Open(io::Error),
    #[error("it is not a store of owed's")]
    Foreign,
    #[error("it has format version {found}, and this owed knows versions up to {known}")]
    Newer { found: usize, known: usize },
    #[error("it must be upgraded, and is too large for that to be done in passing")]
    Outdated,
    #[error("it is read-only")]
    ReadOnly,
    #[error("another process has kept it locked")]
    Busy,
    #[error("there is no space left for it")]
    Full,
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// Nothing was written. Load the conversation again and retry.
    #[error("another process changed the conversation meanwhile")]
    Conflict,
    #[error("{0}")]
    Sqlite(rusqlite::Error),
}

impl Error {
    /// Our statements are fixed, so if SQLite cannot make sense of one, the schema or the header is damaged.
    pub(crate) fn or_damage(self) -> Self {
        match self {
            Self::Sqlite(cause) if matches!(cause.sqlite_error_code(), None | Some(ErrorCode::Unknown)) => {
                Self::Damaged(cause.to_string())
            }
            error => error,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::StorageFull { Self::Full } else { Self::Open(error) }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            Some(ErrorCode::NotADatabase) => Self::Foreign,
            Some(ErrorCode::DatabaseCorrupt) => Self::Damaged(error.to_string()),
            _ if is_of_wrong_type(&error) => Self::Damaged(error.to_string()),
            _ => Self::Sqlite(error),
        }
    }
}

/// The tables are strict, so only damage puts such a value in one.
fn is_of_wrong_type(error: &rusqlite::Error) -> bool {
    use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error};
    matches!(error, FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..) | Utf8Error(..))
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(format!("something stored in it does not parse ({error})"))
    }
}
