//! A request that could not be met, with the cause and the next step.

use std::fmt::Display;

use axum::http::StatusCode;
use owed_engine::Error;

const ITEM_IS_GONE: &str = "a correction may have removed it, or its conversation was forgotten. The inbox lists the \
                            others under Everything";
const CONVERSATION_IS_GONE: &str = "it may have been forgotten. Conversations lists the others";

#[derive(Debug)]
pub(crate) struct Problem {
    pub(crate) status: StatusCode,
    pub(crate) message: String,
    pub(crate) hint: String,
    pub(crate) subject: String,
    pub(crate) unsent: String,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, message: impl Display, hint: &str) -> Self {
        let (message, hint) = (message.to_string(), hint.to_owned());
        Self { status, message, hint, subject: String::new(), unsent: String::new() }
    }

    /// Gives back what the person typed, since their form may be gone.
    pub(crate) fn returning(self, words: &str) -> Self {
        Self { unsent: words.trim().to_owned(), ..self }
    }

    pub(crate) fn bad_request(message: impl Display, hint: &str) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message, hint)
    }

    pub(crate) fn internal(cause: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, cause, "this is a defect in owed; nothing was lost")
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let (status, hint) = match error {
            Error::NoSuchItem(_) => (StatusCode::NOT_FOUND, ITEM_IS_GONE.to_owned()),
            Error::NoSuchConversation(_) => (StatusCode::NOT_FOUND, CONVERSATION_IS_GONE.to_owned()),
            Error::Refused(_) | Error::AmbiguousId { .. } => (StatusCode::CONFLICT, error.hint()),
            _ => (StatusCode::INTERNAL_SERVER_ERROR, error.hint()),
        };
        Self::new(status, error, &hint)
    }
}

impl From<askama::Error> for Problem {
    fn from(error: askama::Error) -> Self {
        Self::internal(error)
    }
}
