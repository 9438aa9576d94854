//! Whitespace-separated words, and the spelling under which a word is looked up.

use std::ops::Range;

/// The words of `text[range]`. Inline code and quoted phrases are one word, so nothing cuts inside them.
pub(crate) fn words(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = range.start;
    std::iter::from_fn(move || {
        let rest = text[at..range.end].trim_start();
        let start = range.end - rest.len();
        at = start + word_len(rest);
        (at > start).then_some(start..at)
    })
}

/// An unclosed quotation mark looks no further than this for its partner.
const QUOTE_BYTES_MAX: usize = 300;

fn word_len(text: &str) -> usize {
    let mut quoted_until = 0;
    let mut after_stop = false;
    for (at, c) in text.char_indices() {
        if at < quoted_until {
            continue;
        }
        if c.is_whitespace() || (after_stop && !is_wide_stop(c) && !matches!(c, '」' | '）' | '”')) {
            return at;
        }
        after_stop |= is_wide_stop(c) || matches!(c, '，' | '、');
        let closer = match c {
            '`' => '`',
            '"' if at <= 1 => '"',
            '“' => '”',
            '「' => '」',
            _ => continue,
        };
        let inside = at + c.len_utf8();
        let ahead = &text[inside..text.floor_char_boundary(inside + QUOTE_BYTES_MAX)];
        quoted_until = ahead.find(closer).map_or(0, |end| inside + end + closer.len_utf8());
    }
    text.len()
}

/// Full-width punctuation that ends a sentence with no space after it.
pub(crate) fn is_wide_stop(c: char) -> bool {
    matches!(c, '。' | '！' | '？' | '；')
}

/// A word in lower case, without apostrophes, outer punctuation or drawn-out letters. Lives on the stack.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spelling {
    bytes: [u8; Self::BYTES_MAX],
    len: usize,
}

impl Spelling {
    const BYTES_MAX: usize = 16;

    pub(crate) fn of(word: &str) -> Self {
        let bare = word.trim_matches(|c: char| c.is_ascii_punctuation() || "…，、。！？；：—–".contains(c));
        let name: &[u8] = if word.starts_with(['`', '"', '“', '@']) || is_identifier(bare) {
            b"<code>"
        } else if bare.is_empty() {
            b""
        } else if word == "+1" || word == "-1" {
            word.as_bytes()
        } else if bare.bytes().all(|byte| byte.is_ascii_digit()) {
            if bare.len() == 1 { b"<digit>" } else { b"<number>" }
        } else {
            return Self::folded(bare);
        };
        let mut spelling = Self { len: name.len(), ..Self::default() };
        spelling.bytes[..name.len()].copy_from_slice(name);
        spelling
    }

    fn folded(word: &str) -> Self {
        let mut spelling = Self::default();
        for c in word.chars().filter(|c| !matches!(c, '\'' | '’' | '\u{fe0f}')) {
            if spelling.len + c.len_utf8() > Self::BYTES_MAX {
                break;
            }
            let c = c.to_ascii_lowercase();
            if c.is_ascii() && spelling.as_bytes().ends_with(&[c as u8; 2]) {
                continue;
            }
            spelling.len += c.encode_utf8(&mut spelling.bytes[spelling.len..]).len();
        }
        spelling
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub(crate) fn as_str(&self) -> &str {
        std::str::from_utf8(self.as_bytes()).unwrap_or_default()
    }
}

/// Paths, versions, addresses and names from code.
fn is_identifier(bare: &str) -> bool {
    let bytes = bare.as_bytes();
    bytes.iter().any(|byte| matches!(byte, b'/' | b'\\' | b'_' | b'=' | b'(' | b':' | b'.'))
        || (bytes.len() > 4
            && bytes[1..].windows(2).any(|two| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase()))
}
