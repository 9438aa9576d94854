//! Times and lengths of time.

use jiff::Timestamp;
use jiff::tz::TimeZone;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// A length of time in at most four characters: "25m", "3h", "11mo".
pub fn length(seconds: i64) -> String {
    match seconds {
        ..MINUTE => format!("{}s", seconds.max(0)),
        MINUTE..HOUR => format!("{}m", seconds / MINUTE),
        HOUR..DAY => format!("{}h", seconds / HOUR),
        _ => match seconds / DAY {
            days @ ..60 => format!("{days}d"),
            days @ ..730 => format!("{}mo", days / 30),
            days => format!("{}y", days / 365),
        },
    }
}

/// As [`length`], to two digits at least: "45s", "1.3m", "25m". Also the seconds that those words stand for.
pub fn rounded_length(seconds: i64) -> (String, i64) {
    let (unit, letter) = match seconds {
        ..MINUTE => return (length(seconds), seconds.max(0)),
        MINUTE..HOUR => (MINUTE, 'm'),
        HOUR..DAY => (HOUR, 'h'),
        _ => (DAY, 'd'),
    };
    let tenths = (seconds * 10 + unit / 2) / unit;
    let tenths = if tenths < 100 { tenths } else { (seconds + unit / 2) / unit * 10 };
    (format!("{}{letter}", tenths as f64 / 10.0), tenths * unit / 10)
}

/// Empty where the host records no times.
pub fn age(at: Option<Timestamp>, now: Timestamp) -> String {
    at.map(|at| length(now.as_second() - at.as_second())).unwrap_or_default()
}

pub fn local(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}
