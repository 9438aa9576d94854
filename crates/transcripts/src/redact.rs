//! Finds secrets by a table of patterns. One pass looks for their keywords, and a pattern's regex is compiled only
//! when a keyword calls for it, since every hook starts a new process.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use self::patterns::{PATTERNS, Pattern};
use self::plausible::Candidate;

mod keywords;
mod patterns;
mod place;
mod plausible;
mod words;

pub(crate) const MASK: &str = "[redacted]";
pub(crate) const PRIVATE_KEY: &str = "PRIVATE KEY";
/// A secret may overlap the end of another. Keywords deeper inside one are passed over, which keeps the time linear.
const OVERLAP_BYTES_MAX: usize = 256;

static REGEXES: [OnceLock<Regex>; PATTERNS.len()] = [const { OnceLock::new() }; PATTERNS.len()];

/// Replaces keys, tokens and passwords with `[redacted]`.
///
/// ```
/// assert_eq!(owed_transcripts::redact("DB_PASSWORD=hunter2 make"), "DB_PASSWORD=[redacted] make");
/// ```
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut redacted = String::new();
    let mut copied = 0;
    for secret in secrets(text) {
        redacted.extend([&text[copied..secret.start], MASK]);
        copied = secret.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(redacted + &text[copied..]) }
}

/// The byte ranges of the secrets, in order and apart.
pub(crate) fn secrets(text: &str) -> impl Iterator<Item = Range<usize>> + use<> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut furthest = 0..0;
    for (keyword, row) in keywords::find(text) {
        if furthest.start <= keyword.start && keyword.end + OVERLAP_BYTES_MAX < furthest.end {
            continue;
        }
        if let Some(secret) = secret_at(text, keyword, row) {
            if secret.end > furthest.end {
                furthest = secret.clone();
            }
            found.push(secret);
        }
    }
    found.sort_unstable_by_key(|secret| secret.start);
    found.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    found.into_iter()
}

/// Maps code points of `words` to those of its redaction. One inside a secret goes to the end of the mask.
pub fn offsets_after_redaction(words: &str) -> impl Fn(usize) -> usize {
    let (mut byte, mut old, mut new) = (0, 0, 0);
    let masks: Vec<_> = secrets(words)
        .map(|secret| {
            let kept = words[byte..secret.start].chars().count();
            let start = old + kept;
            (byte, old, new) = (secret.end, start + words[secret].chars().count(), new + kept + MASK.len());
            (start..old, new)
        })
        .collect();
    move |offset| match masks[..masks.partition_point(|(secret, _)| secret.start < offset)].last() {
        Some((secret, mask_end)) => mask_end + offset.saturating_sub(secret.end),
        None => offset,
    }
}

/// The secret that the pattern in `row` finds at its keyword.
fn secret_at(text: &str, keyword: Range<usize>, row: usize) -> Option<Range<usize>> {
    let pattern = &PATTERNS[row];
    if !pattern.place.holds(text, &keyword, pattern.keywords) {
        return None;
    }
    let groups = REGEXES[row].get_or_init(|| compile(pattern)).captures(&text.as_bytes()[keyword.end..])?;
    let value = match groups.iter().skip(1).flatten().next() {
        Some(group) => keyword.end + group.start()..keyword.end + group.end(),
        None => keyword.start..keyword.end + groups.get_match().end(),
    };
    let candidate = Candidate::new(text, keyword, value)?;
    (pattern.is_secret)(&candidate).then_some(candidate.range)
}

/// Without Unicode classes a regex compiles in a fraction of the time.
fn compile(pattern: &Pattern) -> Regex {
    RegexBuilder::new(&format!("^(?:{})", pattern.then)).unicode(false).build().expect("the table's regexes are valid")
}
