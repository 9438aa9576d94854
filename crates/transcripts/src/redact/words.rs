//! Where a word starts, in text that may hold escapes.

pub(super) fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '-'
}

/// The word that `text` ends with, without the end of an escape that it seems to start with.
pub(super) fn last_word(text: &str) -> &str {
    let (before, word) = text.split_at(text.trim_end_matches(is_word).len());
    let escape_bytes = match (before.as_bytes().last(), word.as_bytes()) {
        (Some(b'\\'), [b'n' | b't' | b'r', ..]) => 1,
        (Some(b'%'), [b'0'..=b'9', _, ..]) => 2,
        // A terminal's colour code.
        (Some(b'[' | b';'), [b'0'..=b'9', ..]) => {
            let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
            rest.strip_prefix('m').map_or(0, |rest| word.len() - rest.len())
        }
        _ => 0,
    };
    &word[escape_bytes..]
}
