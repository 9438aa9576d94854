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
