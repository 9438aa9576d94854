use std::time::Duration;

use derive_more::Display;
use owed_ledger::{BadLength, Length};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const LONGEST: Length = Length::minutes(72 * 60);

/// A length of time, such as "90s", "30m" or "2h".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, Display)]
#[serde(try_from = "String", into = "String")]
pub struct Span(#[schemars(with = "String")] Length);

impl Span {
    pub(super) const fn minutes(minutes: u32) -> Self {
        Self(Length::minutes(minutes))
    }

    pub fn duration(self) -> Duration {
        self.0.duration()
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let length = text.parse().ok().filter(|&length: &Length| length <= LONGEST);
        length.map(Self).ok_or_else(|| format!("{BadLength}, up to {LONGEST}"))
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        span.to_string()
    }
}
