use std::io;
use std::process::ExitCode;

/// Why a command failed, and the next step.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) message: String,
    pub(crate) hint: String,
}

/// A command's exit status, or a failure that is yet to be reported.
pub(crate) type Outcome = Result<ExitCode, Failure>;

impl Failure {
    pub(crate) fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }
}

impl From<owed_engine::Error> for Failure {
    fn from(error: owed_engine::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<owed_setup::Error> for Failure {
    fn from(error: owed_setup::Error) -> Self {
        Self::new(error.to_string(), error.hint())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(format!("cannot write the output: {error}"), "check where standard output goes")
    }
}

impl owed_engine::Refusal for Failure {
    fn reason(&self) -> String {
        self.message.clone()
    }

    fn hint(&self) -> String {
        self.hint.clone()
    }
}
