//! Deadlines such as "by Friday" and "in 2 hours".

use owed_ledger::SaidAt;

use crate::cues::{Cue, Hit};
use crate::text::{Document, Sentence};

const MINUTE: i64 = 60_000_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const UNITS: [(Cue, i64); 4] = [(Cue::Minutes, MINUTE), (Cue::Hours, HOUR), (Cue::Days, DAY), (Cue::Weeks, 7 * DAY)];
/// The epoch fell on a Thursday.
const WEEKDAYS: [Cue; 7] =
    [Cue::Thursday, Cue::Friday, Cue::Saturday, Cue::Sunday, Cue::Monday, Cue::Tuesday, Cue::Wednesday];
/// Transcripts do not record a time zone, so a day lasts until it has ended everywhere.
const LAST_ZONE: i64 = 12 * HOUR;

/// `None` where the sentence sets no deadline, or the conversation has no clock.
pub(super) fn due(document: &Document, sentence: &Sentence, now: SaidAt) -> Option<SaidAt> {
    let now = now.known()?.0;
    let (words, hits) = (document.words_of(sentence), document.hits_of(sentence));
    let ends_at = |cue: Cue, end: usize| hits.iter().any(|hit| hit.cue == cue && hit.words.end == end);
    let end_of_day = |days_ahead: i64| (now.div_euclid(DAY) + days_ahead + 1).checked_mul(DAY)?.checked_add(LAST_ZONE);
    let deadline = |hit: &Hit| {
        let at = hit.words.start;
        if let Some((_, unit)) = UNITS.iter().find(|(cue, _)| *cue == hit.cue) {
            let number = &words[at.checked_sub(1).filter(|&number| ends_at(Cue::In, number))?];
            let count: u16 =
                if ends_at(Cue::One, at) { 1 } else { document.text[number.range.clone()].parse().ok()? };
            return now.checked_add(i64::from(count) * unit);
        }
        match hit.cue {
            Cue::Today => end_of_day(0),
            Cue::Tomorrow => end_of_day(1),
            cue => {
                let (weekday, _) = (0..).zip(WEEKDAYS).find(|(_, day)| *day == cue && ends_at(Cue::By, at))?;
                end_of_day((weekday - now.div_euclid(DAY)).rem_euclid(7))
            }
        }
    };
    hits.iter().find_map(deadline).map(SaidAt)
}
