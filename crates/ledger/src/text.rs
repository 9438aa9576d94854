/// The most characters that an item keeps of its own words.
pub const TEXT_CHARS_MAX: usize = 400;

/// Trims `text` and cuts it to at most `chars_max` characters, ending a cut with an ellipsis.
///
/// ```
/// assert_eq!(owed_ledger::clip(" déjà vu ", 7), "déjà vu");
/// assert_eq!(owed_ledger::clip("déjà vu", 6), "déjà…");
/// ```
pub fn clip(text: &str, chars_max: usize) -> String {
    let text = text.trim();
    if text.len() <= chars_max {
        return text.to_owned();
    }
    let mut starts = text.char_indices().map(|(start, _)| start).skip(chars_max.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some(end), Some(_)) => format!("{}…", text[..end].trim_end()),
        _ => text.to_owned(),
    }
}

/// "1 turn", "2 turns".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The words of `text`, with single spaces between them.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Control characters, and those that reorder or break the text around them.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `word` as one word of any POSIX shell. A host may trust a hook by its text, so this must not change between releases.
///
/// ```
/// assert_eq!(["/bin/owed", "it's", ""].map(owed_ledger::shell_word), ["/bin/owed", r"'it'\''s'", "''"]);
/// ```
pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
