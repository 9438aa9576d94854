//! Small pieces of English.

pub(crate) use owed_ledger::count;
use owed_ledger::{Place, SaidAt, Turn, clip, one_line};

const QUOTE_CHARS_MAX: usize = 120;

pub(crate) fn times(number: usize) -> String {
    match number {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{number} times"),
    }
}

/// "a", "a and b", "a, b and c", or the first `shown_max` and a count of the rest.
pub(crate) fn list(mut parts: Vec<String>, shown_max: usize) -> String {
    if parts.len() > shown_max + 1 {
        let more = parts.drain(shown_max..).count();
        parts.push(format!("{more} more"));
    }
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}

/// The time between two instants, unless the host records no times.
pub(crate) fn span(from: SaidAt, to: SaidAt) -> Option<String> {
    let minutes = usize::try_from(to.known()?.0.saturating_sub(from.known()?.0) / 60_000_000).ok()?;
    Some(match minutes {
        0 => "under a minute".to_owned(),
        1..120 => count(minutes, "minute"),
        120..2880 => count(minutes / 60, "hour"),
        _ => count(minutes / 1440, "day"),
    })
}

/// " at #12", or nothing for a command.
pub(crate) fn at(place: &Place) -> String {
    place.turn.as_ref().map(|_| format!(" at #{}", place.position + 1)).unwrap_or_default()
}

pub(crate) fn quoted(text: &str) -> String {
    let line = one_line(&owed_text::unmarked(text));
    format!("“{}”", clip(&line, QUOTE_CHARS_MAX))
}

/// Ends a sentence with someone's words, if there are any.
pub(crate) fn saying(text: &str) -> String {
    if text.is_empty() { ".".to_owned() } else { format!(": {}", quoted(text)) }
}

/// " (80% sure)", or nothing for a certainty.
pub(crate) fn sureness(probability: f64) -> String {
    if probability < 1.0 { format!(" ({:.0}% sure)", (probability * 100.0).min(99.0)) } else { String::new() }
}

/// "you have", "reviewer has".
pub(crate) fn has(name: &str) -> String {
    format!("{name} {}", if name == Turn::PERSON { "have" } else { "has" })
}

pub(crate) fn capitalised(sentence: &str) -> String {
    let mut characters = sentence.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
