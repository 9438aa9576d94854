use std::io;

/// Why a file could not be read at all. A bad line is not an error, but a [`Skipped`](crate::Skipped).
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{name} is not a transcript: the formats read are Claude Code, Codex, Gemini CLI and owed's own JSON Lines"
    )]
    NotATranscript { name: String },
    #[error("{name} is encoded as UTF-16: save it as UTF-8")]
    Utf16 { name: String },
    #[error("{name} is one JSON document of more than {} MiB, the most that is read", crate::LINE_BYTES_MAX >> 20)]
    TooLarge { name: String },
    #[error("{name} is a damaged JSON document: {cause}")]
    Damaged { name: String, cause: serde_json::Error },
    #[error("cannot read {name}: {cause}")]
    Io { name: String, cause: io::Error },
}

impl Error {
    pub(crate) fn io(name: &str) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { name: name.to_owned(), cause }
    }
}
