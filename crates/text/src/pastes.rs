//! What a host has marked as pasted: `<pasted_content id="7ee0">…</pasted_content id="7ee0">`.

use std::ops::Range;

const OPENING: &str = "<pasted_content";
const BARE_CLOSING: &str = "</pasted_content>";
const ATTRIBUTES_BYTES_MAX: usize = 64;

/// The pastes in `text`, tags included. One that is never closed runs to the end.
pub fn pastes(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut searched = 0;
    std::iter::from_fn(move || {
        // Most texts are short, and setting up a search for the whole tag would take longer than this search.
        let brackets = text[searched..].match_indices('<').map(|(at, _)| searched + at);
        let mut openings = brackets.filter(|&start| text[start..].starts_with(OPENING));
        let paste = openings.find_map(|start| paste_at(text, start))?;
        searched = paste.end;
        Some(paste)
    })
}

/// The lines of `text` with their newlines, and whether each is a paste. A paste is one line, wherever it starts.
pub fn lines_and_pastes(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut end = 0;
    pastes(text).map(Some).chain([None]).flat_map(move |paste| {
        let own = &text[end..paste.as_ref().map_or(text.len(), |paste| paste.start)];
        end = paste.as_ref().map_or(text.len(), |paste| paste.end);
        own.split_inclusive('\n').map(|line| (line, false)).chain(paste.map(|paste| (&text[paste], true)))
    })
}

/// `text` without its pastes.
pub fn without_pastes(text: &str) -> String {
    let own: String = lines_and_pastes(text).map(|(line, is_paste)| if is_paste { "\n" } else { line }).collect();
    own.trim().to_owned()
}

fn paste_at(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start + OPENING.len()..];
    let (attributes, _) = rest[..rest.floor_char_boundary(ATTRIBUTES_BYTES_MAX)].split_once('>')?;
    let is_mentioned = text[..start].ends_with('`') && !rest[attributes.len() + 1..].starts_with('\n');
    if is_mentioned || !(attributes.is_empty() || attributes.starts_with(' ')) {
        return None;
    }
    // The closing tag repeats the id, so that pasted words cannot end the paste. Without an id, the last tag ends it.
    let closing = format!("</pasted_content{attributes}>");
    let by_id = rest.find(&closing).filter(|_| !attributes.is_empty()).map(|at| at + closing.len());
    let length = by_id.or_else(|| Some(rest.rfind(BARE_CLOSING)? + BARE_CLOSING.len()));
    Some(start..start + OPENING.len() + length.unwrap_or(rest.len()))
}
