//! Timestamps in their usual spellings. One without a zone is read as UTC, so that every machine agrees.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::rfc2822;
use jiff::tz::Offset;
use owed_ledger::SaidAt;

use crate::json::{Raw, Str};

/// As seconds this is the year 5138, and as milliseconds 1973, so a larger count is in a finer unit.
const SECONDS_MAX: f64 = 1e11;

/// No spelling of a time is longer.
pub const TEXT_BYTES_MAX: usize = 64;

/// Reads a string or a number.
pub fn said_at(value: &Raw) -> Option<SaidAt> {
    parse(value.get::<Str>().or(value.json()))
}

pub fn parse(text: &str) -> Option<SaidAt> {
    let text = text.trim();
    if text.is_empty() || text.len() > TEXT_BYTES_MAX {
        return None;
    }
    let instant = text.parse().ok().or_else(|| since_epoch(text)).or_else(|| loosely(text))?;
    Some(SaidAt(Timestamp::as_microsecond(instant)))
}

fn since_epoch(text: &str) -> Option<Timestamp> {
    let count: f64 = text.parse().ok().filter(|count| *count > 0.0)?;
    let per_second = [1.0, 1e3, 1e6, 1e9].into_iter().find(|per_second| count / per_second < SECONDS_MAX)?;
    Timestamp::from_microsecond((count * (1e6 / per_second)).round() as i64).ok()
}

fn loosely(text: &str) -> Option<Timestamp> {
    if let Ok(zoned) = rfc2822::parse(text) {
        return Some(zoned.timestamp());
    }
    let text = text.trim_end_matches("UTC").trim_end().replace('/', "-").replace(" +", "+").replace(" -", "-");
    text.parse().ok().or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())
}
