//! Small measures of text and time.

use std::collections::BTreeSet;

use owed_ledger::SaidAt;
pub(super) use owed_ledger::count;

pub(super) const MINUTE: i64 = 60_000_000;
pub(super) const HOUR: i64 = 60 * MINUTE;
pub(super) const DAY: i64 = 24 * HOUR;

/// The share of a text's words, in percent, that a reply has to repeat to have passed it on.
const CONVEYED_PERCENT_MIN: usize = 75;

/// The words in lower case. A contraction is two, so that "you've" has "you" in it.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = String> {
    owed_text::words(text).flat_map(|(word, _)| word.split(['\'', '’'])).map(str::to_lowercase)
}

/// Whether `word` is among `words`, which are separated by spaces.
pub(super) fn is_one_of(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// Whether `reply` says `text`, give or take its layout and a few words.
pub(super) fn conveys(reply: &str, text: &str) -> bool {
    let (said, meant): (BTreeSet<_>, BTreeSet<_>) = (tokens(reply).collect(), tokens(text).collect());
    100 * meant.intersection(&said).count() >= CONVEYED_PERCENT_MIN * meant.len()
}

/// The time from `then` to `now`, in its largest sensible unit.
pub(super) fn span(then: SaidAt, now: SaidAt) -> String {
    let length = now.0.saturating_sub(then.0);
    let units = [(365 * DAY, "year"), (30 * DAY, "month"), (DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")];
    match units.into_iter().find(|(unit, _)| length >= 2 * unit) {
        Some((unit, name)) => format!("{} {name}s", length / unit),
        None => "a moment".to_owned(),
    }
}
