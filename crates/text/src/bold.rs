//! Tells Markdown's bold markers from the `**` of globs, powers and keyword arguments.
//!
//! A CommonMark parser cannot: it takes the middle of `src/**/*.snap and 2**16` for bold.

use std::ops::Range;

const MARKER: &str = "**";

/// The text without its bold markers, which are noise in a plain line.
pub fn unmarked(text: &str) -> String {
    unmarked_part(text, 0..text.len())
}

/// That stretch of the text without its bold markers, also those whose partner lies outside it.
pub fn unmarked_part(text: &str, part: Range<usize>) -> String {
    if !text[part.clone()].contains(MARKER) {
        return text[part].to_owned();
    }
    let start = text[..part.start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[part.end..].find('\n').map_or(text.len(), |newline| part.end + newline);
    let spans = bold_spans(&text[start..end]);
    let markers = spans.iter().flat_map(|span| [start + span.start, start + span.end - MARKER.len()]);
    let (mut plain, mut copied) = (String::new(), part.start);
    for marker in markers.filter(|&at| at >= part.start && at + MARKER.len() <= part.end) {
        plain.push_str(&text[copied..marker]);
        copied = marker + MARKER.len();
    }
    plain + &text[copied..part.end]
}

/// Each stretch of whole words between two `**`, markers included, on one line and outside code. In order.
pub fn bold_spans(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut opened, mut is_code) = (Vec::new(), None, false);
    // Chinese and Japanese put no spaces around words.
    let is_outside = |next: Option<char>, marks: &str| {
        next.is_none_or(|next| next.is_whitespace() || !next.is_ascii() || marks.contains(next))
    };
    let is_inside = |next: Option<char>| next.is_some_and(|next| !next.is_whitespace() && !"/*".contains(next));
    for (at, character) in text.char_indices() {
        match character {
            '\n' => (opened, is_code) = (None, false),
            '`' => is_code = !is_code,
            '*' if !is_code && text[at..].starts_with(MARKER) => {
                let (before, after) = (text[..at].chars().next_back(), text[at + MARKER.len()..].chars().next());
                if opened.is_some() && is_inside(before) && is_outside(after, ".,:;!?)]|\"'") {
                    spans.extend(opened.take().map(|start| start..at + MARKER.len()));
                } else if is_outside(before, "([|\"") && is_inside(after) {
                    opened = Some(at);
                }
            }
            _ => {}
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::{unmarked, unmarked_part};

    #[test]
    fn only_markers_around_words_go() {
        assert_eq!(unmarked("**Note:** keep **`a/**`** (**é**)?"), "Note: keep `a/**` (é)?");
        assert_eq!(unmarked("これは**重要**です"), "これは重要です");
        for text in ["src/**/*.snap and 2**16", "**/*.rs or src/**", "f(**a, **b)", "`**a**`", "a ** b ** c", "****"] {
            assert_eq!(unmarked(text), text);
        }
    }

    #[test]
    fn a_part_loses_a_marker_whose_partner_is_outside_it() {
        assert_eq!(unmarked_part("Done.\n**Ship it? Or wait?**", 6..16), "Ship it?");
    }
}
