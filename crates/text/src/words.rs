//! Words, compared by hash. In scripts written without spaces each character is a word.
//!
//! Item ids derive from these boundaries, so they must not move. `unicode-segmentation` draws others, and is
//! 3 times slower.

const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// Each ASCII letter and digit in lower case, and zero for every other byte.
const LOWER_CASE: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { 0 };
        byte += 1;
    }
    table
};

/// Every word of `text` with its hash, code and quotations included.
#[inline]
pub fn words(text: &str) -> impl Iterator<Item = (&str, u64)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        // Most words follow one space, and finding those needs no decoding of characters.
        let start = match text.as_bytes()[at..] {
            [b' ', next, ..] if next.is_ascii_alphanumeric() => at + 1,
            _ => at + text[at..].find(char::is_alphanumeric)?,
        };
        let (end, hash) = word_at(text, start);
        at = end;
        Some((&text[start..end], hash))
    })
}

/// The hash of the word that `word` starts with, the same on every platform. Ignores case and the apostrophe's shape.
#[inline]
pub fn hash(word: &str) -> u64 {
    word_at(word, 0).1
}

/// The words of `text` in lower case, so that formatting does not tell two copies apart.
pub fn normalise(text: &str) -> String {
    let mut normal = String::with_capacity(text.len() + 1);
    words(text).for_each(|(word, _)| normal.extend([word, " "]));
    normal.trim_end().to_lowercase()
}

/// The end and the hash of the word that starts at `start`.
#[inline]
pub(crate) fn word_at(text: &str, start: usize) -> (usize, u64) {
    let mix = |hash: u64, c: char| (hash ^ u64::from(c)).wrapping_mul(FNV_PRIME);
    let (mut end, mut hash) = (start, FNV_OFFSET);
    loop {
        while let Some(lower @ 1..) = text.as_bytes().get(end).map(|&byte| LOWER_CASE[usize::from(byte)]) {
            hash = mix(hash, char::from(lower));
            end += 1;
        }
        if text.as_bytes().get(end).is_none_or(|&byte| byte.is_ascii() && byte != b'\'') {
            return (end, hash);
        }
        let mut rest = text[end..].chars();
        let Some(c) = rest.next() else { return (end, hash) };
        hash = match c {
            // It ends the word, and hashes as it does where nothing follows.
            '\'' | '’' if end > start && rest.clone().next().is_some_and(|c| is_unspaced(c) && c.is_alphabetic()) => {
                hash
            }
            '\'' | '’' if end > start && rest.next().is_some_and(char::is_alphabetic) => mix(hash, '\''),
            _ if c.is_ascii() || !c.is_alphanumeric() => return (end, hash),
            _ if is_unspaced(c) && end > start => return (end, hash),
            _ if is_unspaced(c) => return (end + c.len_utf8(), mix(hash, c)),
            _ => c.to_lowercase().fold(hash, mix),
        };
        end += c.len_utf8();
    }
}

/// Kana, Han and Hangul. Korean has spaces, but its endings are joined to the word.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}
