use std::io;

/// Why a file could not be read at all. A bad line is not an error, but a [`Skipped`](crate::Skipped).
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{name} is not a transcript: the formats read are {formats}")]
    NotATranscript { name: String, formats: String },
    #[error("{name} is encoded as UTF-16 without a byte-order mark, or as UTF-32: save it as UTF-8")]
    Utf16 { name: String },
    #[error("line {line} of {name} is not UTF-8: save the file as UTF-8")]
    NotUtf8 { name: String, line: u64 },
    #[error("{name} opens with a JSON record of more than {} MiB, the most that is read", crate::LINE_BYTES_MAX >> 20)]
    TooLarge { name: String },
    #[error("{name} has a code fence or a comment before its JSON: keep only the JSON")]
    Wrapped { name: String },
    #[error("{name} is a damaged JSON document: {cause}")]
    Damaged { name: String, cause: serde_json::Error },
    #[error("{name} opens like another conversation and then differs: give it a name, or save it as a file")]
    Alike { name: String },
    #[error("cannot read the database {name}: {cause}")]
    Database { name: String, cause: rusqlite::Error },
    #[error("cannot read {name}: {cause}")]
    Io { name: String, cause: io::Error },
}

impl Error {
    pub(crate) fn io(name: &str) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { name: name.to_owned(), cause }
    }
}
