use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const UNITS: [(char, u32); 3] = [('h', 3600), ('m', 60), ('s', 1)];
const SECONDS_MAX: u32 = 72 * 3600;

/// A length of time, such as "90s", "30m" or "2h".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Span(u32);

impl Span {
    pub(super) const fn minutes(minutes: u32) -> Self {
        Self(minutes * 60)
    }

    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0.into())
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let in_unit = |&(unit, size): &(char, u32)| text.strip_suffix(unit)?.parse::<u32>().ok()?.checked_mul(size);
        let seconds = UNITS.iter().find_map(in_unit).filter(|seconds| (1..=SECONDS_MAX).contains(seconds));
        seconds
            .map(Self)
            .ok_or_else(|| format!("write a time such as \"90s\", \"30m\" or \"2h\", up to {}", Self(SECONDS_MAX)))
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        span.to_string()
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, size) = UNITS.into_iter().find(|&(_, size)| self.0.is_multiple_of(size)).unwrap_or(('s', 1));
        write!(f, "{}{unit}", self.0 / size)
    }
}
