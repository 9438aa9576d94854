//! Times as people type them.

use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, SpanFieldwise, Timestamp, ToSpan};
use owed_engine::{Result, refusals};

refusals! {
    enum WhenRefusal {
        OutOfRange => "that time is out of range", "give a nearer one";
    }
}

/// An instant, or a distance from now whose direction the option decides.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum When {
    Instant(Timestamp),
    /// In the local time zone. A date alone is its first moment.
    Local(DateTime),
    /// The first moment of the day that is so many after today.
    Day(i8),
    Distance(SpanFieldwise),
}

impl FromStr for When {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let mut days = ["yesterday", "today", "tomorrow"].into_iter().zip(-1..);
        if let Some((_, day)) = days.find(|(word, _)| text.eq_ignore_ascii_case(word)) {
            return Ok(Self::Day(day));
        }
        let instant = text.parse().map(Self::Instant);
        instant
            .or_else(|_| text.parse().map(Self::Local))
            .or_else(|_| text.parse().map(|span: Span| Self::Distance(span.abs().fieldwise())))
            .map_err(
                |_| "expected a length of time (2h, 3d, \"2 weeks\"), a date (2026-10-01, today) or an RFC 3339 time",
            )
    }
}

impl When {
    pub fn before(self, now: Timestamp) -> Result<Timestamp> {
        self.resolve(now, Span::negate)
    }

    pub fn after(self, now: Timestamp) -> Result<Timestamp> {
        self.resolve(now, |span| span)
    }

    fn resolve(self, now: Timestamp, directed: fn(Span) -> Span) -> Result<Timestamp> {
        let here = || now.to_zoned_datetime(TimeZone::system());
        let zoned = match self {
            Self::Instant(instant) => return Ok(instant),
            Self::Local(local) => local.to_zoned_datetime(TimeZone::system()),
            Self::Day(days) => here().checked_add(days.days()).and_then(|day| day.start_of_day()),
            Self::Distance(span) => here().checked_add(directed(span.0)),
        };
        zoned.map(|zoned| zoned.timestamp()).map_err(|_| WhenRefusal::OutOfRange.into())
    }
}
