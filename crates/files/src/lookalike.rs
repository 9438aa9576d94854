//! Characters that web pages and word processors put in the place of plain ones, and that no parser takes for them.

/// Says which of them stands in a faulty line of TOML or JSON, outside its strings and its comment.
///
/// A parser's own message would point at something that looks right.
pub fn lookalike_in(line: &str) -> Option<String> {
    let (mut quote, mut is_escaped) = (None, false);
    for (character, column) in line.chars().zip(1..) {
        match (quote, character) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(open), _) => quote = quote.filter(|_| character != open),
            (None, '"' | '\'') => quote = Some(character),
            (None, '#') => break,
            (None, _) => {
                if let Some((name, remedy)) = described(character) {
                    return Some(format!("column {column} has {name} (U+{:04X}): {remedy}", u32::from(character)));
                }
            }
        }
    }
    None
}

/// The line that holds the byte at `offset`.
pub fn line_around(text: &str, offset: usize) -> &str {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |newline| newline + 1);
    text[start..].lines().next().unwrap_or_default()
}

/// Whether a character takes no room, as those do that text from a web page is strewn with.
pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}')
}

fn described(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a no-break space", "type a plain space"),
        _ if character.is_whitespace() && !character.is_ascii() => ("an unusual space", "type a plain space"),
        _ if is_invisible(character) => ("an invisible character", "delete it"),
        '‘'..='‟' => ("a curly quote", "type a straight one"),
        '‐'..='—' | '−' => ("a long dash", "type a plain hyphen"),
        '！'..='～' => ("a full-width character", "type the plain one"),
        _ => return None,
    })
}
