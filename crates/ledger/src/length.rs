//! Lengths of time, as settings, plans and options write them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::Deserialize;

const UNITS: [(char, u32); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// A whole number of seconds, minutes, hours or days, and never none.
///
/// ```
/// use owed_ledger::Length;
///
/// assert_eq!("120m".parse::<Length>()?.to_string(), "2h");
/// assert_eq!("1d".parse::<Length>()?.duration().as_secs(), 86_400);
/// assert!(["0s", "-5m", "60", "soon", "99999d"].iter().all(|text| text.parse::<Length>().is_err()));
/// # Ok::<(), owed_ledger::BadLength>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Length(u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("write a time such as \"90s\", \"30m\", \"2h\" or \"1d\"")]
pub struct BadLength;

impl Length {
    pub const fn minutes(minutes: u32) -> Self {
        Self(minutes * 60)
    }

    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0.into())
    }
}

impl FromStr for Length {
    type Err = BadLength;

    fn from_str(text: &str) -> Result<Self, BadLength> {
        let in_unit = |&(unit, size): &(char, u32)| text.strip_suffix(unit)?.parse::<u32>().ok()?.checked_mul(size);
        UNITS.iter().find_map(in_unit).filter(|&seconds| seconds > 0).map(Self).ok_or(BadLength)
    }
}

impl TryFrom<String> for Length {
    type Error = BadLength;

    fn try_from(text: String) -> Result<Self, BadLength> {
        text.parse()
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, size) = UNITS.into_iter().find(|&(_, size)| self.0.is_multiple_of(size)).unwrap_or(('s', 1));
        write!(f, "{}{unit}", self.0 / size)
    }
}
