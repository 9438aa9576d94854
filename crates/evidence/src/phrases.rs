//! Lists of words, each written as one string with `|` between its entries.

pub(crate) fn is_one_of(word: &str, list: &str) -> bool {
    // Splitting bytes is several times as fast as splitting text, on entries this short.
    list.as_bytes().split(|&byte| byte == b'|').any(|entry| entry == word.as_bytes())
}

pub(crate) fn contains_any(text: &str, list: &str) -> bool {
    list.split('|').any(|entry| text.contains(entry))
}

pub(crate) fn starts_with_any(text: &str, list: &str) -> bool {
    list.split('|').any(|entry| text.starts_with(entry))
}

/// The last part of a path, whichever platform wrote it.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
