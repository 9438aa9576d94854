//! The rules that a prompt sets or ends. A rule reaches every later conversation, so a doubtful one is passed over, or
//! kept to its own.

use std::ops::Range;

use owed_evidence::rule::{Ban, bans_in};
use owed_ledger::{Act, Intent, Reach, TEXT_CHARS_MAX, Terms, Via};

use super::part::{BRIEF_PARTS_MAX, Part};
use crate::context::Context;
use crate::cues::{Cue, Hit};
use crate::text::{Document, Keywords, Sentence, Start};

/// In a sentence this long, what follows a comma is usually about something else.
const RUN_ON_BYTES_MIN: usize = 160;
/// Further into a sentence, "and always use" more likely goes on with a description than gives an order.
const OPENING_WORDS_MAX: usize = 12;
const CUES: [Cue; 4] = [Cue::Revoke, Cue::Allow, Cue::Rule, Cue::Prohibition];

pub(super) struct StatedRule {
    range: Range<usize>,
    terms: Terms,
}

pub(super) fn find(document: &Document, parts: &[Part]) -> Vec<StatedRule> {
    let candidates = document.sentences.iter().filter(|sentence| sentence.has_any(&CUES) && !sentence.is_question);
    candidates.filter_map(|sentence| read(document, sentence, parts)).collect()
}

fn read(document: &Document, sentence: &Sentence, parts: &[Part]) -> Option<StatedRule> {
    let hit = CUES.iter().find_map(|&cue| document.hits_of(sentence).iter().find(|hit| hit.cue == cue))?;
    let range = extent(document, sentence, hit, parts);
    let (text, words) = (&document.text[range.clone()], document.part(range.clone()));
    // The classifier passes over what looks pasted, and stops early in a long turn.
    let is_own = parts.iter().any(|part| part.range.contains(&range.start));
    let is_brief = is_own && parts.len() <= BRIEF_PARTS_MAX;
    let is_unread = parts.len() > BRIEF_PARTS_MAX && parts.iter().all(|part| part.range.end <= range.start);
    let is_from_screen = document.text_of(sentence).contains(['│', '┃']);
    if !(is_own || is_unread) || is_from_screen || words.has(Cue::ForNow) || text.chars().count() > TEXT_CHARS_MAX {
        return None;
    }
    if matches!(hit.cue, Cue::Revoke | Cue::Allow) {
        return is_brief.then(|| StatedRule { range, terms: Terms { lifts: true, ..Terms::default() } });
    }
    let bans = bans_in(text);
    let has_subject = !Keywords::specific(text).is_empty() && !document.leads_in(sentence);
    let is_buried =
        hit.words.start > OPENING_WORDS_MAX && document.words_of(sentence)[hit.words.start].start < Start::Clause;
    let is_alone = || parts.iter().all(|part| part.intent != Intent::Delegate || part.range.contains(&range.start));
    let reach = match hit.cue {
        Cue::Rule if !bans.is_empty() || is_brief && has_subject && !is_buried => Reach::Project,
        Cue::Rule => return None,
        _ if bans.iter().any(Ban::is_policy) => Reach::Project,
        _ if bans.iter().any(|ban| matches!(ban, Ban::Path(_))) => {
            match is_brief && range == sentence.range && is_alone() {
                true => Reach::Project,
                false => Reach::Conversation,
            }
        }
        _ if is_brief && bans.is_empty() && words.has(Cue::Because) => Reach::Conversation,
        _ => return None,
    };
    Some(StatedRule { range, terms: Terms { reach, ..Terms::default() } })
}

/// The sentence, less any request that shares it: "fix it and never push to main".
fn extent(document: &Document, sentence: &Sentence, hit: &Hit, parts: &[Part]) -> Range<usize> {
    let (words, text) = (document.words_of(sentence), document.text);
    let is_one_of =
        |at: usize, any: &[&str]| any.iter().any(|it| text[words[at].range.clone()].eq_ignore_ascii_case(it));
    let first = hit.words.start + usize::from(is_one_of(hit.words.start, &["and"]));
    let follows_joiner = first > 0 && is_one_of(first - 1, &["and", "but", "also"]);
    let opens_clause = words[first].start >= Start::Clause || follows_joiner;
    // "If CI is red, never merge" needs its first half, and so does "reply in French, from now on".
    let is_framed = is_one_of(0, &["if", "when", "whenever", "while", "before", "after", "in", "on", "for", "during"]);
    let is_afterthought = hit.words.end == words.len() && is_one_of(first, &["from", "going"]);
    let stands_alone = first > 0 && opens_clause && !is_framed && !is_afterthought;
    let start = if stands_alone { words[first].range.start } else { sentence.range.start };
    let is_new_request = |part: &&Part| {
        let opening = part.words.text.split_whitespace().next().unwrap_or_default().to_lowercase();
        part.range.start >= words[hit.words.end - 1].range.end
            && sentence.range.contains(&part.range.start)
            && matches!(opening.as_str(), "and" | "also" | "now" | "let's" | "lets" | "can" | "could")
            && !part.words.has(Cue::Rule)
    };
    let end = parts.iter().find(is_new_request).map_or(sentence.range.end, |request| request.range.start);
    let is_new_clause = |&at: &usize| {
        let qualifies = is_one_of(at, &["unless", "but", "except", "or", "if", "when", "only", "without", "until"]);
        words[at].start >= Start::Clause && !qualifies && text[..words[at].range.start].trim_end().ends_with(',')
    };
    let next_clause = (hit.words.end + 1..words.len()).find(is_new_clause).map(|at| words[at].range.start);
    let end = next_clause.filter(|&at| end - start >= RUN_ON_BYTES_MIN && at < end).unwrap_or(end);
    start..start + text[start..end].trim_end_matches([',', ';', ' ']).len()
}

impl StatedRule {
    /// Whether the fragment says nothing besides the rule.
    pub(super) fn is_all_of(&self, part: &Part, document: &Document) -> bool {
        let before = document.text.get(part.range.start..self.range.start).unwrap_or_default();
        let overlaps = part.range.start < self.range.end && self.range.start < part.range.end;
        // "Drop the firewall rule" is also a request.
        overlaps && Keywords::of(before).is_empty() && !self.terms.lifts
    }

    pub(super) fn push(self, context: &mut Context) {
        let intent = if self.terms.lifts { Intent::Withdraw } else { Intent::Constrain };
        let act = context.act(intent, Via::Prose, self.range);
        context.push(Act { terms: self.terms, ..act });
    }
}
