//! Tells Markdown's bold markers from the `**` of globs, powers and keyword arguments.

use std::ops::Range;

/// The text without its bold markers, which are noise in a plain line.
pub fn unmarked(text: &str) -> String {
    let (mut plain, mut end) = (String::new(), 0);
    for span in bold_spans(text) {
        plain.extend([&text[end..span.start], &text[span.start + 2..span.end - 2]]);
        end = span.end;
    }
    plain + &text[end..]
}

/// Each stretch of whole words between two `**`, markers included, on one line and outside code. In order.
pub fn bold_spans(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut opened, mut is_code) = (Vec::new(), None, false);
    let is_edge =
        |outside: Option<char>, marks: &str| outside.is_none_or(|it| it.is_whitespace() || marks.contains(it));
    let is_word = |inside: Option<char>| !is_edge(inside, "/*");
    for (at, character) in text.char_indices() {
        match character {
            '\n' => (opened, is_code) = (None, false),
            '`' => is_code = !is_code,
            '*' if !is_code && text[at..].starts_with("**") => {
                let (before, after) = (text[..at].chars().next_back(), text[at + 2..].chars().next());
                if is_word(before) && is_edge(after, ".,:;!?)]|\"”’'—") && opened.is_some() {
                    spans.extend(opened.take().map(|start| start..at + 2));
                } else if is_edge(before, "([|\"“—") && is_word(after) {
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
    use super::unmarked;

    #[test]
    fn only_markers_around_words_go() {
        assert_eq!(unmarked("**Note:** keep **`a/**`** (**é**)?"), "Note: keep `a/**` (é)?");
        for text in ["src/**/*.snap and 2**16", "**/*.rs or src/**", "f(**a, **b)", "`**a**`", "a ** b ** c", "****"] {
            assert_eq!(unmarked(text), text);
        }
    }
}
