//! Reads from an agent's last words that it met a usage limit, and when that ends.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use regex::bytes::{Captures, Regex};

use crate::{CommandResult, Ending, UsageLimit};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);
/// A time of day that has only just passed means today, since a limit may lift a little late.
const LATENESS_MAX: SignedDuration = SignedDuration::from_mins(15);
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

static EPOCH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?: \| | resets_at"?:\s* ) (?<seconds>\d{10}) \b"#));
static DELAY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:resets?|again|retry) \s (?:in|after) \s (?<parts> (?: [\d.]+ \s? [a-z]+ [\s,]* (?:and\s)? )+ )")
});
static DELAY_PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?<number>[\d.]+) \s? (?<unit>ms|mill|mo|[a-z])"));
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:resets?|again) \s (?:on\s)?
          (?: (?<weekday>mon|tue|wed|thu|fri|sat|sun) [a-z]* ,? \s )?
          (?: (?<month>[a-z]{3}) [a-z]* \s (?<day>\d\d?) (?:st|nd|rd|th)? ,? \s (?: (?<year>\d{4}) ,? \s )? )?
          (?<hour>\d\d?) (?: : (?<minute>\d\d) )? \s? (?<half>[ap]m)? (?: \s? \( (?<zone>[^)]+) \) )?",
    )
});

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?x-u){text}")).expect("the patterns are valid")
}

/// `zone` is that of a time which names none.
pub fn usage_limit(agent: &CommandResult, now: Timestamp, zone: &TimeZone) -> Option<UsageLimit> {
    let line = owed_hosts::limit_line(&agent.output).filter(|_| matches!(agent.ending, Ending::Exited(1..)))?;
    let words = agent.output[agent.output.rfind(line)?..].to_lowercase().replace('\u{202f}', " ").replace(" at ", " ");
    let words = words.as_bytes();
    let epoch = || Timestamp::from_second(number(&EPOCH.captures(words)?, "seconds")?).ok();
    let named = epoch().or_else(|| now.checked_add(delay(words)?).ok()).or_else(|| clock_time(words, now, zone));
    // Without a pause, a limit that outlasts its own time would be met again at once, over and over.
    let resets_at = named.map(|named| if named > now { named } else { now + MINUTE });
    Some(UsageLimit { message: line.to_owned(), resets_at })
}

/// "Try again in 2 hours 5 minutes", "will reset after 3h10m2s".
fn delay(words: &[u8]) -> Option<SignedDuration> {
    let parts = DELAY.captures(words)?.name("parts")?.as_bytes();
    let seconds = DELAY_PART.captures_iter(parts).map(|part| {
        let unit = match text(&part, "unit")? {
            "d" => 86_400.0,
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" | "mill" => 0.001,
            _ => return None,
        };
        Some(number::<f64>(&part, "number")? * unit)
    });
    SignedDuration::try_from_secs_f64(seconds.sum::<Option<f64>>()?.ceil()).ok()
}

/// "Resets 9pm (UTC)", "resets Feb 16, 11am", "try again at Dec 31st, 2026 1:45 AM". It gives the end of that minute,
/// since the seconds are cut off.
fn clock_time(words: &[u8], now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let found = CLOCK.captures(words).filter(|found| found.name("minute").or(found.name("half")).is_some())?;
    let zone = text(&found, "zone").map_or(Ok(zone.clone()), TimeZone::get).ok()?;
    let hour = match (number::<i8>(&found, "hour")?, text(&found, "half")) {
        (hour, Some(half)) => hour % 12 + if half == "pm" { 12 } else { 0 },
        (hour, None) => hour,
    };
    let time = Time::new(hour, number(&found, "minute").unwrap_or(0), 0, 0).ok()?;
    let is_named = |date: &Date| {
        let weekday = WEEKDAYS[date.weekday().to_monday_zero_offset() as usize];
        text(&found, "weekday").is_none_or(|named| named == weekday)
            && text(&found, "month").is_none_or(|named| named == MONTHS[date.month() as usize - 1])
            && number(&found, "day").is_none_or(|day: i8| day == date.day())
            && number(&found, "year").is_none_or(|year: i16| year == date.year())
    };
    let earliest = now - LATENESS_MAX;
    let dates = std::iter::successors(Some(zone.to_datetime(earliest).date()), |date| date.tomorrow().ok());
    let mut times = dates.take(366).filter(is_named).filter_map(|date| zone.to_timestamp(date.to_datetime(time)).ok());
    times.find(|&at| at >= earliest).map(|at| at + MINUTE)
}

fn text<'a>(found: &Captures<'a>, name: &str) -> Option<&'a str> {
    str::from_utf8(found.name(name)?.as_bytes()).ok()
}

fn number<T: std::str::FromStr>(found: &Captures<'_>, name: &str) -> Option<T> {
    text(found, name)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Read on a Wednesday at 20:05 UTC, by someone who is two hours ahead of that.
    fn read(output: &str, status: i32) -> Option<Option<String>> {
        let agent = CommandResult { ending: Ending::Exited(status), output: output.to_owned(), milliseconds: 0 };
        let limit = usage_limit(&agent, "2026-12-30T20:05:00Z".parse().unwrap(), &TimeZone::fixed(jiff::tz::offset(2)));
        limit.map(|limit| limit.resets_at.map(|at| at.strftime("%m-%d %H:%M:%S").to_string()))
    }

    #[test]
    fn a_reset_is_read_in_each_form() {
        for (words, reset) in [
            ("You've hit your session limit · resets 9pm (UTC)", Some("12-30 21:01:00")),
            ("You've hit your session limit · resets 12:50am (Asia/Tokyo)", Some("12-31 15:51:00")),
            ("You've hit your session limit · resets 8pm (UTC)", Some("12-30 20:06:00")),
            ("You've hit your weekly limit · resets Jan 2, 11am (Europe/Berlin)", Some("01-02 10:01:00")),
            ("You've hit your weekly limit · resets Jan 2 at 12pm", Some("01-02 10:01:00")),
            ("You've hit your weekly limit · resets Mon 12:00am", Some("01-03 22:01:00")),
            ("ERROR: You’ve hit your usage limit. Try again at Dec 31st, 2026 1:45 AM.\nbye", Some("12-30 23:46:00")),
            ("You've hit your usage limit, or try again at 23:15.", Some("12-30 21:16:00")),
            ("usage_limit_exceeded: try again in 1 day 2 hours and 5 minutes.", Some("12-31 22:10:00")),
            ("You have exhausted your capacity. Your quota will reset after 1h2m3s.", Some("12-30 21:07:03")),
            ("AI usage limit reached|1798668000", Some("12-30 22:00:00")),
            ("You've hit your session limit · resets 9pm (Mars/Olympus)", None),
            ("You've hit your usage limit. Try again in 2 months.", None),
            ("usage_limit_exceeded", None),
        ] {
            assert_eq!(read(words, 1), Some(reset.map(str::to_owned)), "{words}");
        }
    }

    #[test]
    fn talk_of_limits_is_no_limit() {
        assert_eq!(read("It now prints: You've hit your usage limit", 0), None);
        assert_eq!(read("I could not add the rate limit or the quota table.", 1), None);
        assert_eq!(read("  > expected usage_limit_exceeded\nNot signed in", 1), None);
    }
}
