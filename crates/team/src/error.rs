/// No message holds the URL, or its password.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("its URL {0}")]
    Url(&'static str),
    #[error("its root certificate cannot be used: {0}")]
    Roots(String),
    #[error("{0}")]
    Unreachable(String),
    #[error("it answered: {0}")]
    Refused(String),
    #[error("it has format version {found}, and this owed knows versions up to {known}")]
    Newer { found: i32, known: i32 },
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Url(_) => {
                "write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded"
            }
            Self::Roots(_) => "`sslrootcert` in the URL names a PEM file",
            Self::Unreachable(_) => "nothing is lost, and the next sync tries again",
            Self::Refused(_) => "nothing is lost; docs/team.md says how to set up the server",
            Self::Newer { .. } => "upgrade owed; nothing is lost",
        }
    }
}
