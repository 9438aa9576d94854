use std::time::Duration;

use itertools::Itertools;
use owed_ledger::clip;
use owed_transcripts::redact;

const DETAIL_CHARS_MAX: usize = 200;

/// Every text in it is one short line that is safe to print.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the variable {0} holds no key")]
    NoKey(String),
    #[error("cannot reach the model: {0}")]
    Unreachable(String),
    #[error("the server did not accept the key: {0}")]
    Unauthorized(String),
    #[error("the model's rate limit was reached: {0}")]
    RateLimited(String),
    #[error("the model gave no answer within {} s", .0.as_secs())]
    TimedOut(Duration),
    /// The server or the command reported some other error.
    #[error("the call failed: {0}")]
    Failed(String),
    #[error("the model refused to answer")]
    Refused,
    #[error("the model's answer is unusable: {0}")]
    Nonsense(String),
}

impl Error {
    /// The next step.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NoKey(_) => "set that variable, or name another with `key_env` under [model]",
            Self::Unreachable(_) => {
                "start the server or install the program, and check `url` or `command` under [model]"
            }
            Self::Unauthorized(_) => "check the key in the variable that `key_env` under [model] names",
            Self::RateLimited(_) => "try again later",
            Self::TimedOut(_) => "raise `timeout` under [model], or choose a faster model",
            Self::Failed(_) => "check the settings under [model]; an agent CLI must be up to date and signed in",
            Self::Refused | Self::Nonsense(_) => "if this keeps happening, choose a stronger model under [model]",
        }
    }

    /// Makes the error safe to print: a server may echo the key, and a model may write anything.
    pub(crate) fn printable(mut self, key: Option<&str>) -> Self {
        if let Self::Unreachable(detail)
        | Self::Unauthorized(detail)
        | Self::RateLimited(detail)
        | Self::Failed(detail)
        | Self::Nonsense(detail) = &mut self
        {
            *detail = tidy(&key.map_or_else(|| detail.clone(), |key| detail.replace(key, "[redacted]")));
        }
        self
    }
}

pub(crate) fn tidy(detail: &str) -> String {
    let detail = redact(detail);
    let mut words = detail.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    clip(&words.join(" "), DETAIL_CHARS_MAX)
}
