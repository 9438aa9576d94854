//! The words that stand for an ask on the list: its sentences, and what it takes to understand them.

use owed_ledger::{TEXT_CHARS_MAX, clip};

use super::group::Group;
use crate::cues::Cue;
use crate::text::{Document, Keywords, Line, LineKind, Sentence, unmarked_part};

const REFERENT_BYTES_MAX: usize = 200;
const LIST_CHARS_MAX: usize = 220;

pub(super) fn of(document: &Document, ask: &Group) -> String {
    let first = &document.sentences[ask.sentences[0]];
    // The number stays, since a reply may use it.
    let mut parts: Vec<String> = document.line_of(first).key.iter().map(|key| format!("{key}.")).collect();
    parts.extend(referent(document, ask).map(|referent| document.shown(referent)));
    for sentence in ask.sentences.iter().map(|&index| &document.sentences[index]) {
        parts.push(document.shown(sentence));
        if document.leads_in(sentence) {
            let follows = if ask.list.is_empty() { sentence.line + 1..sentence.line + 2 } else { ask.list.clone() };
            parts.push(entries(document, document.lines.get(follows).unwrap_or_default()));
        }
    }
    clip(&parts.join(" "), TEXT_CHARS_MAX)
}

/// The sentence that an ask such as "Thoughts?" or "Shall I do that?" refers to.
fn referent<'d>(document: &'d Document, ask: &Group) -> Option<&'d Sentence> {
    let first = &document.sentences[ask.sentences[0]];
    let before = &document.sentences[ask.sentences[0].checked_sub(1)?];
    let own = Keywords::of_all(ask.sentences.iter().map(|&index| document.text_of(&document.sentences[index])));
    let is_vague =
        own.len() < 2 && (first.has_any(&[Cue::Echo, Cue::AsDescribed]) || document.words_of(first).len() == 1);
    let is_near = before.line + 1 >= first.line && document.line_of(before).kind == LineKind::Text;
    (is_vague && is_near && before.range.len() <= REFERENT_BYTES_MAX).then_some(before)
}

/// The outer entries of a list, or a command, on one line.
fn entries(document: &Document, lines: &[Line]) -> String {
    let outer = lines.iter().filter(|line| line.kind != LineKind::Table && line.indent <= lines[0].indent);
    let entry = |line: &Line| match (unmarked_part(document.text, line.range.clone()), line.kind) {
        (_, LineKind::Code) => document.text[line.range.clone()].lines().nth(1).unwrap_or_default().trim().to_owned(),
        (text, _) if lines.len() > 1 => text.trim_end_matches(['.', '?']).to_owned(),
        (text, _) => text,
    };
    clip(&outer.map(entry).collect::<Vec<_>>().join("; "), LIST_CHARS_MAX)
}
