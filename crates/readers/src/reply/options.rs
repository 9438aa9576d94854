//! The options that belong to an ask.

use std::ops::Range;

use owed_ledger::Choice;

use crate::cues::Cue;
use crate::text::{Document, Line, LineKind};

const OPTIONS_MAX: usize = 12;
/// How many lines of explanation one option may have.
const OPTION_LINES_MAX: usize = 10;
/// How many paragraphs may stand between the last option and the ask.
const PARAGRAPHS_BETWEEN_MAX: usize = 3;

/// The lines of the list that directly follows line `lead`, with what explains each entry.
pub(super) fn list_after(document: &Document, lead: usize) -> Range<usize> {
    let lines = &document.lines;
    let is_entry = |line: &Line| line.kind == LineKind::Item || line.key.is_some();
    let Some(first) = lines.get(lead + 1).filter(|line| is_entry(line)) else { return lead + 1..lead + 1 };
    let is_sibling = is_entry(&lines[lead]) && first.indent <= lines[lead].indent && same_series(&lines[lead], first);
    if is_sibling {
        return lead + 1..lead + 1;
    }
    let mut end = series(lines, lead + 1).last().unwrap_or(lead + 1) + 1;
    while let Some(line) = lines.get(end) {
        let starts_afresh =
            line.key.is_some() && line.indent <= first.indent && (line.key == first.key || !same_series(first, line));
        let goes_on = is_entry(line) || line.indent > first.indent || line.kind == LineKind::Code;
        let is_next_of_lead =
            line.key.is_some() && line.indent <= lines[lead].indent && same_series(&lines[lead], line);
        if line.indent < first.indent || starts_afresh || is_next_of_lead || !goes_on {
            break;
        }
        end += 1;
    }
    lead + 1..end
}

/// The entries that count on from `first`, however much is said about each.
pub(super) fn series(lines: &[Line], first: usize) -> impl Iterator<Item = usize> {
    let next = move |&entry: &usize| {
        let &[key] = lines[entry].key.as_ref()?.as_bytes() else { return None };
        let is_next = |line: &Line| {
            line.indent == lines[first].indent && line.key.as_ref().is_some_and(|next| next.as_bytes() == [key + 1])
        };
        Some(entry + 1 + lines[entry + 1..].iter().take(OPTION_LINES_MAX).position(is_next)?)
    };
    std::iter::successors(Some(first), next)
}

/// Both are numbered, both lettered, or both neither.
fn same_series(one: &Line, other: &Line) -> bool {
    let series = |line: &Line| line.key.as_ref().map(|key| key.starts_with(char::is_numeric));
    series(one) == series(other)
}

/// The list's outer entries. Bullets are numbered as a reader would count them.
pub(super) fn of_list(document: &Document, list: Range<usize>) -> Vec<Choice> {
    let lines = &document.lines[list];
    let Some(first) = lines.first() else { return Vec::new() };
    let entries =
        lines.iter().filter(|line| line.indent == first.indent && line.kind == first.kind && same_series(first, line));
    let choice = |(index, line): (usize, &Line)| {
        document.choice(line).unwrap_or_else(|| document.choice_called((index + 1).to_string(), line))
    };
    let options: Vec<Choice> = entries.enumerate().take(OPTIONS_MAX).map(choice).collect();
    if options.len() > 1 { options } else { Vec::new() }
}

/// The entries that the reply itself calls options, as in "Option 1", wherever they stand. `None` if it has none, and
/// empty if they are not one series.
pub(super) fn named(document: &Document) -> Option<Vec<Choice>> {
    let lines = document.lines.iter().filter(|line| line.is_named);
    let mut options: Vec<Choice> = Vec::new();
    for choice in lines.filter_map(|line| document.choice(line)) {
        // The writer may come back to one, to recommend it.
        if options.iter().all(|known| known.key != choice.key) {
            options.push(choice);
        } else if options.len() > 1 && options[0].key == choice.key && starts_again(document, &choice.key) {
            return Some(Vec::new());
        }
    }
    (options.len() > 1).then(|| if options.len() <= OPTIONS_MAX { options } else { Vec::new() })
}

/// Whether another option follows the second one with this key.
fn starts_again(document: &Document, key: &str) -> bool {
    let keys = document.lines.iter().filter(|line| line.is_named).filter_map(|line| line.key.as_deref());
    keys.skip(1).skip_while(|&other| other != key).any(|other| other != key)
}

/// Whether the list that begins at this line gives reasons, steps or findings, going by what introduces it.
pub(super) fn are_no_options(document: &Document, first: usize) -> bool {
    let lead_in = first.checked_sub(1).and_then(|lead| document.sentences_in(lead..first).last());
    lead_in.is_some_and(|lead| lead.has(Cue::Grounds) && !lead.is_question && !lead.has(Cue::Choice))
}

/// The numbered or lettered entries that end shortly before line `ask`, if something shows them to be options.
pub(super) fn before(document: &Document, ask: usize) -> Vec<Choice> {
    let lines = &document.lines[..ask];
    let is_near = |line: &&Line| line.paragraph + PARAGRAPHS_BETWEEN_MAX >= document.lines[ask].paragraph;
    let near = lines.iter().rev().take_while(is_near).take(OPTION_LINES_MAX * 2);
    let Some(last) = near.filter(|line| line.key.is_some()).min_by_key(|line| line.indent) else { return Vec::new() };
    let is_alike = |line: &Line| line.indent == last.indent && same_series(last, line);
    let is_first = |line: &Line| is_alike(line) && matches!(line.key.as_deref(), Some("1" | "A"));
    let Some(first) = lines.iter().rposition(is_first) else { return Vec::new() };
    let lead_in = document.sentences_in(first.saturating_sub(1)..first).last();
    let is_announced = lead_in.is_some_and(|lead| lead.has_any(&[Cue::Alternatives, Cue::Choice]) || lead.is_question);
    // A lettered list needs no announcement, since letters usually name options. Numbers may count anything.
    let is_lettered = lines[first].key.as_deref() == Some("A") && !lines[..first].iter().any(is_first);
    if are_no_options(document, first) || !(is_announced || is_lettered) {
        return Vec::new();
    }
    let options: Vec<Choice> =
        lines[first..].iter().filter(|line| is_alike(line)).filter_map(|line| document.choice(line)).collect();
    if (2..=OPTIONS_MAX).contains(&options.len()) { options } else { Vec::new() }
}
